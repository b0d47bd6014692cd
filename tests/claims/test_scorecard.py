"""Intervals, missing evidence, and the shape of the scorecard and its page."""

from dataclasses import replace
from io import StringIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from planted import bumps, by_class, differences, evidence, judged, per_document, predictions
from scipy import stats

from grammetry.analyses.claims.cases import CorpusUsed
from grammetry.analyses.claims.curves import CurveDraws
from grammetry.analyses.claims.page import scorecard_page
from grammetry.analyses.claims.rule import Estimate, Threshold
from grammetry.analyses.claims.scorecard import (
    CLAIM_COLUMNS,
    CLAIMS,
    KEY,
    SURVIVAL_COLUMNS,
    WORDING,
    Scorecard,
    scorecard,
    sensitivity,
)
from grammetry.analyses.statistics import correlation, document_weights, resampled_means

RISE = np.linspace(0.1, 0.8, 13)
EARLY = by_class(bumps(12, 4), bumps(12, 8))


def card(*cases, seed=0):
    return scorecard(cases, seed=seed)


def test_the_interval_of_a_mean_is_scipys():
    table = per_document(200, noise=0.3, cid={"DET": np.ones(2)})
    ours = Estimate.of(CurveDraws.resampled(table, pd.RangeIndex(200), [0]).layers("DET")[:, 0])
    values = table.value[table.layer == 1]
    peer = stats.bootstrap([values], np.mean, method="percentile", rng=0).confidence_interval
    assert ours.statistic == pytest.approx(values.mean())
    assert (ours.low, ours.high) == pytest.approx(tuple(peer), abs=0.005)


def test_draws_made_a_few_at_a_time_are_those_made_at_once():
    values = np.random.default_rng(0).random((7, 3))
    weights = document_weights(7, 250, np.random.default_rng(4))
    np.testing.assert_allclose(resampled_means(values, 250, 4), weights @ values / 7)


@pytest.mark.parametrize(
    ("method", "peer"), [("pearson", stats.pearsonr), ("spearman", stats.spearmanr)]
)
def test_correlations_are_scipys(method, peer):
    x, y = np.random.default_rng(0).integers(9, size=(2, 4, 20)) / 7
    expected = [peer(a, b).statistic for a, b in zip(x, y, strict=True)]
    assert correlation(x, y, method) == pytest.approx(expected)
    assert np.isnan(correlation(np.full(20, 0.1), y[0], method))


@pytest.mark.parametrize(
    ("relation", "low", "high", "verdict"),
    [
        ("at least", 1, 2, "holds"),
        ("at least", 0, 1, "inconclusive"),
        ("at most", 0, 1, "holds"),
        ("below", 0, 1, "inconclusive"),
        ("below", 1, 1, "does not hold"),
        ("below", np.nan, np.nan, "inconclusive"),
    ],
)
def test_an_interval_against_a_threshold_of_one(relation, low, high, verdict):
    assert Threshold(relation, 1).verdict(Estimate(0.5, low, high)) == verdict


def test_an_effect_at_the_threshold_is_inconclusive():
    case = evidence("encoder", to_first=by_class(0.95 * RISE, RISE), noise=0.1)
    row, _ = judged("encoder-function-stable", case)
    assert row.low < 0.95 < row.high
    assert (row.verdict, row.survives) == ("inconclusive", "nothing to survive")


@pytest.mark.parametrize(
    ("documents", "verdict"), [(1, "inconclusive"), (9, "inconclusive"), (10, "holds")]
)
def test_a_verdict_needs_ten_documents(documents, verdict):
    row, _ = judged("expand-earlier", evidence("encoder", EARLY, documents=documents))
    assert (row.statistic, row.n_documents, row.verdict) == (4, documents, verdict)


def test_missing_values_are_skipped_and_a_rare_tag_is_left_out():
    case = evidence("encoder", EARLY | {"ADP": bumps(12, 11)}, documents=30)
    rows = case.values
    gaps = (rows.group == "ADP") & (rows.document > 2) | (rows.index % 7 == 0)
    row, _ = judged(
        "expand-earlier", replace(case, values=rows.assign(value=rows.value.mask(gaps)))
    )
    assert (row.statistic, row.verdict, row.note) == (4, "holds", "without ADP")


@pytest.mark.parametrize(("documents", "verdict"), [(7, "inconclusive"), (10, "holds")])
def test_a_claim_that_names_a_tag_rests_on_the_documents_that_have_it(documents, verdict):
    case = evidence("encoder", to_first=by_class(RISE, RISE) | {"PROPN": RISE / 2})
    values = case.values.query("group != 'PROPN' or layer != 3 or document < @documents")
    row, _ = judged("propn-stable", replace(case, values=values))
    assert (row.n_documents, row.verdict) == (documents, verdict)


@pytest.mark.parametrize(
    ("claim", "case", "reason"),
    [
        ("expand-earlier", evidence("encoder", by_class(RISE[:3], RISE[:3])), "needs 6 layers"),
        ("expand-earlier", evidence("encoder", {"NOUN": RISE}), "DET, PRON, ADP"),
        ("propn-stable", evidence("encoder", to_first={"NOUN": RISE}), "PROPN"),
        ("gemma-peaks", evidence("gemma", EARLY), "has 26 layers"),
        ("role-tag", evidence("gemma", classification=differences("binary", gain=1)), "shuffled"),
    ],
)
def test_a_claim_without_its_data_is_not_run_and_says_why(claim, case, reason):
    row, trials = judged(claim, case)
    assert (row.verdict, row.survives) == ("not run", "not run")
    assert reason in row.note
    assert trials.empty


def test_empty_and_all_missing_tables_are_not_run():
    full = evidence("modernbert", EARLY, EARLY, topic=predictions({"function": RISE}))
    empty = replace(full, values=full.values[:0], topic=full.topic[:0])
    missing = replace(empty, values=full.values.assign(value=np.nan))
    for result in (card(empty), card(missing), card()):
        assert set(result.claims.verdict) <= {"not run"}
        assert list(result.claims) == CLAIM_COLUMNS
        assert list(result.survival) == SURVIVAL_COLUMNS
        assert scorecard_page(result).startswith("# Scorecard")


def test_each_family_gets_its_claims_and_absent_models_appear_once():
    cases = [evidence(kind, corpus=name) for kind in ("modernbert", "decoder") for name in "ab"]
    claims = card(*cases).claims
    assert not claims.duplicated(KEY).any()
    assert set(claims.claim) == set(WORDING)
    models = claims.groupby("claim").model.agg(list)
    assert models["gemma-peaks"] == ["gemma"]
    assert models["absorption"] == models["modernbert-det-16"] == ["modernbert"] * 2
    assert models["decoder-function-detach"] == ["decoder"] * 2
    assert claims.paper_model.eq(claims.model != "decoder").all()


def test_a_row_names_the_corpus_that_it_rests_on():
    shared = {
        "topic": predictions({"function": RISE, "content": RISE**0}),
        "sources": {"topic": CorpusUsed("abstracts", True), "role": CorpusUsed("short", False)},
    }
    bare = evidence("bigbird", corpus="bare", paper_corpus=True, **shared)
    news = evidence("bigbird", to_last=by_class(1 - RISE, RISE), corpus="news", **shared)
    claims = card(bare, news).claims.set_index("claim")
    assert tuple(claims.loc["role-tag", ["corpus", "paper_corpus"]]) == ("short", False)
    assert tuple(claims.loc["absorption", ["corpus", "paper_corpus"]]) == ("abstracts", True)
    both = claims.loc["absorption-coincides"]
    assert (both.verdict, both.paper_corpus, both.note) == ("holds", False, "curves of news")


def test_the_seed_alone_decides_the_intervals():
    case = evidence("decoder", EARLY, EARLY, noise=0.1)
    reordered = replace(case, values=case.values[::-1])
    pd.testing.assert_frame_equal(card(case).claims, card(reordered).claims)
    assert not card(case).claims.low.equals(card(case, seed=1).claims.low)


def test_the_page_states_verdict_and_scope_and_keeps_names_as_text():
    result = card(evidence("decoder", EARLY, model="a|<b>"), evidence("modernbert"))
    page = scorecard_page(result)
    section = page.split(r"## a\|&#60;b&#62; on planted")[1].split("##")[0]
    assert "neither replicates nor refutes" in section
    words = " ".join(section.split())
    assert f"{WORDING['expand-earlier']} (expand-earlier) | holds | but faced no control |" in words
    assert "carry over" in page.split("## modernbert on planted")[1].split("##")[0]
    tables = (
        pd.read_csv(StringIO(t.to_csv(index=False))) for t in (result.claims, result.survival)
    )
    assert scorecard_page(Scorecard(*tables)) == page


def test_every_claim_and_control_is_documented():
    page = (Path(__file__).parents[2] / "docs" / "claims.md").read_text("utf-8")
    claims, controls = page.split("\n## The controls\n")
    assert all(f"`{name}`" in claims for name in WORDING)
    assert all(f"`{name}`" in controls for claim in CLAIMS for name in claim.controls)


def test_sensitivity_marks_the_verdicts_that_change():
    late = EARLY | dict.fromkeys(["DET", "PRON", "ADP"], bumps(12, 8))
    curves = {"base": EARLY, "same": EARLY, "late": late, "unmeasured": None}
    tables = {name: card(evidence("encoder", cid)).claims for name, cid in curves.items()}
    rows = sensitivity(tables, baseline="base").query("claim == 'expand-earlier'")
    assert dict(zip(rows.variant, rows.changed, strict=True)) == {
        "same": False,
        "late": True,
        "unmeasured": False,
    }
    assert set(rows.baseline_verdict) == {"holds"}
