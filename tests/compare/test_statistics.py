"""What a comparison adds to its tests, each against a library's value or a plain formula."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from statsmodels.stats.anova import anova_lm

from grammetry import InputError
from grammetry.analyses.compare import jobs, points, prediction
from grammetry.analyses.compare.answer import Case, answered
from grammetry.analyses.compare.api import compare
from grammetry.analyses.compare.cutting import without_text
from grammetry.analyses.compare.design import comparisons
from grammetry.analyses.compare.flow import everyone, flow
from grammetry.analyses.compare.inference import Design
from grammetry.analyses.compare.reliability import reliability
from grammetry.config.entries import ReadingOptions
from grammetry.config.study import Compare, Outcome
from grammetry.corpus.excerpts import Excerpted, cheap_features
from grammetry.corpus.given import EVERY
from grammetry.corpus.selection import Selected

N = 48
TEXT = np.arange(N)
PEOPLE = pd.DataFrame(
    {"who": TEXT // 2, "group": np.where(TEXT < 20, "control", "patient"), "visit": 1 + TEXT % 2}
).assign(age=60.5 + 7 * TEXT % 23)
PATIENT = (PEOPLE["group"] == "patient").to_numpy()
PRIMARY = {"measure": "cid", "group": "content"}
GROUPS = {"all": "all", "function": "class", "content": "class"}


def measured(planted=0.0, seed=0):
    """Three excerpts of each text, with `planted` added to the cID of its content words."""
    axes = {"id": TEXT, "excerpt": [1, 2, 3], "measure": ["cid", "to_first"]}
    axes |= {"group": GROUPS, "layer": range(3)}
    rows = pd.MultiIndex.from_product(axes.values(), names=list(axes)).to_frame(index=False)
    rng, text = np.random.default_rng(seed), rows["id"].to_numpy()
    hit = rows.eval("measure == 'cid' and group == 'content'")
    value = rng.normal(10, 1, len(rows)) + hit * (planted + rng.normal(size=N) / 2)[text]
    cheap = np.random.default_rng(9).uniform(0.5, 0.8, (3, N))[:, text]
    rows = rows.assign(**dict(zip(["ttr", "mattr", "word_length"], cheap, strict=True)))
    return rows.assign(grouping=rows["group"].map(GROUPS), value=value, n=100, length=300 + text)


def outcome(values, by="id"):
    rows = values.query("measure == 'cid' and group == 'content' and layer > 0")
    return rows.groupby(by)["value"].mean()


def primary(values, people=PEOPLE, **settings):
    found = compare(
        values, people, **{"by": "group", "unit": "document", "primary": PRIMARY} | settings
    )
    return found, found.table[found.table["primary"]]


def test_the_primary_outcome_is_tested_alone_and_alone_decides_the_answer():
    values = measured(0.4 * PATIENT, seed=2)
    found, rows = primary(values)
    (row,) = rows.itertuples()
    among = compare(values, PEOPLE, by="group", unit="document").table.loc[row.Index, "p_corrected"]
    assert row.layer == "mean" and row.p <= row.p_corrected < row.p + 0.005 < among / 3
    assert "content words (the primary outcome, averaged over layers) is higher" in str(found)
    other, _ = primary(measured(3 * PATIENT), primary={"measure": "to_first"})
    assert "is not shown to differ" in str(other).splitlines()[1]
    assert "Exploratory: 4 of 23 other tests" in str(other)


def test_an_unknown_outcome_is_refused_in_python_and_before_a_study_s_model_runs():
    with pytest.raises(InputError, match=r"group 'verbs'\. Choose among: all, content, function"):
        primary(measured(), primary={"measure": "cid", "group": "verbs"})
    with pytest.raises(InputError, match="no measure 'cdi'"):
        jobs.check_outcome(Outcome(measure="cdi"), [], None)
    with pytest.raises(InputError, match=r"no group 'verb'.*VERB"):
        jobs.check_outcome(Outcome(measure="cid", group="verb"), [], ["all", "VERB"])


def test_standardised_effects_are_cohen_s_d_and_pearson_s_r():
    values = measured(PATIENT + PEOPLE["age"].to_numpy() / 20)
    own = outcome(values)
    row = primary(values)[1].iloc[0]
    d = stats.ttest_ind(own[PATIENT], own[~PATIENT]).statistic * (1 / 20 + 1 / 28) ** 0.5
    assert row[["base", "standardised"]].tolist() == pytest.approx([own[~PATIENT].mean(), d])
    assert row[["standardised_low", "standardised_high"]].tolist() == pytest.approx(
        (row[["low", "high"]] * d / row["estimate"]).tolist()
    )
    row = primary(values, by="age", unit="document")[1].iloc[0]
    r = stats.pearsonr(own, PEOPLE["age"]).statistic
    assert row[["base", "standardised"]].tolist() == pytest.approx([own.mean(), r])


def test_the_icc_is_that_of_shrout_and_fleiss_s_example():
    """Their table 2, for which R's psych::ICC gives 0.17 (-0.13 to 0.72), and 0.44 for the mean."""
    ratings = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
    target = np.arange(6).repeat(4)
    row = reliability(pd.DataFrame(np.ravel(ratings)), target, target, 100).iloc[0]
    found = row[["icc", "low", "high", "icc_as_tested"]].tolist()
    assert found == pytest.approx([0.17, -0.13, 0.72, 0.44], abs=0.005)
    times = row["words_for_80"] / 100
    assert times * row["icc"] / (1 + (times - 1) * row["icc"]) == pytest.approx(0.8, abs=1e-4)


def test_a_repeat_is_an_excerpt_of_the_same_unit_in_the_same_group():
    values = measured(PEOPLE["visit"].to_numpy()).query("excerpt < 3 or id % 5 > 0")
    found, _ = primary(values, by="visit", unit="who")
    row = found.reliability.query("measure == 'cid' and group == 'content'").iloc[0]
    rows = outcome(values, ["id", "excerpt"]).reset_index()
    between, within = anova_lm(smf.ols("value ~ C(id)", rows).fit())["mean_sq"]
    each = (len(rows) - (rows["id"].value_counts() ** 2).sum() / len(rows)) / (N - 1)
    assert row["icc"] == pytest.approx((between - within) / (between + (each - 1) * within))
    assert (row["n_units"], row["words"]) == (24, 100)
    assert primary(values.query("excerpt == 1"))[0].reliability["icc"].isna().all()


def test_group_by_visit_is_welch_s_test_of_the_changes():
    values = measured(2.0 * PATIENT * (PEOPLE["visit"].to_numpy() == 2))
    _, rows = primary(values, unit="who", interaction="visit")
    assert rows["contrast"].tolist()[1] == "(patient - control) x (visit 2 against 1)"
    change = np.diff(outcome(values).to_numpy().reshape(-1, 2)).ravel()
    test = stats.ttest_ind(change[10:], change[:10], equal_var=False)
    assert rows.iloc[1][["low", "high", "p"]].tolist() == pytest.approx(
        [*test.confidence_interval(), test.pvalue]
    )
    assert rows["paired"].tolist() == [False, True] and rows["p_corrected"].iloc[1] < 0.01


@pytest.mark.parametrize(
    ("by", "other", "formula"),
    [("group", "age", "C(group) * age"), ("age", "site", "age * C(site)")],
)
def test_an_interaction_between_units_is_that_of_least_squares(by, other, formula):
    values, people = measured(), PEOPLE.assign(site=["a", "b", "c"] * 16).drop(columns="who")
    _, rows = primary(values, people, by=by, interaction=other, covariates=["mattr"])
    known = people.assign(y=outcome(values), mattr=values.groupby("id")["mattr"].mean())
    fit = smf.ols(f"y ~ {formula} + mattr", known).fit(cov_type="HC2")
    rows = rows.dropna(subset="interaction")
    assert rows["estimate"].tolist() == pytest.approx(fit.params.filter(like=":").tolist())
    errors = fit.bse.filter(like=":").to_numpy()
    assert ((rows["high"] - rows["estimate"]) / errors).between(1.96, 2.4).all()


@pytest.mark.parametrize(
    ("column", "message"),
    [
        (np.where(PATIENT, "x", "y"), "does not vary enough"),
        ("x", "the same for every document"),
        (np.where(TEXT % 8, "x", "y"), "only with 8 in each group"),
        ([f"n{n}" for n in TEXT], "48 categories"),
    ],
)
def test_an_interaction_without_an_answer_is_refused(column, message):
    with pytest.raises(InputError, match=message):
        primary(measured(), PEOPLE.assign(other=column), unit="document", interaction="other")


@pytest.mark.parametrize(("share", "said"), [(1, "shared"), (0.5, "weaker"), (0, "needed")])
def test_a_null_model_says_whether_a_finding_needs_what_it_lacks(share, said):
    real, null = measured(4 * PATIENT), measured(4 * share * PATIENT, seed=1)
    found, rows = primary(real, null=null)
    gap = outcome(real) - outcome(null)
    test = stats.ttest_ind(gap[PATIENT], gap[~PATIENT], equal_var=False)
    assert rows.iloc[1][["gap_low", "gap_high"]].tolist() == pytest.approx(
        list(test.confidence_interval())
    )
    assert rows["control"].iloc[1] == said and "In the null model" in str(found)
    assert found.table["control"].count() == 4  # only where the real model has a finding
    assert found.table["p_corrected"][:24].equals(primary(real)[0].table["p_corrected"])


def test_cheap_features_are_what_counting_gives():
    forms = ["The", "cat", "the", "."] * 5 + [f"w{n:02}" for n in range(40)]
    words = pd.DataFrame({"form": forms, "upos": ["PUNCT" if f == "." else "X" for f in forms]})
    # The 11 windows lose none of the three early forms, and gain one new form at each step.
    assert cheap_features(words, True) == pytest.approx(
        {"ttr": 43 / 60, "mattr": np.mean(range(33, 44)) / 50, "word_length": 3}
    )
    assert cheap_features(words, False)["ttr"] == 42 / 55


def test_a_cheap_feature_is_a_covariate_unless_the_metadata_has_its_name():
    values, people = measured(), PEOPLE.drop(columns="who")
    own = values.groupby("id")["word_length"].mean()
    named, given, taken = (
        primary(values, metadata, covariates=[name])[1]["estimate"].item()
        for metadata, name in [
            (people, "word_length"),
            (people.assign(mine=own), "mine"),
            (people.assign(length=own), "length"),
        ]
    )
    assert named == pytest.approx(given) == taken != primary(values, people)[1]["estimate"].item()


@pytest.mark.parametrize("n_groups", [2, 0])
def test_the_gain_is_scikit_learn_s_cross_validation_with_no_unit_on_both_sides(n_groups):
    rng, unit, by = np.random.default_rng(0), TEXT // 2, 1.0 * (TEXT % 2)
    by += rng.uniform(0, 0.9, N) * (not n_groups)
    design = Design(unit, by, n_groups, rng.normal(size=(N, 1)))
    surface, geometry = rng.normal(size=(2, N, 2)) + by[:, None] * np.array([0.5, 4])[:, None, None]
    found = prediction.prediction(design, surface, geometry, 0).set_index("features")
    folds = list(prediction.folds(design, 0))
    assert len(folds) == 25 and not any({*unit[train]} & {*unit[test]} for train, test in folds)

    def score(model, x, y):
        told = model.predict(x)
        if n_groups:
            return stats.mannwhitneyu(told[y == 1], told[y == 0]).statistic / (len(y) / 2) ** 2
        return 1 - ((told - y) ** 2).mean() / by.var()

    model = make_pipeline(StandardScaler(), RidgeCV(prediction.PENALTIES))
    cheap, both = (
        cross_val_score(
            model, np.c_[surface, design.covariates, *more], by, cv=folds, scoring=score
        )
        for more in ([], [geometry])
    )
    gain = both - cheap
    margin = stats.t.ppf(0.975, 23) * gain.std(ddof=1) * (1 / 25 + 1 / 4) ** 0.5
    assert found["value"][["surface", "both"]].tolist() == pytest.approx(
        [cheap.mean(), both.mean()]
    )
    assert found.loc["gain", ["low", "high"]].tolist() == pytest.approx(
        [gain.mean() - margin, gain.mean() + margin]
    )
    assert found.loc["gain", "low"] > 0


def test_features_that_only_tell_who_is_speaking_predict_nothing():
    rng, unit = np.random.default_rng(1), np.arange(20).repeat(6)
    age = rng.normal(size=20)[unit] + rng.normal(size=120) / 100
    design, who = Design(unit, age, 0, np.empty((120, 0))), np.eye(20)[unit]
    found = prediction.prediction(design, rng.normal(size=(120, 1)), who, 0)
    assert found.set_index("features").loc["geometry", "value"] < 0


def test_the_flow_accounts_for_everyone_in_the_metadata(tmp_path):
    said = [f"p{n},{visit},PAR,text {n} {visit}" for n in range(11) for visit in "ab"]
    said[-2:] = ["p10,a,INT,Hello.", "p10,b,PAR,"]
    (tmp_path / "said.csv").write_text("\n".join(["who,visit,speaker,text", *said]))
    listed = [f"p{n},{visit}" for n in range(12) for visit in "ab"]
    (tmp_path / "people.csv").write_text("\n".join(["who,visit", *listed]))
    reading = ReadingOptions(
        id_column=["who", "visit"],
        where={"speaker": "PAR"},
        join=True,
        metadata=str(tmp_path / "people.csv"),
    )
    selected = Selected(tmp_path / "said.csv", reading, EVERY, "whitespace", False, str, True)
    account = [
        Excerpted(each.id, dict(each.metadata), 60, int(n not in (0, 4)), 0.5, 50, str(n))
        for n, each in enumerate(selected)
    ]
    account[4] = Excerpted(**vars(account[4]) | {"digest": "2"})
    account += without_text(selected, {each.id for each in account})
    (found,) = comparisons({"c": account}, Compare(corpora=["c"], by="visit", unit="who"))
    rows = flow(found)
    assert rows[rows["overall"]][["reason", "documents", "units"]].to_numpy().tolist() == [
        ["no_text", 2, 1],
        ["filtered_out", 1, 0],
        ["empty", 1, 1],
        ["repeated", 1, 0],
        ["too_short", 1, 0],
        ["unpaired", 2, 2],
        ["tested", 16, 8],
    ]
    assert rows.groupby("level")["units"].sum().to_dict() == {"": 12, "a": 12, "b": 12}
    assert everyone(found).query("reason == 'unpaired'")["unit"].tolist() == ["p0", "p2"]


def test_the_report_s_points_give_the_estimate_back_and_name_nobody(monkeypatch):
    account = [
        Excerpted(f"text{n}", row, 300, 3, 0.5, 100)
        for n, row in enumerate(PEOPLE.astype(str).to_dict("records"))
    ]
    (found,) = comparisons({"c": account}, Compare(corpora=["c"], by="group", unit="who"))
    values = measured(PATIENT).assign(document=lambda rows: 3 * rows["id"] + rows["excerpt"] - 1)
    case = Case.of(found, "m", [values], None)
    table, who = answered([case], None, 0).table, points.points(found)
    assert who["point"].tolist() == list(range(24)) and "id" not in who
    for test, text in zip(
        table.itertuples(), points.point_values([case], table)["values"], strict=True
    ):
        control, patient = (
            pd.Series(text.split(";"), dtype=float).groupby(who["level"].values).mean()
        )
        assert (control, patient - control) == pytest.approx((test.base, test.estimate), abs=0.005)
    monkeypatch.setattr(points, "MOST_VALUES", 100)
    assert set(points.point_values([case], table)["layer"]) == {"mean"}
