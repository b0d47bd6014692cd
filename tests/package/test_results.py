"""format1/ holds a study as format version 1 stored it: two documents of `prose` through a tiny
model of 2 layers. format2/ and format3/ hold the same under those versions. Never make any of them
anew: they stand for the results that users have kept."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import prose
import pytest

import grammetry
from grammetry.config.study import Estimator
from grammetry.engine.measure import measure_documents, measure_words
from grammetry.store.cache import GeometryCache
from grammetry.store.formats import DocumentReader
from grammetry.store.geometry import columns, write_geometry
from grammetry.store.means import Means
from grammetry.store.states import Store
from grammetry.store.words import read_sample

STORED = Path(__file__).with_name("format1")
RUN = "main/prose.curves/tiny"


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(STORED, tmp_path / "study")


def remeasure(folder, name, layers=None, **method):
    """Write a further geometry file, as a study with other settings would."""
    store, estimator = (
        Store(folder / "activations" / RUN / "0-1"),
        Estimator(**{"metric": "euclidean"} | method),
    )
    words = DocumentReader(folder / "words/prose.curves/words.parquet", "words")
    rows = (
        (n, measure_words(store.read(n), words.read(n), estimator, layers=layers))
        for n in store.attributes["documents"]
    )
    path = folder / "geometry" / RUN / name
    write_geometry(
        path, rows, store.attributes["provenance"] | estimator.model_dump(), columns(estimator)
    )
    return path


def list_geometry(folder, **files):
    """Give the index these models and files, as a run with another config would."""
    index = json.loads((folder / "index.json").read_text())
    index["selections"]["curves"]["prose"]["geometry"] = files
    (folder / "index.json").write_text(json.dumps(index))


def assert_same_geometry(actual, expected):
    """Format 1 lacks three arrays."""
    old = actual.norm is None or expected.norm is None
    newer = {"norm", "other_form_to_first", "other_form_to_last"} if old else set()
    for name in vars(expected).keys() - newer - {"values", "words"}:
        found, wanted = getattr(actual, name), getattr(expected, name)
        np.testing.assert_allclose(found, wanted, rtol=1e-5, err_msg=name)
    for name, values in expected.values.items():
        np.testing.assert_allclose(actual.values[name], values, rtol=1e-5, err_msg=name)


@pytest.mark.parametrize("number", [0, 1])
@pytest.mark.parametrize("sample", ["format1", "format2", "format3"])
@pytest.mark.filterwarnings("error:.*out of date")
def test_every_format_opens_whole(sample, number):
    study = grammetry.open_study(STORED.with_name(sample))
    document, truth = study.document(number), [w for s in prose.sentences(number, 5) for w in s]
    words = document.words
    assert study.documents()["id"].tolist() == ["doc0", "doc1"]
    assert (document.id, document.text) == (f"doc{number}", prose.text(number, 5))
    assert words[["form", "upos", "deprel"]].to_numpy().tolist() == [
        [form, tag, relation] for form, tag, _, relation in truth
    ]
    assert [document.text[w.start : w.end] for w in words.itertuples()] == words["form"].tolist()
    assert set(words["upos"][words["head"][words["deprel"] == "det"]]) == {"NOUN"}
    assert (document.states.shape, document.states.dtype) == ((3, len(truth), 8), np.float32)
    metric = None if sample == "format3" else "euclidean"
    further = [] if sample == "format1" else ["overlap"]
    measured = grammetry.measure(
        document.states, forms=words["form"], metric=metric, measures=further
    )
    assert_same_geometry(document.geometry, measured)
    assert (document.geometry.norm is None) == (sample == "format1")

    means = Means(list(study.folder.glob("means/main/*/tiny/0-1")))
    for group, tags in [("all", list(prose.WORDS)), ("function", ["DET", "PRON", "ADP"])]:
        stored = [means[:, state][number, means.groups.index(group)] for state in range(3)]
        expected = document.states[:, words["upos"].isin(tags)].mean(axis=1)
        np.testing.assert_allclose(stored, expected, atol=1e-6)


def test_a_stored_table_is_the_mean_of_the_stored_documents():
    study = grammetry.open_study(str(STORED))
    assert study.tables == ["cid"]
    content = dict.fromkeys(["NOUN", "VERB", "ADJ", "ADV"], "content")
    each = pd.concat(
        d.geometry.cid(d.words["upos"].map(content)) for d in map(study.document, [0, 1])
    )
    table = study.table("cid").query("group == 'content'")
    assert table["mean"].notna().all()
    np.testing.assert_allclose(table["mean"], each.groupby("layer")["cid"].mean()[1:], rtol=1e-6)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda study: study.table("cdi"), "no table 'cdi'.*cid"),
        (lambda study: study.document(2), "no document 2.*0 to 1"),
        (lambda study: study.document(1.0), "no document 1.0"),
        (lambda study: study.document(0, selection="topics"), "not measured"),
        (lambda study: study.document(0, model="tinny"), "Did you mean 'tiny'"),
        (lambda study: study.documents(corpus="news"), "no corpus 'news'.*prose"),
        (lambda study: study.documents(selection="topics"), "no selection 'topics'"),
        (lambda study: grammetry.open_study(study.folder.parent), "holds no study"),
    ],
)
def test_what_is_not_there_is_named(ask, message):
    with pytest.raises(grammetry.InputError, match=message):
        ask(grammetry.open_study(STORED))


def test_one_of_several_models_must_be_named(copy):
    shutil.copytree(copy / "geometry" / RUN, copy / "geometry/main/prose.curves/other")
    list_geometry(copy, tiny=["0-1.all.parquet"], other=["0-1.all.parquet"])
    study = grammetry.open_study(copy)
    with pytest.raises(grammetry.InputError, match=r"Name the .*other, tiny"):
        study.document(0)
    with pytest.raises(grammetry.InputError, match="mode: keep"):
        _ = study.document(0, model="other").states


def test_blocks_of_layers_are_joined_once_all_are_made_alike(copy):
    list_geometry(copy, tiny=["0-1.0-1.parquet", "0-1.2-2.parquet"])
    study = grammetry.open_study(copy)
    remeasure(copy, "0-1.2-2.parquet", [2])
    with pytest.raises(grammetry.InputError, match=r"0-1\.0-1\.parquet is not there"):
        study.document(1)
    remeasure(copy, "0-1.0-1.parquet", [0, 1], metric="cosine")
    with pytest.raises(grammetry.InputError, match="different settings"):
        study.document(1)
    remeasure(copy, "0-1.0-1.parquet", [0, 1])
    whole = grammetry.open_study(STORED).document(1)
    assert_same_geometry(study.document(1).geometry, whole.geometry)


def test_what_another_config_left_behind_is_passed_over(copy):
    remeasure(copy, "0-15.all.parquet", metric="cosine")
    shutil.copy(copy / "tables/cid.csv", copy / "tables/classification.csv")
    shutil.copy(copy / "tables/cid.csv", copy / "tables/my_own.csv")
    study, whole = grammetry.open_study(copy), grammetry.open_study(STORED)
    assert_same_geometry(study.document(0).geometry, whole.document(0).geometry)
    assert study.tables == ["cid", "my_own"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "damaged"),
        ("[1]", "damaged"),
        ('{"format": "grammetry.index", "format_version": 1}', "damaged"),
        ('{"format": "grammetry.index", "format_version": 99}', "Upgrade grammetry"),
    ],
)
def test_an_unusable_index_is_named(copy, content, message):
    (copy / "index.json").write_text(content)
    with pytest.raises(grammetry.InputError, match=f"index.json .*{message}"):
        grammetry.open_study(copy).table("cid")


def test_states_follow_the_measured_words(copy):
    remeasure(copy, "0-1.all.parquet", punctuation=False)
    bare, whole = (grammetry.open_study(folder).document(0) for folder in (copy, STORED))
    np.testing.assert_array_equal(bare.states, whole.states[:, whole.words["upos"] != "PUNCT"])


def test_the_work_kept_in_format_2_is_found_by_its_keys(tmp_path):
    """There is no model, so the documents can only come from the cache."""
    folder = shutil.copytree(STORED.with_name("format2"), tmp_path / "study")
    path, words = folder / "geometry" / RUN / "0-1.all.parquet", folder / "words/prose.curves"
    block = DocumentReader(path, "geometry")
    estimator = Estimator(metric="euclidean", measures={"overlap": ""}, without_outliers=True)
    cache = GeometryCache(folder, block.notes["provenance"]["method"], estimator, range(3))
    documents = read_sample(words / "documents.parquet", words / "words.parquet", range(2))
    found = list(measure_documents(documents.values(), None, estimator, cache=cache))
    assert [rows.equals(block.table(n)) for n, (rows, _) in enumerate(found)] == [True, True]
