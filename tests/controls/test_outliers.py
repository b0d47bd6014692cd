"""Words with huge vectors: found, counted, and taken out by their control."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
import torch
from clouds import drifting
from planted import CLASSES, evidence, judged, plain_values
from safetensors.torch import load_file, save_file

import grammetry
from grammetry.analyses.controls.values import controlled_values
from grammetry.analyses.outliers.jobs import outliers
from grammetry.analyses.outliers.section import warnings
from grammetry.analyses.values import read_values
from grammetry.config.study import Estimator
from grammetry.engine.measure import measure_words
from grammetry.geometry.plain import measure_plainly
from grammetry.geometry.result import Measured
from grammetry.models.vectors import Vectors
from grammetry.store.geometry import from_rows, rest_from_rows
from studies import offline_study

TAGS = np.resize([*CLASSES.function, *CLASSES.content], 280)
IS_FUNCTION = np.isin(TAGS, CLASSES.function)
WORDS = pd.DataFrame({"form": [f"w{n}" for n in range(280)], "upos": TAGS})


def measured(number, states):
    kept = pd.DataFrame({"word": WORDS.index, "pieces": 1, "shared": False})
    rows, _ = measure_words(Vectors(states, kept, {}), WORDS, Estimator(without_outliers=True))
    geometry, kept = rest_from_rows(rows)
    rest = Measured(number, WORDS.iloc[kept["word"]], geometry)
    return Measured(number, WORDS, from_rows(rows)[0], rest)


@cache
def planted(number, by_all):
    """In the middle layers, function words lose their neighbours: a few of them, or all.

    Either way every twelfth has a huge vector there.
    """
    rng = np.random.default_rng(number)
    states = rng.standard_normal((280, 8)) + 0.2 * drifting(rng, 7, 280, 8)
    if by_all:
        states[3:5, IS_FUNCTION] += rng.standard_normal((2, 120, 8))
    states[3:5, np.flatnonzero(IS_FUNCTION)[::12], 0] += 300
    return states, measured(number, states)


@pytest.mark.parametrize(("by_all", "outcome"), [(False, "does not survive"), (True, "survives")])
def test_the_control_removes_only_an_event_that_a_few_huge_vectors_make(by_all, outcome):
    # Showing that nothing is left takes an interval that is narrower than the claim's 5% margin.
    documents = [planted(number, by_all)[1] for number in range(30 if by_all else 120)]
    values = pd.concat(controlled_values(document, CLASSES) for document in documents)
    row, trials = judged(
        "decoder-function-detach",
        evidence("decoder", values=plain_values(documents)),
        without_outliers=values.query("control == 'without_outliers'"),
    )
    assert row.verdict == "holds"
    assert trials.outcome["without_outliers"] == outcome


def test_the_rest_is_measured_as_if_the_outliers_were_not_there():
    states, document = planted(0, False)
    rest = np.setdiff1d(WORDS.index, np.flatnonzero(IS_FUNCTION)[::12])
    expected, found = measure_plainly(states[:, rest]), document.without_outliers
    assert found.words.index.tolist() == rest.tolist()
    for name in ("tau", "point", "k_a", "k_b", "rank_to_first", "rank_to_last"):
        np.testing.assert_allclose(getattr(found.geometry, name), getattr(expected, name))


def test_outliers_are_counted_by_layer_tag_and_form_and_warned_of():
    table = outliers(planted(number, False)[1] for number in range(2))
    counts = table.set_index(["layer", "grouping", "group"])
    assert list(table["layer"].unique()) == ["any", "3", "4"]
    assert counts.loc[("3", "upos", "DET"), ["n_outliers", "n_words"]].tolist() == [20, 80]
    assert counts.loc[("any", "form", "w0"), "share"] == 1
    assert 90 < counts.loc[("any", "all", "all"), "largest"] < 110
    keys = {"corpus": "c", "selection": "curves", "model": "m"}
    (warning,) = warnings(table.assign(**keys), {"m": "Mine"})
    assert warning.startswith("In Mine, 3.6% of the words of c are outliers, at layers 3 to 4:")
    geometry = grammetry.measure(drifting(np.random.default_rng(0), words=280))
    assert not list(warnings(outliers([Measured(0, WORDS, geometry)]).assign(**keys), {}))


@pytest.mark.long
def test_the_control_is_the_same_however_activations_are_kept(tmp_path):
    import tiny
    from transformers import AutoTokenizer

    model = tiny.save_model(tmp_path / "model", "llama")
    weights = load_file(model / "model.safetensors")
    pieces = AutoTokenizer.from_pretrained(model)(" the", add_special_tokens=False)["input_ids"]
    weights["embed_tokens.weight"][torch.tensor(pieces)] *= 300
    save_file(weights, model / "model.safetensors", {"format": "pt"})
    found = []
    for mode, layers in [("keep", None), ("delete", 3), ("stream", None)]:
        settings = {"activations": {"mode": mode}, "jobs": {"layers": layers}, "controls": True}
        study = offline_study(tmp_path / mode, model, **settings)
        study.run()
        assert "are outliers" in (study.results / "summary.txt").read_text()
        assert "the" in set(study.table("outliers").query("grouping == 'form'")["group"])
        assert "without_outliers" in set(study.table("controls/survival")["control"])
        path = study.results / "controls/main/prose.curves/tiny/values.parquet"
        found.append(read_values(path, control=["without_outliers"]))
    for other in found[1:]:
        pd.testing.assert_frame_equal(found[0], other)

    document = grammetry.open_study(tmp_path / "keep/results/small").document(0)
    norm = np.linalg.norm(document.states, axis=2)
    rest = (norm <= 5 * np.median(norm, axis=1)[:, None]).all(axis=0)
    assert 0 < rest.sum() < len(rest)
    expected = measure_plainly(document.states[:, rest]).cii(document.words["upos"][rest].tolist())
    ours = found[0].query("document == 0 and group == 'NOUN' and measure == 'to_first'")
    np.testing.assert_allclose(ours["value"], expected.query("group == 'NOUN'")["to_first"])
