"""`compare`, from a table of values and one of metadata."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from grammetry import InputError
from grammetry.analyses.compare import answer
from grammetry.analyses.compare.api import compare
from grammetry.analyses.compare.design import comparisons
from grammetry.config.study import Compare
from grammetry.corpus.excerpts import Excerpted

PEOPLE = pd.DataFrame({"Group": ["patient", "control"] * 12, "site": [1, 2, 3] * 8})
GROUPS = {"all": "all", "function": "class", "content": "class"}


def measured(effect=3, seed=0, people=24):
    """Two excerpts of each text. The patients' function words have a higher cID."""
    axes = {"id": range(people), "excerpt": [1, 2], "measure": ["cid", "to_first"]}
    axes |= {"group": GROUPS, "layer": range(4)}
    rows = pd.MultiIndex.from_product(axes.values(), names=list(axes)).to_frame(index=False)
    planted = rows.eval("id % 2 == 0 and measure == 'cid' and group == 'function'")
    value = np.random.default_rng(seed).normal(10, 1, len(rows)) + effect * planted
    ttr = 0.5 + rows["id"] % 5 / 50
    return rows.assign(grouping=rows["group"].map(GROUPS), value=value, n=100, ttr=ttr)


def test_a_planted_difference_is_found_said_and_drawn():
    values = measured()
    found = compare(values, PEOPLE[::-1], by="group")
    hits = found.table.query("p_corrected < 0.05")
    assert set(hits["measure"] + " " + hits["group"]) == {"cid function"} and len(hits) == 5
    own = values.query("measure == 'cid' and group == 'function' and layer > 0")
    own = own.groupby("id")["value"].mean()
    test = stats.ttest_ind(own[::2], own[1::2], equal_var=False)
    assert hits.iloc[0][["low", "high", "p"]].tolist() == pytest.approx(
        [*test.confidence_interval(), test.pvalue]
    )
    question, answer, *_, count = str(found).splitlines()
    assert question == "Does the geometry of words differ between “control” and “patient”?"
    assert answer.startswith("The cID of function words (averaged over layers) is higher in “pat")
    assert count.startswith("In all: 5 of 30 tests") and "ratio, 5 remain" in count
    dots = [line for line in found.plot().axes[1].lines if line.get_marker() == "o"]
    assert dots[0].get_xdata().tolist() == [0, 1, 2, 3]


def as_in_a_study(values, model="m"):
    documents = [
        Excerpted(f"{n:02}", {"group": group}, 200, 2, 0.5 + n % 5 / 50, 100)
        for n, group in enumerate(PEOPLE["Group"])
    ]
    (design,) = comparisons({"c": documents}, Compare(corpora=["c"], by="group"))
    rows = values.assign(document=2 * values["id"] + values["excerpt"] - 1)
    return answer.Case.of(design, model, [rows], None)


def test_it_gives_a_study_s_table_and_the_seed_decides_the_resamples():
    values, named = measured(0.7), "{:02}".format
    study = answer.answered([as_in_a_study(values)], None, 3).table.drop(
        columns=["corpus", "model"]
    )
    given = values.assign(id=values["id"].map(named)), PEOPLE.rename(named)
    same, other = (compare(*given, by="group", seed=seed).table for seed in (3, 4))
    pd.testing.assert_frame_equal(same.iloc[:, 2:], study)
    assert same["p"].equals(other["p"]) and not same["p_corrected"].equals(other["p_corrected"])


def test_a_study_s_models_are_corrected_together_and_a_copy_costs_nothing():
    first = as_in_a_study(measured(0.7))
    others = [as_in_a_study(measured(0, seed), f"m{seed}") for seed in range(1, 6)]
    alone, copied, among = (
        answer.differences([first, *more], None, 0).query("model == 'm'")["p_corrected"].min()
        for more in ([], [replace(first, model="copy")], others)
    )
    assert alone == copied and among > 2 * alone


def test_metadata_may_be_of_any_type():
    clean = compare(measured(), PEOPLE, by="group", covariates=["site"], categories=["site"])
    typed = pd.DataFrame(
        {"group": PEOPLE["Group"] == "patient", "site": PEOPLE["site"].astype("category")}
    ).assign(seen=pd.Timestamp(2020, 1, 1), score=pd.array([1, None] * 12, "Int64"))
    found = compare(measured(), typed, by="group", covariates="site")
    assert found.table["estimate"].tolist() == pytest.approx(clean.table["estimate"].tolist())
    coded = compare(measured(), PEOPLE.astype({"site": float}), by="site", reference=2)
    assert list(coded.table["contrast"].unique()) == ["1 - 2", "3 - 2"]


def whole(words):
    values = measured().query("excerpt == 1").drop(columns=["excerpt", "ttr"])
    return values.assign(n=np.asarray(words)[values["id"]])


def with_a_copy(of):
    values = measured()
    values.loc[values["id"] == 2, "value"] = values.loc[values["id"] == of, "value"].to_numpy()
    return values


@pytest.mark.parametrize(
    ("values", "metadata", "settings", "message"),
    [
        (measured(), PEOPLE, {"covariates": ["site"]}, r"pass categories=\['site'\].*numbers="),
        (measured(), PEOPLE.assign(subject_id=[*range(12)] * 2), {}, "pass unit='subject_id'"),
        (measured(), PEOPLE.mask(PEOPLE == 3), {"covariates": ["site"]}, "'site' is missing for 2"),
        (measured(), PEOPLE, {"unit": "Group"}, "named twice"),
        (measured(), PEOPLE[2:], {}, "no row for 0, 1"),
        (measured(), pd.concat([PEOPLE, PEOPLE[:1]]), {}, "the id 0 twice"),
        (pd.concat([measured(), measured()]), PEOPLE, {}, "one model at a time"),
        (measured().drop(columns="layer"), PEOPLE, {}, "needs rows with the columns"),
        (with_a_copy(1), PEOPLE, {}, r"1 \(control\) and 2 \(patient\)"),
        (whole(range(100, 340, 10)), PEOPLE, {}, r"from 100 to 330 words.*words=200"),
        (whole([110, 100] * 12), PEOPLE, {}, "control: 100, patient: 110"),
        (whole([100] * 24).query("group != 'all'"), PEOPLE, {}, "lacks the group 'all'"),
    ],
)
def test_what_has_no_answer_is_refused(values, metadata, settings, message):
    with pytest.raises(InputError, match=message):
        compare(values, metadata, by="group", **settings)


def test_texts_that_were_not_measured_are_named_and_a_copy_counts_once():
    found = compare(with_a_copy(0).query("id != 5"), PEOPLE, by="group")
    assert set(found.table["n_units"]) == {22} and "(control: 1). They are: 5" in str(found)
    assert "repeat an earlier text, and are left out: 2" in str(found)


def test_whole_texts_of_one_length_are_compared_without_the_type_token_ratio():
    found = compare(whole([100, 101] * 12), PEOPLE, by="group")
    assert found.table["p_at_same_ttr"].isna().all() and "could not be allowed for" in str(found)
