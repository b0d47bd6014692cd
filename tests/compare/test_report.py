"""What the report says of a comparison, and of corpora that differ in length."""

import base64
import gzip
import json
from dataclasses import replace

import compared
import pandas as pd
import pytest
import reports
from reports import HOSTILE, decoded

from grammetry import compare
from grammetry.analyses.compare import figures, section
from grammetry.analyses.declaration import figure_layout
from grammetry.analyses.reporting import marked
from grammetry.analyses.role import section as role
from grammetry.analyses.style import Layout
from grammetry.report.methods import methods, references
from grammetry.report.page import report_page, summary_text
from grammetry.report.tables import Downloads


@pytest.fixture(scope="module")
def two(tmp_path_factory):
    """Verbs differ, and no outcome is primary."""
    return compared.STUDIES["two"](tmp_path_factory.mktemp("two"))


def with_tables(results, **tables):
    return replace(results, tables=results.tables | tables)


def said_with(results, **columns):
    table = results.tables["comparison"].assign(**columns)
    said = section.answer(with_tables(results, comparison=table))
    return [marked(each, "**", "**") for each in said]


def test_the_answer_quotes_the_finding_and_not_an_outcome_that_is_none(two):
    question, first, *rest = section.answer(two)
    assert question == "Does the geometry of words differ between “control” and “a - b”?"
    assert "the cID of verbs (averaged over layers) is higher in “a - b” than in “control”" in first
    assert "all words" not in first and "picked for being the strongest" in rest[-1]
    _, first, *rest = said_with(two, p_corrected=0.06)
    assert first.startswith("**In Planted, no difference is shown.**") and "no finding" in first
    assert "none of 75 tests" in rest[-1] and "7 appear that did not before" in rest[-1]


def test_a_primary_outcome_that_shows_nothing_still_comes_first(two):
    primary = two.tables["comparison"].eval("measure == 'cid' & group == 'all' & layer == 'mean'")
    _, first, *rest = said_with(two, primary=primary)
    assert "all words (the primary outcome, averaged over layers) is not shown to differ" in first
    assert rest[-1].startswith("**Exploratory: 7 of 74 other tests") and "verbs" in rest[-1]


@pytest.mark.parametrize(
    ("columns", "said"),
    [
        ({}, "does not account for all of it"),
        ({"p_corrected_at_same_ttr": 0.06}, "may account for it"),
        ({"estimate_at_same_ttr": -1}, "may account for it"),
        ({"p_at_same_ttr": float("nan")}, "could not be allowed for"),
    ],
)
def test_repetition_is_ruled_out_only_by_a_finding_of_the_same_sign(two, columns, said):
    assert f"**The repetition of words {said}.**" in said_with(two, **columns)[3]


def test_python_prints_the_report_s_sentences(two):
    people = compared.TWO.set_axis([f"secret{n}" for n in compared.TWO.index])
    facts = two.tables["excerpts"].set_index("id")[["ttr", "mattr", "word_length", "words"]]
    values = compared.excerpt_values(compared.TWO).drop(columns="document")
    values = values.join(facts.rename(columns={"words": "length"}), on="id")
    values.attrs |= {"model": "Planted", "words": compared.WORDS}
    found = compare(
        values, people, by="group", unit="speaker", reference="control", covariates=["age"]
    )
    said = [marked(each) for each in section.answer(two)]
    assert str(found).splitlines()[: len(said)] == said


def test_stars_in_the_name_of_a_group_stay_stars(tmp_path):
    results = compared.comparison(tmp_path, compared.groups({"**a": 0, "b**": 1.5}), by="group")
    question = "between “**a” and “b**”?"
    assert question in report_page(results) and question in " ".join(summary_text(results).split())


def test_an_interaction_is_named_and_left_out_of_the_figure(tmp_path):
    visits = {"first": 0, "second": 1.5}
    people = pd.concat(
        [compared.groups({"F": 0, "M": shift}).assign(visit=at) for at, shift in visits.items()],
        ignore_index=True,
    )
    results = compared.comparison(tmp_path, people, by="group", interaction="visit")
    said = " ".join(section.answer(results))
    assert "between group F and group M, and does that depend on visit?" in said
    assert "the change in group M minus group F for visit second against first" in said
    layout = Layout(**figure_layout(results.study))
    tables = (results.tables[name] for name in ("comparison", "comparison_curves"))
    figure = figures.comparison(*tables, layout)
    assert [axes.get_title() for axes in figure.axes[:4:2]] == ["Planted\nVerbs", "All words"]
    assert len(figure.axes[1].collections) == 1
    assert [text.get_text() for text in figure.legends[0].texts[:2]] == ["group F", "group M"]


def test_the_methods_say_what_was_done_to_excerpts_and_cite_it(two):
    paragraph = methods(two)
    assert "read whole" not in paragraph and "Within each excerpt and layer" in paragraph
    assert "null model" not in paragraph and "primary" not in paragraph
    authors = {work.partition(",")[0] for work in references(paragraph)}
    assert {"Bell", "Westfall", "Shrout", "Covington", "Nadeau"} <= authors


def test_the_tables_of_version_0_1_still_give_a_report(two):
    new = ["level", "interaction", "base", "primary", "like", "control"]
    tests = two.tables["comparison"].drop(columns=new).filter(regex="^(?!standardised|gap)")
    kept = ("comparison_curves", "comparison_notes", "accounting")
    tables = {name: two.tables[name] for name in kept} | {"comparison": tests}
    tables["excerpts"] = two.tables["excerpts"].drop(columns=["reason", "mattr", "word_length"])
    provenance = json.loads(json.dumps(two.provenance))
    del provenance["config"]["compare"]["numbers"]
    old = replace(two, tables=tables, provenance=provenance)
    assert [*section.answer(old)][1] == [*section.answer(two)][1].partition(" That is")[0]
    page = report_page(old)
    assert "An earlier release made this comparison" in page and "Holm" in page
    assert "Westfall" not in page and "Shrout" not in page


def test_groups_stay_text_and_documents_can_be_kept_out(tmp_path):
    people = compared.groups({"control": 0, HOSTILE[0]: 1}, lost=[("control", "too_short")])
    results = compared.comparison(tmp_path, people, by="group")
    shown, private = (report_page(results, text=text) for text in (True, None))
    assert HOSTILE[0] not in shown and "They are: secret24" in shown
    assert "are left out" in private and "secret" not in decoded(private)


def test_the_order_of_the_units_does_not_reach_the_page(two):
    points, values = two.tables["comparison_points"], two.tables["comparison_values"]
    last = points["point"].max()
    backwards = with_tables(
        two,
        comparison_points=points.assign(point=last - points["point"], unit=last - points["unit"]),
        comparison_values=values.assign(
            values=values["values"].str.split(";").str[::-1].str.join(";")
        ),
        excerpts=two.tables["excerpts"][::-1],
    )
    assert decoded(report_page(backwards)) == decoded(report_page(two))


def test_a_map_with_little_room_keeps_the_values_of_the_means_and_then_none(two):
    room, counts = 10**6, []
    while packed := section.maps(two, room=room):
        counts.append(len(json.loads(gzip.decompress(base64.b64decode(packed[0])))["values"]))
        room = len(packed[0]) - 1
    assert counts == [75, 10, 0]


def test_a_table_is_offered_whole_or_not_at_all(two):
    downloads = Downloads(two.tables, room=2000)
    assert not downloads.offer("tables/comparison.csv") and downloads.offer("tables/prediction.csv")
    page = report_page(reports.results(labels=["a", "b"]))
    assert 'data-file="part_1_of_table2.csv"' in page


def test_a_comparison_keeps_the_paper_s_claims_out_of_its_answer(two):
    claims = reports.results(compare=two.study.compare.model_dump())
    page = report_page(replace(claims, tables=two.tables | claims.tables), text=True)
    assert page.index('<section id="comparison">') < page.index("This study tests the claims")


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
