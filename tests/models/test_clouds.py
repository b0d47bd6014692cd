"""A study, its variants, a comparison and a series measure the cloud that `method` chooses."""

import html
import re

import numpy as np
import pandas as pd
import prose
import pyarrow as pa
import pytest

import grammetry
from grammetry.cli.main import main
from grammetry.config.load import load_study
from grammetry.config.plan import Plan
from grammetry.config.study import Classes, Estimator, Method
from grammetry.digests import key
from grammetry.models.extractor import Extractor
from grammetry.models.memory import Planner
from grammetry.models.surprisal import ROWS
from grammetry.models.vectors import Settings
from grammetry.pipeline.model import estimator_of
from grammetry.store.cache import GeometryCache, states_method
from grammetry.store.packs import Packs
from grammetry.tables import read_csv
from studies import offline_study

CELL = ["id", "grouping", "group", "layer", "measure"]


def test_the_default_keys_are_those_that_stored_studies_have():
    assert states_method("m", Settings()) == key(1, "m", ["mean", "float32", None, 0])
    stored = {"punctuation": True, "metric": "euclidean", "cii_metric": "cosine", "alpha": 0.01}
    stored |= {"first_state": 0, "measures": {}, "without_outliers": False}
    assert Method().estimator(Classes(), seed=5).model_dump() == stored


def test_a_gpu_keeps_room_for_the_scores_over_the_vocabulary(tiny_model):
    folder = tiny_model("llama")
    card = Extractor(folder, Settings()).card
    without, with_it = (
        Planner(folder, card, "float32", {0: 2**33}, head=head) for head in (False, True)
    )
    assert with_it.places(10, "cuda") == {"": 0}
    assert with_it.bytes_for_a_pass(10) - without.bytes_for_a_pass(10) > 2 * 4 * ROWS * 420


def test_all_that_decides_a_cloud_is_in_its_key(tmp_path):
    words = pd.DataFrame({"form": "a", "start": [0, 2], "end": [1, 3], "upos": "X", "sentence": 0})

    def geometry_key(table=words, seed=0, surprisal=False, **choices):
        method = Method(**choices)
        states = states_method("m", Settings(**method.of_states, surprisal=surprisal))
        cache = GeometryCache(tmp_path, states, method.estimator(Classes(), seed), range(1))
        return cache.keys("a a", table)["key"]

    keys = [
        *(geometry_key(points=points) for points in ("words", "pieces", "sentences")),
        geometry_key(words.assign(sentence=[0, 1]), points="sentences"),
        *(geometry_key(tags=[tag]) for tag in ("X", "content")),
        geometry_key(words.assign(upos="NOUN"), tags=["X"]),
        *(geometry_key(repeats="once", seed=seed) for seed in (0, 1)),
        geometry_key(final_norm=False),
        geometry_key(surprisal=True),
    ]
    assert len(set(keys)) == len(keys)


def test_the_cache_keeps_every_piece_when_layers_are_divided_anew(tmp_path):
    rows = pa.table({"layer": [0, 0, 1, 1], "word": [0] * 4, "piece": [0, 1, 0, 1]})
    columns = dict.fromkeys(rows.column_names, "int64")
    with Packs(tmp_path, columns, range(2)) as packs:
        packs.get("key", lambda: (rows, {}))
    assert Packs(tmp_path, columns, range(1, 2)).get("key", None)[0]["piece"].to_pylist() == [0, 1]


@pytest.mark.parametrize(
    "method", [{"points": "sentences"}, {"points": "pieces", "tags": "content", "repeats": "once"}]
)
def test_the_command_takes_the_same_choices(method, tmp_path, tiny_model):
    path, model = prose.write_treebank(tmp_path / "a.conllu", 1, 60), tiny_model("gpt2")
    options = [f"--{name}={value}" for name, value in (method | {"model": model}).items()]
    assert main(["measure", str(path), *options, "--no-final-norm", f"--out={tmp_path}/out"]) == 0
    ours = read_csv(tmp_path / "out" / "documents.csv").set_index(CELL)["value"]
    expected = grammetry.measure_texts(path, model, **method, final_norm=False).set_index(CELL)
    assert ours.count() > 30
    np.testing.assert_allclose(ours, expected["value"][ours.index], rtol=1e-5)


def test_variants_share_activations_unless_they_choose_other_states():
    variants = {"once": {"repeats": "once", "tags": ["content"]}, "raw": {"final_norm": False}}
    config = {"study": "s", "models": ["smollm2"], "variants": variants, "seed": 3}
    plan = Plan(load_study(config))
    sources = {run.variant: plan.extraction(run).variant for run in plan.runs}
    controls = {"once_each": "main", "as_many": "main"}
    assert sources == {"main": "main", "once": "main", "raw": "raw", **controls}
    expected = Estimator(tags=("ADJ", "ADV", "NOUN", "VERB"), draw=3)
    assert estimator_of(plan, plan.run("curves", "news", "smollm2", "once")) == expected


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"method": {"points": "pieces"}}, "Set `controls: false`"),
        ({"method": {"tags": ["content"]}, "classifiers": {"corpora": ["news"]}}, "both classes"),
        ({"variants": {"v": {"points": "pieces"}}, "classifiers": {"corpora": ["news"]}}, "both"),
        ({"variants": {"v": {"points": "sentences"}}}, "variants.v: a variant gets only a score"),
        ({"method": {"points": "pieces"}, "topics": {"corpora": ["news_sections"]}}, "topic probe"),
        ({"method": {"points": "sentences"}, "curves": {"groupings": ["form"]}}, "group words"),
        ({"method": {"tags": ["contents"]}}, r"Did you mean 'content'\?"),
        ({"method": {"tags": ["other"]}, "classes": {"other": []}}, "a class that is empty"),
        ({"measures": ["mine.py:surprisal"]}, "rename yours"),
    ],
)
def test_a_part_that_makes_no_sense_is_refused_with_its_cure(config, message):
    with pytest.raises(grammetry.InputError, match=message):
        load_study({"study": "s"} | config)


@pytest.mark.long
@pytest.mark.parametrize(
    ("method", "variants", "said"),
    [
        (
            {"points": "pieces", "tags": ["content", "DET"], "final_norm": False},
            {"once": {"points": "words", "tags": [], "repeats": "once"}},
            "pieces as a point.*before the model's final norm.*Only pieces tagged ADJ, ADV, DET",
        ),
        ({"points": "sentences"}, {}, "took as a point each sentence"),
    ],
)
def test_a_study_gives_the_values_of_measure_texts(method, variants, said, tmp_path, tiny_model):
    model = tiny_model("gpt2")
    study = offline_study(tmp_path, model, 8, measures=["surprisal"], method=method, seed=4)
    other = prose.write_treebank(tmp_path / "other.conllu", 8, count=27)
    study.config["define"]["corpora"]["other"] = {"path": str(other)}
    study.config["define"]["models"]["later"] = {"id": str(tiny_model("gemma2")), "layers": 6}
    if variants:
        study.config |= {"models": ["tiny", "later"], "series": {"models": {"tiny": 0, "later": 1}}}
    study.config |= {"compare": {"corpora": ["prose", "other"], "words": 150}, "variants": variants}
    study.config["jobs"] = {"layers": 4}
    study.run()

    def in_python(method, **more):
        given = {"measures": ["surprisal"], "seed": 4} | method | more
        return grammetry.measure_texts(tmp_path / "prose.conllu", model, **given)

    documents = study.table("documents").query("model == 'tiny' and corpus == 'prose'")
    for selection, length in {"curves": None, "compare": 150}.items():
        ours = documents[documents["selection"] == selection].set_index(CELL)["value"]
        expected = in_python(method, words=length).groupby(CELL)["value"].mean()[ours.index]
        assert ours.xs("surprisal", level="measure").notna().sum() >= 8 < ours.count() / 20
        np.testing.assert_allclose(ours, expected, rtol=1e-5)
    for name, changes in variants.items():
        ours = pd.read_parquet(study.results / "groups" / name / "prose.curves/tiny/values.parquet")
        expected = in_python(method | changes, measures=[]).query("grouping == 'upos'")
        assert ours["value"].count() > 100
        np.testing.assert_allclose(*(t.query("grouping == 'upos'").value for t in (ours, expected)))
    for name in ("comparison", "series") if variants else ["comparison"]:
        rows = study.table(name).query("measure == 'surprisal'").dropna(subset="estimate")
        assert set(rows["layer"].astype(str)) == {"6", "mean"}

    stored = grammetry.open_study(study.results)
    texts = stored.documents(corpus="prose")
    counts = read_csv(study.results / "tables" / "accounting.csv")
    totals = (
        counts.query("selection == 'curves' and model == 'tiny'").groupby("unit")["count"].sum()
    )
    every = in_python({"points": method["points"]}).query("group == 'all' and measure == 'to_last'")
    assert totals["word"] == texts["n_words"].sum()
    assert totals["point"] == every.query("layer == 1")["n"].sum()
    first = stored.document(0, model="tiny", corpus="prose")
    assert [first.text[a:b] for a, b in first.words[["start", "end"]].values] == [*first.words.form]
    again = grammetry.measure(first).cid("all")
    pd.testing.assert_frame_equal(first.geometry.cid("all"), again)
    page = html.unescape((study.results / "report.html").read_text(encoding="utf-8"))
    assert re.search(f"{said}.*surprisal is minus", page)


@pytest.mark.long
def test_a_study_refuses_an_encoder_s_surprisal_before_any_model_runs(tmp_path, tiny_model):
    study = offline_study(tmp_path, tiny_model(), measures=["surprisal"])
    assert "The model tiny is an encoder" in study.run(fails=True)
    assert not (study.results / "activations").exists()
