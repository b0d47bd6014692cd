"""A series of models: planted values against SciPy's paired test, its figure, and a whole study."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import permutation_test, ttest_rel

from grammetry import InputError
from grammetry.analyses.series.differences import corrected_together, paired_differences
from grammetry.analyses.series.figures import series
from grammetry.analyses.style import Layout
from grammetry.analyses.values import mean_over_documents
from grammetry.config.load import load_study
from grammetry.config.study import Classes
from grammetry.tables import keyed
from studies import offline_study

GROUPS = ["content", "function"]


def long_table(values, measure="cid"):
    """From an array of (documents, groups, states)."""
    axes = [range(len(values)), GROUPS, range(values.shape[2])]
    index = pd.MultiIndex.from_product(axes, names=["document", "group", "layer"])
    return index.to_frame(index=False).assign(
        value=values.ravel(), grouping="class", measure=measure
    )


def differences_of(values, reference, depths):
    return corrected_together([paired_differences(values, reference, depths, [0])])[0]


def batches(table, size):
    return (rows for _, rows in table.groupby(table["document"] // size))


def planted(depth, seed, documents=20):
    """Documents differ far more than models do, so only a paired test finds anything."""
    own = np.random.default_rng(0).normal(10, 3, (documents, 2, 1))
    return own + np.random.default_rng(seed).normal(0, 0.1, (documents, 2, depth + 1))


@pytest.mark.parametrize("sizes", [(20, 20), (3, 7), (7, 1)])
def test_differences_are_those_of_a_paired_t_test(sizes):
    before, after = planted(3, 1), planted(3, 2)
    after[:, 1, 2] += 0.3
    before[4, 0, 1] = before[0] = after[9] = before[19] = np.nan
    tables = [
        long_table(after).query("document != 9"),
        long_table(before).query("0 < document < 19"),
    ]
    found = differences_of(*map(batches, tables, sizes), (3, 3)).set_index(["group", "layer"])

    for layers, (a, b) in [
        (list("0123"), (after, before)),
        (["mean"], (x[:, :, 1:].mean(axis=2, keepdims=True) for x in (after, before))),
    ]:
        rows = found.loc[pd.MultiIndex.from_product([GROUPS, layers])]
        test = ttest_rel(a, b, nan_policy="omit")
        p = test.pvalue.ravel()
        expected = [np.nanmean(a - b, axis=0), *test.confidence_interval(), p]
        actual = rows[["estimate", "low", "high", "p"]].to_numpy().T
        np.testing.assert_allclose(actual, [each.ravel() for each in expected], rtol=1e-8)
        assert rows["n_documents"].tolist() == (test.df.ravel() + 1).tolist()
    clear = found.drop("mean", level="layer").query("p_corrected < 0.05")
    assert clear.index.tolist() == [("function", "2")]


def test_the_corrected_p_is_that_of_scipy_s_exact_test_of_signs_however_it_is_batched():
    before, after = planted(0, 1, 10), planted(0, 2, 10) + 0.08
    tables = [long_table(values).query("group == 'content'") for values in (after, before)]
    found = [differences_of(*(batches(t, size) for t in tables), (1, 1)) for size in (3, 10)]
    exact = permutation_test([(after - before)[:, 0, 0]], np.mean, permutation_type="samples")
    assert found[0]["p_corrected"].item() == found[1]["p_corrected"].item()
    assert found[0]["p_corrected"].item() == pytest.approx(exact.pvalue, abs=0.02)


def test_all_models_are_corrected_together_and_too_few_documents_are_not():
    first = [long_table(planted(3, 0))]
    later = [long_table(planted(3, seed) + 0.06 * (seed == 1)) for seed in range(1, 7)]
    found = [paired_differences([each], first, (3, 3), [0]) for each in later]
    alone, together = (corrected_together(some)[0]["p_corrected"] for some in (found[:1], found))
    assert (together >= alone).all() and together.min() > 2 * alone.min()
    few = differences_of([later[0].query("document < 5")], first, (3, 3))
    assert few["p"].notna().all() and few["p_corrected"].isna().all()


def test_models_of_unequal_depth_meet_only_at_the_same_share_of_it():
    shallow, deep = planted(4, 1), planted(6, 2)
    found = differences_of([long_table(deep)], [long_table(shallow)], (6, 4))
    found = found[found["group"] == "content"].set_index(["layer", "reference_layer"])["estimate"]
    change = (deep[:, 0, ::3] - shallow[:, 0, ::2]).mean(axis=0)
    expected = {("0", "0"): change[0], ("3", "2"): change[1], ("6", "4"): change[2]}
    assert found.to_dict() == pytest.approx(expected | {("mean", "mean"): change[1:].mean()})


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("documents", [0, 1, 5])
def test_without_documents_or_spread_there_is_no_p(documents):
    table = long_table(planted(2, 1, documents))
    found = differences_of(batches(table, 2), batches(table, 2), (2, 2))
    assert len(found) == 8 * bool(documents) and not found["estimate"].any()
    assert found[["low", "high", "p", "p_corrected"]].isna().all(axis=None)


def drawn(depths):
    tables = {f"m{n}": planted(depth, n + 1) for n, depth in enumerate(depths)}
    tables[f"m{len(depths) - 1}"][:, 1, -1] += 1
    tables = {model: long_table(values) for model, values in tables.items()}
    keys = ["measure", "grouping", "group", "layer"]
    curves = pd.concat(keyed(mean_over_documents([t], keys), model=m) for m, t in tables.items())
    differences = pd.concat(
        differences_of([tables[f"m{n}"]], [tables["m0"]], (depth, depths[0])).assign(
            model=f"m{n}",
            contrast=f"m{n} - m0",
            series="step",
            position=1000 * n,
            reference_position=0,
        )
        for n, depth in list(enumerate(depths))[1:]
    )
    layout = Layout(titles={m: m for m in tables}, corpora=["c"], classes=Classes(), subject="c")
    return series(differences.assign(corpus="c"), curves.assign(corpus="c"), layout)


def test_a_few_models_are_overlaid_on_the_share_of_their_depth():
    figure = drawn([2, 4])
    above, below = figure.axes[0], figure.axes[3]
    assert [line.get_xdata().tolist() for line in above.lines] == [
        [0, 0.5, 1],
        [0, 0.25, 0.5, 0.75, 1],
    ]
    dots = [
        point for line in below.lines if line.get_marker() == "o" for point in line.get_xydata()
    ]
    np.testing.assert_allclose(dots, [[1, 1]], atol=0.1)
    assert [text.get_text() for text in figure.legends[0].texts] == [
        "m0 (step 0)",
        "m1 (step 1,000)",
    ]


def test_many_models_are_a_map():
    axes = drawn([3] * 6).axes[0]
    assert [label.get_text() for label in axes.get_yticklabels()] == [
        f"{n},000" for n in range(1, 6)
    ]
    darkest = min(axes.patches, key=lambda cell: sum(cell.get_facecolor()))
    assert len(axes.patches) == 5 * 4 and tuple(darkest.get_center()) == (3, 4)
    assert [3, 4] in axes.lines[0].get_xydata().tolist()


def test_a_series_supplies_the_study_s_models_in_its_order():
    study = load_study({"study": "s", "series": {"models": {"smollm2": 2, "modernbert": 1}}})
    assert set(study.models) == {"smollm2", "modernbert"}
    assert study.series.ordered == ["modernbert", "smollm2"]


@pytest.mark.parametrize(
    ("models", "message"),
    [
        ({"gemma": 1}, "at least two"),
        ({"gemma": 1, "llama": 1}, "a number of its own"),
        ({"gemma": 1, "llama": "late"}, "series.models.llama"),
        ({"gemma": 1, "smollm2": 2}, "'smollm2' is not among the study's `models`"),
    ],
)
def test_a_series_that_cannot_be_ordered_is_refused(models, message):
    with pytest.raises(InputError, match=message):
        load_study({"study": "s", "models": ["gemma", "llama"], "series": {"models": models}})


@pytest.mark.long
def test_a_study_of_a_series_and_then_new_metadata(tmp_path, tiny_model):
    study = offline_study(tmp_path, tiny_model(), activations={"mode": "stream"})
    study.config["define"]["models"] |= {
        "copy": {"id": str(shutil.copytree(tiny_model(), tmp_path / "copy"))},
        "small": {"id": str(tiny_model(layers=4))},
        "null": {"like": "tiny", "control": "untrained"},
    }
    study.config["models"] = ["small", "copy", "tiny", "null"]
    study.config["series"] = {"name": "step", "models": {"small": 1e9 + 1, "copy": 5, "tiny": 0}}
    study.config["define"]["corpora"]["prose"]["metadata"] = "people.csv"
    Path(tmp_path / "people.csv").write_text("id,age\ndoc0,1\ndoc1,2\ndoc2,3\nghost,4\n")
    checked = study.run("check_study")
    assert "The models copy and tiny have identical weights" in checked
    assert "no row for these documents: doc3" in checked and "ghost" in checked
    study.run()
    table = study.table("series").query("measure == 'to_first' and group == 'content'")
    assert not table.query("model == 'copy'")["estimate"].any()
    row = table.query("model == 'small' and layer == '2'").iloc[0]
    assert (row["reference_layer"], row["position"]) == ("3", 10**9 + 1)
    own = study.table("documents").query("measure == 'to_first' and group == 'content'")
    own = own.set_index(["model", "layer"])["value"].sort_index()
    assert row["p"] == pytest.approx(ttest_rel(own["small", 2], own["tiny", 3]).pvalue, rel=1e-3)
    page = (study.results / "report.html").read_text(encoding="utf-8")
    assert "copy has exactly the values of tiny" in page and "than the first: small" in page

    def loads():
        return sum(
            "Loading " in log.read_text() for log in study.results.glob("logs/stream*/**/*.log")
        )

    assert loads()
    Path(tmp_path / "people.csv").write_text("id,age\ndoc0,9\ndoc1,2\ndoc2,3\ndoc3,4\n")
    study.run("list_documents")
    assert study.table("documents").groupby("id")["age"].first().tolist() == [9, 2, 3, 4]
    assert not loads()
