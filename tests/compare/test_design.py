"""From metadata to a design: what is refused, what is warned of, and what is estimated."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from grammetry import InputError
from grammetry.analyses.compare import jobs
from grammetry.analyses.compare.design import comparisons
from grammetry.analyses.documents.table import over_excerpts
from grammetry.config.load import load_study
from grammetry.config.plan import Plan
from grammetry.config.study import Compare
from grammetry.corpus.excerpts import Excerpted

GROUP = ["patient", "control"] * 12
AGE = [60 + (7 * n) % 23 for n in range(24)]


def documents(short=(), **columns):
    rows = pd.DataFrame({"group": GROUP} | columns).astype(str).to_dict("records")
    return [
        Excerpted(f"p{n}", row, *((90, 0, None) if n in short else (250, 1, 0.5 + n % 5 / 50)))
        for n, row in enumerate(rows)
    ]


def compared(found, **settings):
    (one,) = comparisons({"c": found}, Compare(**{"corpora": ["c"], "by": "group"} | settings))
    return one


def test_a_column_is_found_by_its_name_as_the_workbook_spells_it():
    found = compared(documents(age_in_years=AGE), by="Group", covariates=["Age in years"])
    assert found.contrasts == ["patient - control"]


def but(column, **cells):
    return [cells.get(f"p{n}", cell) for n, cell in enumerate(column)]


@pytest.mark.parametrize(
    ("columns", "settings", "message"),
    [
        ({}, {"by": "grup"}, "compare.by: the documents of c have no metadata called 'grup'. Did"),
        ({}, {"unit": "person"}, "compare.unit: the documents of c have no metadata called"),
        ({"group": but(GROUP, p3="Control")}, {}, "'control' (for p1) and 'Control' (for p3)"),
        ({"group": but(GROUP, p3="contol")}, {}, "'contol' has 1 (its documents: p3)"),
        ({"group": but(GROUP, p3="")}, {}, "'group' is missing for p3."),
        ({"group": ["patient"] * 24}, {}, "is 'patient' for every document"),
        ({"short": range(0, 24, 2)}, {}, "200 words, and 'patient' has 0"),
        ({}, {"reference": "contol"}, "Did you mean 'control'?"),
        ({"who": ["a", "b"] * 12}, {"unit": "who"}, "at least 3 units"),
        ({"who": but(range(24), p0="Ann", p1="ann")}, {"unit": "who"}, "'Ann' (for p0) and 'ann'"),
        ({"who": but(range(24), p0="007")}, {"unit": "who"}, "'007' (for p0) and '7' (for p7)"),
        ({"group": ["patient."] * 4 + GROUP[4:]}, {}, "'patient.' (for p0) and 'patient'"),
        ({"sex": but("FM" * 12, p2="Ｆ")}, {"covariates": ["sex"]}, "'F' (for p0) and 'Ｆ'"),
        ({"age": but(AGE, p2="NA", p5="")}, {"covariates": ["age"]}, "missing for p2, p5."),
        ({"age": but(AGE, p2="seventy")}, {"covariates": ["age"]}, "but also 'seventy' for p2"),
        ({"age": but(AGE, p2="1,200")}, {"by": "age"}, "but also '1,200' for p2"),
        ({"age": [f"{n} years" for n in AGE]}, {"covariates": ["age"]}, "such as '60 years'"),
        ({"site": ["x", "y"] * 12}, {"covariates": ["site"]}, "'site' is wholly confounded"),
        ({"age": AGE, "short": range(19)}, {"by": "age"}, "at least 6 units"),
    ],
)
def test_a_question_without_an_answer_is_refused(columns, settings, message):
    with pytest.raises(InputError, match=re.escape(message)):
        compared(documents(**columns), **settings)


@pytest.mark.parametrize(
    ("columns", "settings", "note"),
    [
        (
            {"age": [a + 30 * (n % 2) for n, a in enumerate(AGE)]},
            {"covariates": ["age"]},
            "'age' is confounded",
        ),
        ({"school": ["low", "mid", "high"] * 8}, {"covariates": ["school"]}, "as 3 categories"),
        ({"short": [0, 1, 3]}, {}, "left out (control: 2, patient: 1). p0, p1, p3"),
        ({"age": but(AGE, p2=999, p5=999)}, {"covariates": ["age"]}, "out. p2 (999), p5 (999)"),
        ({"age": but(AGE, p2=-1)}, {"by": "age"}, "a value of 'age' far from all others"),
        ({"short": [0]}, {}, "only 11 units in the smallest group"),
        ({"participant": np.arange(24) % 8}, {}, "set compare.unit"),
        ({"who": np.arange(24) // 2, "short": [0]}, {"unit": "who"}, "are left out (1). 0"),
        (
            {"who": np.arange(24) // 2, "age": np.arange(24) // 2},
            {"unit": "who", "covariates": ["age"]},
            "does not vary among a unit's",
        ),
    ],
)
def test_a_weak_design_is_named(columns, settings, note):
    assert note in "\n".join(map(" ".join, compared(documents(**columns), **settings).notes))


def test_a_repeated_document_is_named_with_the_one_that_is_kept():
    lost = pd.DataFrame(
        {"id": list("bcd"), "reason": ["repeated", "empty", "filtered_out"], "repeats": list("a  ")}
    )
    assert [about for _, about in jobs.about_left_out("c", lost)] == ["c", "b (as a)"]


def test_ordinary_spellings_give_the_clean_design():
    clean = documents(age=[age + 0.5 for age in AGE], sex=["F", "F", "M"] * 8)
    saved = documents(
        group=but(GROUP, p3=" control "), age=[f"{age},5" for age in AGE], sex=["F", "F", "M"] * 8
    )
    first = compared(clean, covariates=["age", "sex"])
    second = compared(saved, by="Group", covariates=["Age", "SEX"])
    assert first.contrasts == second.contrasts == ["patient - control"]
    assert np.array_equal(first.design.covariates, second.design.covariates)
    assert first.design.covariates.shape == (24, 2) and not first.notes + second.notes


def test_numbers_are_a_slope_unless_they_are_two_or_one_is_the_reference():
    found = documents(two=[0, 1] * 12, three=[1, 2, 3] * 8)
    assert compared(found, by="two").contrasts == ["1 - 0"]
    assert compared(found, by="three").contrasts == ["slope on three"]
    assert compared(found, by="three", reference=2).contrasts == ["1 - 2", "3 - 2"]


@pytest.mark.parametrize(
    ("who", "by", "within"),
    [
        (np.arange(24) // 2, GROUP, True),
        (but(np.arange(24) // 2, p0="x", p2="y"), GROUP, True),
        (but(range(24), p0="x", p1="x"), GROUP, False),
        (np.arange(24) // 2, [60 + n // 2 * 3 + n % 2 for n in range(24)], False),  # age at visits
        ([*np.arange(20) // 2, *"wxyz"], ["before", "after"] * 10 + ["control"] * 4, False),
    ],
)
def test_units_are_compared_with_themselves_where_that_tells_most(who, by, within):
    assert compared(documents(who=who, group=by), unit="who").design.within == within


def test_corpora_are_apart_unless_they_are_named():
    both = {"a": documents(), "b": documents()}
    apart = comparisons(both, Compare(corpora=["a", "b"], by="group"))
    assert [each.name for each in apart] == ["a", "b"]
    (unpaired,) = comparisons(both, Compare(corpora=["a", "b"]))
    (paired,) = comparisons(both, Compare(corpora=["a", "b"], unit="id"))
    assert unpaired.contrasts == ["b - a"] and len(set(unpaired.design.unit)) == 48
    assert paired.design.within and not unpaired.design.within


def long_table(values):
    """From (documents, states)."""
    document, layer = np.indices(values.shape).reshape(2, -1)
    keys = {"grouping": "class", "group": "function", "measure": "cid", "n": 10}
    return pd.DataFrame({"document": document, "layer": layer, "value": values.ravel()} | keys)


def test_a_slope_is_in_the_number_s_own_units_and_repetition_is_set_aside():
    comparison = compared(documents(age=AGE), by="age")
    ttr, noise = (
        comparison.measured["ttr"].to_numpy(),
        np.random.default_rng(0).normal(size=(24, 3)),
    )
    values = (0.1 * np.array(AGE) + 40 * ttr)[:, None] + [50, 0, 4] + 1e-3 * noise
    values[0, 2] = np.nan
    cells = jobs.by_cell([long_table(values)], 24)
    row = jobs.differences(comparison, cells).set_index("layer").loc["mean"]
    plain = stats.linregress(AGE[1:], values[1:, 1:].mean(axis=1)).slope
    assert (row["estimate"], row["n_units"]) == (pytest.approx(plain), 23)
    assert row["estimate_at_same_ttr"] == pytest.approx(0.1, abs=1e-4) != plain
    curves = jobs.group_curves(comparison, cells).set_index(["level", "layer"])["mean"]
    assert curves["higher age", 1] == pytest.approx(values[np.mean(AGE) < AGE, 1].mean())


def test_a_document_is_the_mean_of_its_excerpts_however_they_are_batched():
    rows = long_table(np.array([[1.0], [2], [np.nan], [6], [7]]))
    for cut in range(1, 5):
        found = pd.concat(over_excerpts([rows[:cut], rows[cut:]], pd.Series([1, 0, 3, 1])))
        assert found[["document", "value", "n"]].to_numpy().tolist() == [
            [0, 1, 10],
            [2, 4, 20],
            [3, 7, 10],
        ]


def test_a_study_that_only_compares_plans_nothing_else():
    config = {"study": "s", "compare": {"corpora": ["pile"], "by": "group"}}
    plan = Plan(load_study(config))
    assert list(plan.corpora) == ["pile"] and len(plan.document_blocks(plan.runs[0])) == 9
    assert list(Plan(load_study(config | {"curves": {}})).corpora) == ["news", "pile"]
    for extra, message in [
        ({"classifiers": {"corpora": ["news"]}}, "needs `curves"),
        ({"compare": {"by": "group"}}, "list the `corpora`"),
        ({"compare": {"corpora": ["pile"]}}, "give `by`"),
        ({"compare": {}, "curves": {"corpora": []}}, "list at least one corpus"),
    ]:
        with pytest.raises(InputError, match=message):
            load_study(config | extra)
