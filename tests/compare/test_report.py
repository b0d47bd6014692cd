"""What the report says of a comparison, and of corpora that differ in length."""

from dataclasses import replace

import pandas as pd
import pytest
import reports
from reports import HOSTILE, decoded

from grammetry.analyses.compare import section
from grammetry.analyses.role import section as role
from grammetry.report.page import report_page


def compared(p_corrected, at_same_ttr=(1, 1), level="patient", contrast=None, curves=()):
    """A study of two tests: the mean over layers, and one layer."""
    compare = {"corpora": ["c"], "by": "age" if contrast else "group"}
    results = reports.results(curves={"corpora": curves}, compare=compare)
    keys = {"corpus": "c", "model": "m", "measure": "cid", "grouping": "all", "group": "all"}
    test = {"estimate": -0.5, "low": -0.8123, "high": -0.1877, "p": 0.001}
    rows = keys | test | {f"{name}_at_same_ttr": value / 2 for name, value in test.items()}
    rows |= {"layer": ["mean", "1"], "contrast": contrast or f"{level} - control", "n_units": 24}
    rows |= {"p_corrected": p_corrected, "p_corrected_at_same_ttr": at_same_ttr, "paired": False}
    documents = {"corpus": "c", "id": "Ann Smith", "level": ["control", level], "unit": "Ann Smith"}
    documents |= {"words": 250, "excerpts": 1, "words_dropped": 50, "ttr": 0.6}
    tables = {
        "comparison": rows,
        "comparison_curves": keys | {"level": ["control", level]},
        "excerpts": documents,
        "comparison_notes": {"corpus": ["c"], "note": "One is short.", "about": "Ann Smith"},
    }
    made = {name: pd.DataFrame(table) for name, table in tables.items()}
    others = (
        results.tables if curves else {n: results.tables[n] for n in ("accounting", "outliers")}
    )
    return replace(results, tables=made | others)


@pytest.mark.parametrize(
    ("p_corrected", "at_same_ttr", "said"),
    [
        ((0.06, 0.3), (0.01, 1), "no difference is shown: none of 2 tests"),
        ((0.06, 0.01), (0.01, 1), "in 1 of 2 tests (corrected p under 0.05), and in none of these"),
        ((0.04, 0.01), (0.01, 1), "in 2 of 2 tests (corrected p under 0.05), and in 1 of these"),
    ],
)
def test_the_answer_rests_on_corrected_p_values(p_corrected, at_same_ttr, said):
    question, answer = section.answer(compared(p_corrected, at_same_ttr))
    assert question == "Does the geometry of words differ between control and patient?"
    assert said in answer
    assert "patient minus control is −0.50 (−0.81 to −0.19), or −0.25 (−0.41 to −0.09)" in answer


@pytest.mark.parametrize(
    ("real", "said"), [((0.01, 0.01), "its null model shuf shows 1 of these 2 too"), ((1, 1), "")]
)
def test_a_null_model_is_a_control_and_never_a_finding(real, said):
    results = compared(real)
    config, table = results.provenance["config"], results.tables["comparison"]
    config["models"] = [*config["models"], "shuf"]
    null = {"like": "m", "control": "shuffled_words", "title": None}
    config["define"]["models"]["shuf"] = config["define"]["models"]["m"] | null
    rows = table.assign(model="shuf", p_corrected=0.01, estimate=[-1, 1])
    results.tables["comparison"] = pd.concat([table, rows])
    _, answer = section.answer(results)
    assert said in answer and ("shuf" in answer) == ("yes" in answer) == bool(said)
    assert "shuf, a null model" in [*section.mean_tables(results)][-1].caption


def test_recorded_tables_are_described_as_they_were_made():
    results = compared((1, 1))
    assert "excerpts of 200 words" in " ".join(section.methods(results))
    results.tables["excerpts"]["words_dropped"] = 130
    methods = " ".join(section.methods(results))
    assert "excerpts of 120 words" in methods and "max-T" in methods
    del results.provenance["config"]["compare"]["numbers"]
    assert "Holm" in section.correction(results, "units")


def test_a_slope_is_called_one():
    question, answer = section.answer(compared((1, 1), contrast="slope on age"))
    assert question.endswith("change with age?") and "no slope is shown" in answer


def test_groups_stay_text_and_documents_can_be_kept_out():
    results = compared((1, 1), level=HOSTILE[0])
    shown, private = (report_page(results, text=text) for text in (True, False))
    assert HOSTILE[0] not in shown and "One is short. They are: Ann Smith" in shown
    assert "One is short." in private and "Ann" not in decoded(private)
    assert "Within each excerpt and layer" in shown


def test_the_comparison_comes_before_the_paper_s_claims():
    page = report_page(compared((1, 1), curves=["c"]), text=True)
    assert page.index('<section id="comparison">') < page.index('<section id="scorecard">')


def test_curves_of_corpora_that_differ_in_length_carry_a_warning():
    results = reports.results(corpora=("a", "b"))
    assert "differ in length" not in report_page(results, text=False)
    counts = results.tables["counts"]
    counts.loc[counts["quantity"] == "words_per_document", "value"] = [545, 820]
    assert "differ in length (mean words, a: 545, b: 820)" in report_page(results, text=False)


@pytest.mark.parametrize(("words", "said"), [(9840, "a: 545, b: 820"), (6600, "")])
def test_so_do_classifiers(words, said):
    results = reports.results(corpora=("a", "b"))
    rows = [("a", "m", "word", "kept", 6000), ("a", "m", "word", "other_tag", 540)]
    rows += [("b", "m", "word", "kept", words), *((c, "all", "document", "kept", 12) for c in "ab")]
    accounting = pd.DataFrame(rows, columns=["corpus", "model", "unit", "reason", "count"])
    results.tables["accounting"] = accounting.assign(selection="classifiers")
    warning = role.length_warning(results)
    assert said in warning and bool(warning) == bool(said)
