"""Every further measure gives the values of `measure` through `measure_texts` and a study."""

import base64
import gzip
import json
import re

import numpy as np
import pandas as pd
import prose
import pytest
from clouds import drifting
from prose_tagger import save_tagger

import grammetry
from grammetry.config.study import Estimator
from grammetry.engine.measure import measure_words
from grammetry.geometry.further import FURTHER
from grammetry.models.vectors import Vectors
from grammetry.store.geometry import from_rows
from studies import offline_study

BUILT_IN = sorted({each.file for each in FURTHER.values()})
OF_CLOUD = {"effective_rank", "pca_90", "noun_norm"}
OWN = """
import numpy as np

def noun_norm(layer):
    return np.linalg.norm(layer.vectors[(layer.tags == "NOUN") & (layer.sentences > 0)])
"""


def assert_as_measured(table, doc, own):
    geometry = grammetry.measure(doc, measures=[*BUILT_IN, own])
    assert set(table["measure"]) >= set(geometry.values) == {*FURTHER, "noun_norm"}
    for name in geometry.values:
        rows, group = table[table["measure"] == name], "all" if name in OF_CLOUD else "NOUN"
        assert (set(rows["group"]) == {"all"}) == (name in OF_CLOUD)
        found, expected = (
            each[(each["layer"] == 3) & (each["group"] == group)]["value"].item()
            for each in (rows, geometry.by_group(name))
        )
        assert np.isfinite(found) and found == pytest.approx(expected, rel=1e-5), name


@pytest.fixture
def own():
    exec(OWN, names := {})
    return names["noun_norm"]


def test_measure_texts(tmp_path, tiny_model, own):
    given = {"model": str(tiny_model()), "tagger": str(save_tagger(tmp_path / "tagger"))}
    table = grammetry.measure_texts([prose.text(0)], **given, measures=[*BUILT_IN, own])
    assert_as_measured(table, grammetry.embed(prose.text(0), **given), own)


@pytest.mark.parametrize("value", [2.0, np.nan, [2.0] * 150, [np.nan] * 150, [2] + [np.nan] * 149])
def test_stored_rows_tell_a_cloud_s_number_from_the_words_values(value):
    words = pd.DataFrame(
        {"word": range(150), "pieces": 1, "shared": False, "form": "a", "upos": "X"}
    )
    vectors = Vectors(drifting(np.random.default_rng(0)), words, {})
    rows, _ = measure_words(vectors, words, Estimator(measures={"lambda": ""}), [lambda _: value])
    found = from_rows(rows)[0].values["lambda"]
    np.testing.assert_array_equal(found, np.array([value] * 3, np.float32), strict=True)


@pytest.mark.long
def test_a_study_with_a_comparison_and_a_series(tmp_path, tiny_model, own):
    (tmp_path / "mine.py").write_text(OWN)
    study = offline_study(tmp_path, tiny_model(), 8, measures=[*BUILT_IN, "mine.py:noun_norm"])
    other = prose.write_treebank(tmp_path / "other.conllu", 8, count=27)
    study.config["define"]["corpora"]["other"] = {"path": str(other)}
    study.config["define"]["models"]["later"] = {"id": str(tiny_model("llama")), "layers": 6}
    study.config |= {"models": ["tiny", "later"], "series": {"models": {"tiny": 0, "later": 1}}}
    study.config |= {
        "compare": {"corpora": ["prose", "other"], "words": 100},
        "jobs": {"layers": 4},
    }
    study.run()

    stored = grammetry.open_study(study.results).document(1, model="tiny", corpus="prose")
    table = study.table("documents").query("selection == 'curves' and model == 'tiny'")
    assert_as_measured(table[table["id"] == stored.id], stored, own)
    pd.testing.assert_frame_equal(stored.geometry.cid(), grammetry.measure(stored).cid())
    every = {*FURTHER, "noun_norm"}
    for name, column in {"measures": "mean", "comparison": "estimate", "series": "p"}.items():
        groups = study.table(name).dropna(subset=column).groupby("measure")["group"].agg(set)
        assert set(groups.index) >= every
        assert {each for each in every if groups[each] == {"all"}} == OF_CLOUD

    page = (study.results / "report.html").read_text(encoding="utf-8")
    packed = re.search(r'id="curve-data"[^>]*>([^<]+)<', page)[1]
    chart = json.loads(gzip.decompress(base64.b64decode(packed)))
    assert {panel["measure"] for panel in chart["panels"]} >= every
    assert {p["measure"] for p in chart["panels"] if p["grouping"] == "all"} >= OF_CLOUD
