"""Each control can keep a claim and can fell it, and none changes a verdict."""

import numpy as np
import pandas as pd
import pytest
from planted import (
    CLASSES,
    bumps,
    by_class,
    differences,
    evidence,
    judged,
    per_document,
    permuted_curves,
    plain_values,
    planted_document,
    predictions,
)

from grammetry.analyses.claims.rule import Estimate, Threshold
from grammetry.analyses.claims.survival import overall
from grammetry.analyses.controls.repetition import controlled_values, mixed_counts, mixed_shares

EARLY, SAME = by_class(bumps(12, 4), bumps(12, 8)), by_class(bumps(12, 8), bumps(12, 8))
REPETITION = ["count_matched", "permuted_tags", "barred"]


def on_planted_states(content_drift):
    documents = [planted_document(number, content_drift) for number in range(20)]
    values = pd.concat(controlled_values(document, CLASSES) for document in documents)
    return judged(
        "encoder-function-stable",
        evidence("encoder", values=plain_values(documents)),
        count_matched=values.query("control == 'count_matched'"),
        barred=values.query("control == 'barred'"),
        shares=mixed_shares(sum(mixed_counts(d.words, CLASSES) for d in documents), CLASSES),
        permuted_tags=permuted_curves(documents, classes=CLASSES, seed=0, permutations=200),
    )


def test_repetition_alone_fools_the_plain_analysis_and_no_control():
    row, trials = on_planted_states(content_drift=1.0)
    assert row.verdict == "holds"
    assert row.high < 0.8
    assert row.survives == trials.outcome["permuted_tags"] == "does not survive"
    for control in ("count_matched", "barred"):
        assert trials.outcome[control] != "survives"
        assert trials.low[control] < 1 < trials.high[control]


def test_a_real_effect_survives_the_controls_of_repetition():
    row, trials = on_planted_states(content_drift=1.5)
    assert set(trials.outcome[REPETITION]) == {"survives"}
    not_run = "without_outliers, untrained, shuffled_words"
    assert (row.survives, row.controls_not_run) == ("survives", not_run)


@pytest.mark.parametrize(
    ("thin", "outcome", "note"),
    [
        ("function", "not testable", "under half the words lie in mixed bands for function"),
        ("DET", "survives", "without DET"),
        ("PRON", "does not survive", "without PRON"),
    ],
)
def test_groups_outside_mixed_bands_are_not_tested(thin, outcome, note):
    groups = pd.Series([*CLASSES.tags, "function", "content"])
    shares = pd.DataFrame({"group": groups, "testable": groups != thin})
    curves = SAME | {"PRON": bumps(12, 4)}
    matched = per_document(cid=curves, to_first=curves, to_last=curves)
    row, trials = judged(
        "expand-earlier", evidence("encoder", EARLY), count_matched=matched, shares=shares
    )
    assert (row.verdict, row.survives) == ("holds", outcome)
    assert trials.note["count_matched"] == note


@pytest.mark.parametrize("control", ["untrained", "shuffled_words"])
@pytest.mark.parametrize(("null", "outcome"), [(SAME, "survives"), (EARLY, "does not survive")])
def test_a_claim_must_not_hold_in_a_null_model(control, null, outcome):
    case = evidence("encoder", EARLY)
    row, trials = judged("expand-earlier", case, **{control: evidence("encoder", null)})
    assert row.survives == trials.outcome[control] == outcome
    assert row[:8] == judged("expand-earlier", case)[0][:8]


@pytest.mark.parametrize(
    ("threshold", "statistics"),
    [
        (Threshold("at most", 0.95, ratio=True), (0.37, 0.39, 0.4, 0.9)),
        (Threshold("at least", 1.05, ratio=True), (0.64, 0.62, 0.6, 0.1)),
        (Threshold("at least", 0.5), (1.2, 1.0, 0.6, 0.1)),
    ],
)
def test_a_statistic_must_clear_the_null_band_by_the_claims_margin(threshold, statistics):
    verdicts = [threshold.against_null(Estimate(value, 0.4, 0.6)) for value in statistics]
    assert verdicts == ["holds", "inconclusive", "does not hold", "does not hold"]


def test_a_claim_that_fails_has_nothing_to_survive():
    row, trials = judged(
        "expand-earlier", evidence("encoder", SAME), untrained=evidence("encoder", EARLY)
    )
    assert row.survives == trials.outcome["untrained"] == "nothing to survive"
    assert trials.statistic["untrained"] == 4


@pytest.mark.parametrize(
    ("gain", "by_type", "outcomes"),
    [
        (0.03, 0.01, ["survives", "survives", "does not survive"]),
        (0.0, 0.1, ["does not survive", "survives", "survives"]),
        (0.01, 0.05, ["inconclusive", "survives", "inconclusive"]),
    ],
)
def test_the_classifiers_controls(gain, by_type, outcomes):
    rows = [
        differences("binary", shuffled=0.2, majority=0.2, gain=gain),
        differences("binary", "document", majority=0.2),
        differences("binary", "word_type", majority=by_type),
    ]
    _, trials = judged("role-binary", evidence("llama", classification=pd.concat(rows)))
    assert list(trials.outcome[["surface", "document_split", "word_type_split"]]) == outcomes


@pytest.mark.parametrize(("rise_at", "outcome"), [(10, "survives"), (3, "does not survive")])
def test_a_rise_must_show_in_the_standardised_probe(rise_at, outcome):
    def probe(name, layer):
        function = np.where(np.arange(13) < layer, 0.2, 0.75)
        return predictions({"function": function, "content": np.full(13, 0.8)}, name)

    topic = pd.concat([probe("default", 10), probe("standardised", rise_at)])
    assert judged("absorption", evidence("encoder", topic=topic))[0].survives == outcome


def coupled(cid, to_last):
    case = evidence("encoder", by_class(cid, cid), to_last=by_class(to_last, to_last), noise=1e-4)
    row, trials = judged("coupling", case)
    assert row.verdict == "holds"
    return trials.outcome


def test_a_shared_trend_is_not_a_coupling():
    x, y = 10 + np.random.default_rng(0).normal(1, 1, (2, 25)).cumsum(axis=1)
    assert coupled(x, y)["layer_order"] == "does not survive"
    assert set(coupled(x, x + y / 5)[["layer_order", "without_last"]]) == {"survives"}


def test_a_coupling_that_the_last_layer_makes_does_not_survive():
    state = np.arange(25)
    x, y = (np.where(state == 24, 0.1, 10 + wave / 10) for wave in (state % 2, state // 2 % 2))
    assert coupled(x, y)["without_last"] == "does not survive"


def test_the_worst_outcome_that_was_run_counts():
    outcomes = ["not run", "survives", "not testable", "inconclusive", "does not survive"]
    assert [overall(outcomes[: n + 1]) for n in range(5)] == outcomes
