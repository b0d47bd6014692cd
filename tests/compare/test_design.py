"""From metadata to a design: what is refused, what is warned of, and what is estimated."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from grammetry import InputError
from grammetry.analyses.compare import answer, jobs
from grammetry.analyses.compare.design import comparisons, excerpt_length
from grammetry.analyses.documents.table import over_excerpts
from grammetry.config.load import load_study
from grammetry.config.plan import Plan
from grammetry.config.study import Compare
from grammetry.corpus.document import Document
from grammetry.corpus.excerpts import Excerpted, Excerpting, cut_excerpts, uncut, without_excerpts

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
        ({}, {"by": "grup"}, "compare.by: the documents have no metadata called 'grup'. Did"),
        ({}, {"unit": "person"}, "compare.unit: the documents have no metadata called"),
        ({"group": but(GROUP, p3="Control")}, {}, "'control' (for p1) and 'Control' (for p3)"),
        ({"group": but(GROUP, p3="contol")}, {}, "'contol' has 1 (its documents: p3)"),
        ({"group": but(GROUP, p3="")}, {}, "'group' is missing for p3."),
        ({"group": ["patient"] * 24}, {}, "is 'patient' for every document"),
        ({"group": ["patient"] * 3 + ["control"] * 40}, {}, "'patient' has 3"),
        ({"group": ["patient"] * 7 + ["control"] * 15}, {}, "only with 8 in each group"),
        ({"short": range(0, 24, 2)}, {}, "and 'patient' has 0"),
        ({}, {"reference": "contol"}, "Did you mean 'control'?"),
        ({"who": ["a", "b"] * 12}, {"unit": "who"}, "a group needs 8 measured units"),
        ({"who": but(range(24), p0="Ann", p1="ann")}, {"unit": "who"}, "'Ann' (for p0) and 'ann'"),
        ({"who": but(range(24), p0="007")}, {"unit": "who"}, "'007' (for p0) and '7' (for p7)"),
        ({"group": ["patient."] * 4 + GROUP[4:]}, {}, "'patient.' (for p0) and 'patient'"),
        ({"sex": but("FM" * 12, p2="Ｆ")}, {"covariates": ["sex"]}, "'F' (for p0) and 'Ｆ'"),
        ({"age": but(AGE, p2="NA", p5="")}, {"covariates": ["age"]}, "missing for p2, p5."),
        ({"age": but(AGE, p2="seventy")}, {"covariates": ["age"]}, "but also 'seventy' for p2"),
        ({"age": but(AGE, p2="1,200")}, {"by": "age"}, "but also '1,200' for p2"),
        ({"age": [f"{n} years" for n in AGE]}, {"covariates": ["age"]}, "such as '60 years'"),
        ({"site": ["x", "y"] * 12}, {"covariates": ["site"]}, "'site' is wholly confounded"),
        ({"age": AGE, "short": range(19)}, {"by": "age"}, "rests on 5 units."),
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
        ({"who": np.arange(24) // 2, "short": [0]}, {"unit": "who"}, "are left out (1). 0"),
        (
            {"who": np.arange(24) // 2, "age": np.arange(24) // 2 + 0.5},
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


CODES_OR_AMOUNTS = r"`categories: \[code\]` under `compare`.*`numbers: \[code\]` under `compare`"


@pytest.mark.parametrize("settings", [{"by": "code"}, {"covariates": ["code"]}])
@pytest.mark.parametrize(
    "codes",
    [[1, 2, 3] * 8, but([1, 1, 2, 2] * 6, p5=3), [101, 102, 205] * 8, ["1.0", "2.0", "3.0"] * 8],
)
def test_a_few_whole_numbers_must_be_declared_as_codes_or_amounts(codes, settings):
    with pytest.raises(InputError, match=CODES_OR_AMOUNTS if codes[0] != 101 else "categories"):
        compared(documents(code=codes), **settings)


def test_declared_numbers_are_read_as_declared():
    found = documents(two=[0, 1] * 12, three=[1, 2, 3] * 8)
    assert compared(found, by="two").contrasts == ["1 - 0"]
    assert compared(found, by="two", numbers=["two"]).contrasts == ["slope on two"]
    assert compared(found, by="three", numbers=["Three"]).contrasts == ["slope on three"]
    assert compared(found, by="three", categories=["three"]).contrasts == ["2 - 1", "3 - 1"]
    assert compared(found, by="three", reference=2).contrasts == ["1 - 2", "3 - 2"]
    for key, columns in {"categories": 2, "numbers": 1}.items():
        adjusted = compared(found, covariates=["three"], **{key: ["three"]})
        assert adjusted.design.covariates.shape == (24, columns) and not adjusted.notes
    with pytest.raises(InputError, match=r"compare\.numbers: .* Did you mean 'three'"):
        compared(found, numbers=["thre"])


WIDE = [18 + (29 * n) % 68 for n in range(24)]


@pytest.mark.parametrize("settings", [{"by": "age"}, {"covariates": ["age"]}])
@pytest.mark.parametrize(
    "odd", [(998, 999), (-99, -98), (-99,), (-1,), (1948, 1951), (-99, 999), (999,) * 9]
)
def test_codes_for_missing_values_are_named(odd, settings):
    found = documents(age=[*odd, *WIDE[len(odd) :]])
    cells = ", ".join(f"{value} for p{n}" for n, value in enumerate(odd))
    with pytest.raises(InputError, match=rf"also has {cells}\. .*`numbers: \[age\]`"):
        compared(found, **settings)
    assert compared(found, **settings, numbers=["age"]).contrasts


@pytest.mark.parametrize(
    "amounts",
    [
        WIDE,
        but(WIDE, p0=99),
        range(-8, 16),
        np.linspace(-0.2, 2, 24),
        [*range(20, 32), *range(65, 77)],
    ],
)
def test_ordinary_amounts_need_no_declaration(amounts):
    assert compared(documents(age=amounts), by="age").contrasts == ["slope on age"]


@pytest.mark.parametrize("name", ["participant", "subject_id", "patient_id", "patientid", "kid_id"])
def test_several_documents_a_person_need_a_unit(name):
    found = documents(**{name: np.arange(24) % 16}, task_id=[1, 2, 3] * 8)
    with pytest.raises(InputError, match=f"`unit: {name}` under `compare`.*`unit: document`"):
        compared(found)
    assert len(set(compared(found, unit=name).design.unit)) == 16
    assert len(set(compared(found, unit="document").design.unit)) == 24


def cut(groups, lengths=(), same=(), first=0):
    """Documents of these groups as the cutting job accounts for them. Those in `same` are alike."""
    tagged = []
    for n, (group, length) in enumerate(zip(groups, lengths or [60] * len(groups), strict=True)):
        words = pd.DataFrame({"start": range(length), "end": range(1, length + 1), "head": -1})
        text = "alike" if n in same else f"text {first + n}"
        document = Document(f"p{n}", text, metadata={"group": str(group)})
        tagged.append((document, words.assign(form="a", upos="NOUN", sentence=0)))
    if lengths:
        return [uncut(*each, punctuation=True) for each in tagged]
    return cut_excerpts(tagged, Excerpting(50, True, 100), Path("c"))[1]


def test_the_same_text_in_two_groups_stops_and_in_one_group_counts_once():
    with pytest.raises(InputError, match=r"p0 \(patient\) and p3 \(control\)\. Keep"):
        compared(cut(GROUP, same=[0, 3]))
    both = {"a": cut(GROUP, same=[4]), "b": cut(GROUP, same=[7], first=100)}
    with pytest.raises(InputError, match=r"p4 of a \(a\) and p7 of b \(b\)\. Keep"):
        comparisons(both, Compare(corpora=["a", "b"]))
    account = cut(GROUP, same=[0, 2])
    assert list(without_excerpts(account)) == [("p2", "repeated", "p0")]
    once = compared(account)
    assert len(once.documents) == len(once.measured) == 23 and not once.notes


def length(corpora, **settings):
    return excerpt_length(corpora, Compare(corpora=list(corpora), by="group", **settings))


def test_the_length_keeps_both_sides_where_length_goes_with_the_outcome(caplog):
    caplog.set_level("INFO", "grammetry")
    lengths = list(range(100, 348, 2))
    for outcome in (np.arange(124) / 2, np.arange(124) < 62):
        assert length({"c": cut(outcome, lengths)}) == 106  # 59 of the lower 62 are kept
    assert "Excerpts have 106 words" in caplog.text
    long, short = cut(GROUP, [500] * 24), cut(GROUP, [500] * 23 + [80])
    assert (length({"a": long}), length({"a": long, "b": short})) == (200, 80)
    assert length({"b": short}, words=300) == 300
    with pytest.raises(InputError, match=r"'control' have fewer: p23 \(49\).*`words: 50`"):
        length({"c": cut(GROUP, [500] * 23 + [49])})


@pytest.mark.parametrize(
    ("who", "by", "within"),
    [
        (np.arange(24) // 2, GROUP, True),
        (but(np.arange(24) // 2, p0="x", p2="y"), GROUP, True),
        (but(range(24), p0="x", p1="x"), GROUP, False),
        (np.arange(24) // 2, [60 + n // 2 * 3 + n % 2 for n in range(24)], False),  # age at visits
        ([*np.arange(16) // 2, *"stuvwxyz"], ["before", "after"] * 8 + ["control"] * 8, False),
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
    cells = answer.Case.of(comparison, "m", [long_table(values)], None)
    row = answer.differences([cells], None, 0).set_index("layer").loc["mean"]
    plain = stats.linregress(AGE[1:], values[1:, 1:].mean(axis=1)).slope
    assert (row["estimate"], row["n_units"]) == (pytest.approx(plain), 23)
    assert row["estimate_at_same_ttr"] == pytest.approx(0.1, abs=1e-4) != plain
    curves = answer.group_curves(cells).set_index(["level", "layer"])["mean"]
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
