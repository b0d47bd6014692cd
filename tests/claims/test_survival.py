"""Each control can keep a claim and can fell it, and none changes a verdict."""

import numpy as np
import pandas as pd
import pytest
from planted import (
    bumps,
    by_class,
    differences,
    evidence,
    judged,
    per_document,
    predictions,
)

from grammetry.analyses.claims.survival import overall

EARLY, SAME = by_class(bumps(12, 4), bumps(12, 8)), by_class(bumps(12, 8), bumps(12, 8))


@pytest.mark.parametrize(
    ("once", "as_many", "outcome", "note"),
    [
        (EARLY, SAME, "survives", "give 0"),
        (SAME, EARLY, "does not survive", "give 4"),
        (SAME, SAME, "not testable", "give 0"),  # a cloud of that size loses it anyway
    ],
)
def test_once_each_is_judged_beside_as_many_words_at_random(once, as_many, outcome, note):
    clouds = {"once_each": per_document(cid=once), "as_many": per_document(cid=as_many)}
    row, trials = judged("expand-earlier", evidence("encoder", EARLY), **clouds)
    assert (row.verdict, row.survives) == ("holds", outcome)
    assert trials.note["once_each"] == f"as many words at random {note}"


def test_a_tag_with_too_few_forms_is_left_out_of_both_clouds():
    once = per_document(cid=SAME).query("group != 'DET'")
    as_many = per_document(cid=SAME | {"DET": bumps(12, 2)})
    _, trials = judged(
        "expand-earlier", evidence("encoder", EARLY), once_each=once, as_many=as_many
    )
    assert trials.note["once_each"] == "without DET; as many words at random give 0"
    case = evidence("encoder", to_first=by_class(bumps(12, 4), bumps(12, 4), bumps(12, 4) / 2))
    once = case.values.query("group != 'PROPN'")
    row, _ = judged("propn-stable", case, once_each=once, as_many=case.values)
    assert (row.verdict, row.survives) == ("holds", "not testable")


@pytest.mark.parametrize("control", ["untrained", "shuffled_words"])
@pytest.mark.parametrize(("null", "outcome"), [(SAME, "survives"), (EARLY, "does not survive")])
def test_a_claim_must_not_hold_in_a_null_model(control, null, outcome):
    case = evidence("encoder", EARLY)
    row, trials = judged("expand-earlier", case, **{control: evidence("encoder", null)})
    assert row.survives == trials.outcome[control] == outcome
    assert row[:8] == judged("expand-earlier", case)[0][:8]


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
