import base64
import gzip
import html
import json
import re
from dataclasses import replace

import pandas as pd
import pytest
import reports
from reports import HOSTILE

from grammetry.analyses.claims import section as scorecard
from grammetry.analyses.claims.scorecard import WORDING, sensitivity
from grammetry.analyses.curves.section import packed_curves
from grammetry.report.jobs import choose_document
from grammetry.report.methods import methods
from grammetry.report.page import report_page


def with_tables(results, **tables):
    return replace(results, tables={**results.tables, **tables})


def test_the_scorecard_is_put_in_words():
    results = reports.results()
    claims = results.tables["claims"].head(4)
    claims = claims.assign(
        verdict=["holds", "holds", "does not hold", "inconclusive"],
        survives=["survives", "does not survive", "nothing to survive", "nothing to survive"],
    )
    (summary,) = scorecard.summaries(with_tables(results, claims=claims))
    assert summary.sentences == [
        "Of 4 claims, 2 hold, 1 does not hold and 1 is inconclusive. "
        "Of those that hold, 1 survives every control that was run."
    ]
    assert summary.scopes[0].startswith("Not the paper's model")


def test_the_scorecard_names_the_controls_that_a_claim_fails():
    results = reports.results()
    claims = results.tables["claims"].head(1).assign(verdict="holds", survives="does not survive")
    trials = results.tables["controls/survival"].query("control != 'without_outliers'").head(3)
    trials = trials.assign(outcome=["does not survive", "survives", "does not survive"])
    page = report_page(
        with_tables(results, claims=claims, **{"controls/survival": trials}), text=True
    )
    assert (
        "but fails with each word taken only once and against a model with random weights<"
    ) in page


def test_verdicts_on_several_corpora_are_counted_apart():
    (summary,) = scorecard.summaries(reports.results(corpora=("a", "b")))
    assert [sentence[:5] for sentence in summary.sentences] == ["On a,", "On b,"]
    assert "No control was run." in summary.sentences[0]


def test_the_curves_open_with_the_tags():
    results = reports.results(groups={"form": ["word"]})
    curves = results.tables["curves"].sort_values("grouping")
    packed = packed_curves(with_tables(results, curves=curves), room=100_000)
    first = json.loads(gzip.decompress(base64.b64decode(packed)))["panels"][0]
    assert (first["grouping"], first["measure"]) == ("upos", "cid")


def test_labels_and_titles_are_text():
    define = {"models": {"m": {"id": "x", "title": HOSTILE[0]}}, "corpora": {"c": {"path": "p"}}}
    page = report_page(reports.results(labels=HOSTILE, define=define), text=True)
    cells = {html.unescape(cell) for cell in re.findall(r"<td[^>]*>([^<]*)</td>", page)}
    assert set(HOSTILE) <= cells
    assert page.count("</script>") == page.count("<script") == page.count("<script type=")
    assert "<img" not in page
    assert "<strong>holds</strong>" in page


def test_a_study_with_few_parts_says_which_are_absent(tmp_path):
    results = replace(reports.results("decoder"), treeless=["c"])
    page = report_page(results, text=True)
    for words in ("no encoder", "no topic corpus", "no corpus for the classifiers", "no variants"):
        assert f"The study has {words}" in page
    assert "no syntactic trees in c" in page
    assert "The controls were switched off" in page

    figures = reports.figures(tmp_path, "figure2")
    for family, probed in (("encoder", True), ("decoder", False)):
        results = replace(reports.results(family, labels=["a", "b"]), figures=figures)
        page = report_page(results, text=True)
        assert ("Figure 2. How well" in page, "no encoder" in page) == (probed, not probed)
        assert "no topic corpus" not in page
        assert "no syntactic trees" not in page


def test_the_methods_state_what_the_run_did():
    plain = reports.results()
    assert "read whole" in methods(plain)
    assert not re.search("window|packed|draw|labelled", methods(plain))

    results = reports.results(
        labels=["a", "b"],
        classifiers={"corpora": ["c"], "words": 900, "repetitions": 7},
        method={"pooling": "last", "metric": "cosine"},
    )
    more = [
        ("c", "curves", "m", "document_note", "read_in_windows", 5),
        ("c", "classifiers", "all", "document", "kept", 30),
    ]
    accounting = results.tables["accounting"]
    results = with_tables(
        results,
        accounting=pd.concat([accounting, pd.DataFrame(more, columns=accounting.columns)]),
        counts=results.tables["counts"].assign(value=4),
        classification=pd.DataFrame({"n_words": [640, 800]}),
    )
    for words in (
        "overlapping windows: 5 documents of c",
        "4 documents had been packed",
        "From 30 documents of c",
        "7 draws of 640 to 800 words (900 were asked for)",
        "model-labelled",
        "its last piece",
        "cosine distance",
    ):
        assert words in methods(results)


def test_the_verdicts_that_a_variant_changes_are_shown():
    results = reports.results(variants={"angles": {"metric": "cosine"}})
    main = results.tables["claims"]
    changed = main.assign(verdict=main.verdict.mask(main.claim == "expand-earlier", "inconclusive"))
    table = sensitivity({"main": main, "angles": changed}, baseline="main")
    results = with_tables(results, **{"controls/sensitivity": table})
    (row,) = scorecard.change_table(results).cells.to_numpy().tolist()
    assert row[:6] == ["angles", WORDING["expand-earlier"], "m", "c", "holds", "inconclusive"]
    assert "metric: cosine" in report_page(results, text=True)


@pytest.mark.parametrize(
    ("lengths", "chosen"), [([20, 9000, 1200, 300], 2), ([20, 60], 1), ([9000, 3000], 1)]
)
def test_the_sample_document_is_the_first_of_a_convenient_length(lengths, chosen):
    assert choose_document(dict(enumerate(lengths))) == chosen


@pytest.mark.long
def test_a_large_study_stays_under_10_mb(tmp_path):
    models, corpora = ("m", "n", "o", "p"), ("a", "b", "c", "d")
    groups = {"form": [f"word{n}" for n in range(500)]}
    results = replace(
        reports.results(models=models, corpora=corpora, groups=groups),
        examples=[reports.example(c, m, n=1800, depth=28) for c in corpora for m in models],
        figures=reports.figures(tmp_path, "figure1", "figure4", size=(3000, 1800)),
    )
    page = report_page(results, text=True)
    assert len(page.encode()) < 10_000_000
    assert page.count("<img") == 2
    assert all(f'id="example-a/{model}"' in page for model in models)
