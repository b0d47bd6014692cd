"""On planted clouds, each design finds a real difference, and none that repetition makes."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from planted import CLASSES, evidence, judged

import grammetry
from grammetry.analyses.claims.curves import CurveDraws
from grammetry.analyses.controls.values import of_cloud
from grammetry.analyses.pooled import curves as pooled_curves
from grammetry.analyses.repetition.differences import judge_differences
from grammetry.analyses.values import PAPER_MEASURES, document_values
from grammetry.config.study import Estimator, Pooled
from grammetry.corpus.groupings import grouping
from grammetry.engine.cloud import why_left_out
from grammetry.engine.pooled import pair_forms, reserve
from grammetry.geometry.result import Measured

DEPTH, WIDTH, DOCUMENTS = 8, 12, 16
HOW = Pooled(forms=30, occurrences=5)
CLOUDS = {
    "all": Estimator(),
    "as_many": Estimator(draw=0, as_many=True),
    "once_each": Estimator(draw=0),
}


@cache
def corpus(real):
    """Documents whose function words repeat far more than their content words.

    Every form has a random vector, from which each of its words drifts. Nothing else tells the
    classes apart, unless the difference is `real`. Then function words lie apart from the others,
    in more directions at first and in fewer later, and later content words drift further.
    """
    rng, documents = np.random.default_rng(0), []
    is_function = np.arange(400) < 60
    tags = np.where(is_function, np.resize(CLASSES.function, 400), np.resize(CLASSES.content, 400))
    vocabulary = pd.DataFrame({"form": [f"w{n}" for n in range(400)], "upos": tags})
    vectors = rng.standard_normal((400, WIDTH))
    for _ in range(DOCUMENTS):
        form = rng.permutation(np.repeat(range(400), rng.poisson(np.where(is_function, 4, 0.5))))
        own, words = is_function[form], vocabulary.iloc[form].reset_index(drop=True)
        steps = 0.2 * rng.standard_normal((DEPTH + 1, len(form), WIDTH))
        steps[3:, ~own] *= 2 if real else 1
        steps[0] = vectors[form]
        states = steps.cumsum(axis=0)
        if real:
            states[:3, ~own, 6:] = states[6:, own, 6:] = 0
            states[:, own, 0] += 12
        documents.append((words.assign(word=words.index, start=words.index), states))
    return documents


@cache
def values(real, cloud):
    tables, groupings = [], {name: grouping(name, CLASSES) for name in ("upos", "class")}
    for number, (words, states) in enumerate(corpus(real)):
        kept = why_left_out(words, CLOUDS[cloud]) == ""
        geometry = grammetry.measure(states[:, kept], metric="euclidean", threads=1)
        tables.append(document_values(Measured(number, words[kept], geometry), groupings))
    return pd.concat(tables)


@cache
def pooled(real):
    documents = corpus(real)
    pairs = pair_forms(dict(enumerate(words for words, _ in documents)), CLASSES, HOW)
    words = reserve(pairs.words, HOW, seed=0)
    states = np.stack([documents[n][1][:, w] for n, w in words[["document", "word"]].values], 1)

    def measure_rows(rows):
        return grammetry.measure(states[:, rows], metric="euclidean", threads=1)

    return pooled_curves.resampled_curves(words, measure_rows, HOW, seed=0)


def differences(real, cloud):
    if cloud == "pooled":
        rows = pooled(real)
        curves = {m: CurveDraws.of_resamples(rows[rows.measure == m]) for m in PAPER_MEASURES}
    else:
        rows, documents = values(real, cloud), pd.RangeIndex(DOCUMENTS)
        curves = {
            m: CurveDraws.resampled(rows[rows.measure == m], documents, [0]) for m in PAPER_MEASURES
        }
    return pd.DataFrame(judge_differences(curves)).set_index("difference")


def test_repetition_alone_sets_the_classes_apart_in_a_cloud_that_keeps_it():
    found = differences(False, "as_many")
    assert set(found.verdict[["lower_late", "keep_neighbours"]]) == {"holds"}


@pytest.mark.parametrize("design", ["once_each", "pooled"])
def test_a_design_finds_nothing_where_only_repetition_differs(design):
    found = differences(False, design)
    assert "holds" not in set(found.verdict)
    assert ((found.low < 1.05) & (found.high > 0.95)).all()
    assert found.ratio.to_numpy() == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize("design", ["once_each", "pooled"])
def test_a_design_finds_the_differences_that_are_there(design):
    assert list(differences(True, design).verdict) == ["holds"] * 3


@pytest.mark.parametrize("real", [False, True])
def test_only_a_real_difference_survives_the_designs_as_controls(real):
    clouds = {name: of_cloud(values(real, name), name, CLASSES) for name in CLOUDS}
    case = evidence("encoder", values=clouds.pop("all"))
    row, trials = judged("encoder-function-stable", case, pooled=pooled(real), **clouds)
    assert row.verdict == "holds"
    assert list(trials.outcome[["once_each", "pooled"]] == "survives") == [real, real]


def test_the_random_draw_is_as_large_as_once_each_and_keeps_repeats():
    words, _ = corpus(False)[0]
    once, as_many = (words[why_left_out(words, CLOUDS[n]) == ""] for n in ("once_each", "as_many"))
    assert sorted(once.form) == sorted(set(words.form)) and len(as_many) == len(once)
    share = [each.upos.isin(CLASSES.function).mean() for each in (words, as_many, once)]
    assert share[1] == pytest.approx(share[0], abs=0.08) and share[2] < 0.6 * share[0]


def test_a_weight_counts_a_word_that_many_times_in_the_usual_estimators():
    words, states = corpus(True)[0]
    geometry, labels = grammetry.measure(states), words.upos.map(CLASSES.class_of)
    chosen = (words.index % 3 > 0) & (labels == "function")
    weights = np.array([labels == "function", 2 * chosen], float)[..., None]
    found = pooled_curves.class_values(geometry, weights)[..., 0]
    for own, members in zip(found, (labels == "function", chosen), strict=True):
        table = geometry.cii(labels.where(members)).assign(
            cid=geometry.cid(labels.where(members)).cid
        )
        np.testing.assert_allclose(own.T[1:], table[list(PAPER_MEASURES)][1:])
