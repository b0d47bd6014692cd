import numpy as np
import pandas as pd
import pytest
from planted import long
from scipy import stats

from grammetry.analyses.controls.correlations import (
    KEYS,
    VALUES,
    controlled_correlations,
)
from grammetry.analyses.curves.layer_order import ordered_p, with_corrected_p

TESTS = {"pearson": stats.pearsonr, "spearman": stats.spearmanr}


def planted(n_documents=12, depth=22, noise=1.0, seed=0):
    """Per-document cID and cII around fixed curves, coupled for DET and unrelated for NOUN."""
    det, noun, other, wobble = np.random.default_rng(1).normal(size=(4, depth + 1)).cumsum(axis=1)
    levels = [range(n_documents), ["DET", "NOUN"], range(depth + 1)]
    table = pd.MultiIndex.from_product(levels, names=["document", "group", "layer"]).to_frame(False)
    rng = np.random.default_rng(seed)
    coupled = [0.3 * wobble - det, other]
    for column, curves in {"cid": [det, noun], "to_last": coupled, "to_first": coupled}.items():
        table[column] = np.tile(np.ravel(curves), n_documents) + rng.normal(0, noise, len(table))
    return table[table.layer > 0].drop(columns=["to_first", "to_last"]), table.drop(columns="cid")


def correlate(cid, cii, **settings):
    defaults = {"groups": ["DET", "NOUN"], "direction": "to_last", "resamples": 200, "seed": 0}
    return controlled_correlations(pd.concat(map(long, (cid, cii))), **defaults | settings)


def test_agrees_with_scipy_on_the_mean_curves():
    cid, cii = planted()
    cid.loc[cid.sample(frac=0.2, random_state=0).index, "cid"] = np.nan
    cid.loc[cid.layer == 7, "cid"] = np.nan
    cii = cii.sample(frac=0.9, random_state=0)
    table = correlate(cid, cii)
    assert len(table.drop_duplicates(list(KEYS))) == len(table) == 8
    for row in table.itertuples():
        layers = [k for k in range(1, 23 if row.layers == "all" else 22) if k != 7]
        x = cid[cid.group == row.group].groupby("layer").cid.mean()[layers]
        y = cii[cii.group == row.group].groupby("layer").to_last.mean()[layers]
        expected = *TESTS[row.method](x, y), ordered_p(x, y, method=row.method)
        assert (row.r, row.p, row.p_ordered) == pytest.approx(expected, rel=1e-6, abs=0)


def test_the_interval_is_that_of_a_plain_bootstrap_of_documents():
    cid, cii = planted(noise=2)
    row = correlate(cid, cii, groups=["NOUN"], direction="to_first", resamples=4000).iloc[0]
    x = cid[cid.group == "NOUN"].cid.to_numpy().reshape(12, 22)
    y = cii[cii.group == "NOUN"].to_first.to_numpy().reshape(12, 23)[:, 1:]
    draws = np.random.default_rng(9).integers(12, size=(4000, 12))
    r = stats.pearsonr(x[draws].mean(axis=1), y[draws].mean(axis=1), axis=1).statistic
    assert row.high - row.low > 0.2
    assert (row.low, row.high) == pytest.approx(np.quantile(r, [0.025, 0.975]), abs=0.02)


def test_a_document_brings_both_its_curves_to_a_resample():
    cid, _ = planted(noise=5)
    table = correlate(cid, cid.assign(to_last=2 * cid.cid).drop(columns="cid").iloc[::-1])
    np.testing.assert_allclose(table.low, 1)


def test_a_correlation_made_by_the_last_layer_goes_without_it():
    cid, cii = planted()
    cid.loc[cid.layer == 22, "cid"] = cii.loc[cii.layer == 22, "to_last"] = -60
    rows = correlate(cid, cii).set_index(["group", "method", "layers"]).sort_index()
    whole, cut = (rows.loc["DET", "pearson", layers] for layers in ("all", "without_last"))
    assert whole.r > 0.8 and whole.p < 0.001 and whole.p_ordered > 0.05
    assert cut.r < -0.8 and cut.p_ordered < 0.05
    assert set(correlate(cid, cii, direction="to_first").layers) == {"all"}


def test_the_seed_alone_decides_the_interval():
    cid, cii = planted()
    table = correlate(cid, cii)
    pd.testing.assert_frame_equal(table, correlate(cid.iloc[::-1], cii), check_exact=True)
    assert not table.low.equals(correlate(cid, cii, seed=1).low)


def test_one_document_has_a_correlation_and_no_interval():
    table = correlate(*planted(n_documents=1))
    assert table.r.notna().all() and table[["low", "high"]].isna().all(axis=None)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("case", ["two layers", "no documents", "absent group", "constant"])
def test_odd_tables_give_missing_values(case):
    cid, cii = planted(depth=2 if case == "two layers" else 22)
    if case == "no documents":
        cid, cii = cid[:0], cii[:0]
    if case == "constant":
        cii["to_last"] = 0.1
    table = with_corrected_p(
        correlate(cid, cii, groups=["ADP" if case == "absent group" else "DET"])
    )
    assert list(table) == [*KEYS, *VALUES, "p_corrected"] and len(table) == 4
    assert table.drop(columns=list(KEYS)).isna().all(axis=None)


def test_holm_corrects_across_groups_and_models_within_a_family():
    family = pd.DataFrame(
        {"model": list("aabbb"), "p_ordered": [0.04, 0.01, np.nan, 0.03, 0.6]}
    ).assign(corpus="news", method="pearson", layers="all")
    others = [{"method": "spearman"}, {"layers": "without_last"}, {"corpus": "web"}]
    table = with_corrected_p(pd.concat([family, *(family.assign(**key) for key in others)]))
    np.testing.assert_allclose(table.p_corrected, [0.09, 0.04, np.nan, 0.09, 0.6] * 4)
    assert with_corrected_p(family.assign(p_ordered=0.5)).p_corrected.eq(1).all()
    assert "p_corrected" in with_corrected_p(family[:0])
