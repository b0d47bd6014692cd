"""The sentences that open a report and end a run, on verdicts that are set by hand."""

from dataclasses import replace
from types import SimpleNamespace

import pandas as pd
import pytest
import reports

from grammetry.analyses.claims.explain import why
from grammetry.analyses.claims.findings import QUESTIONS, findings
from grammetry.analyses.claims.panel import verdicts
from grammetry.analyses.claims.scorecard import WORDING, sensitivity
from grammetry.analyses.reporting import marked
from grammetry.report.page import summary_text
from grammetry.report.tables import Downloads

SOONER = next(iter(QUESTIONS))
YES, DOUBT, FAILS = (("holds", each) for each in ("survives", "inconclusive", "does not survive"))
NO, UNCLEAR = ((each, "nothing to survive") for each in ("does not hold", "inconclusive"))


def answer(runs, failed=()):
    """`runs` has the two claims' verdicts for each "model corpus", and `failed` their controls."""
    keys = [run.split() for run in runs]
    models, corpora = (list(dict.fromkeys(names)) for names in zip(*keys, strict=True))
    results = reports.results(models=models, corpora=corpora)
    rows = [
        (claim, *key, *verdict, 12)
        for key, pair in zip(keys, runs.values(), strict=True)
        for claim, verdict in zip(QUESTIONS[SOONER], pair, strict=True)
    ]
    columns = ["claim", "model", "corpus", "verdict", "survives", "n_documents"]
    trials = pd.DataFrame(failed, columns=["model", "control"])
    trials = trials.assign(claim="expand-earlier", corpus="c", outcome="does not survive")
    tables = {"claims": pd.DataFrame(rows, columns=columns), "controls/survival": trials}
    _, *said = findings(replace(results, tables=results.tables | tables))
    return marked(" ".join(said), "**", "**").removeprefix(SOONER).strip()


@pytest.mark.parametrize(
    ("runs", "said"),
    [
        ({"a c": (YES, YES)}, "**Yes**, and it survives every control that was run."),
        ({"a c": (YES, ("holds", "not run"))}, "**Yes**, but no control was run."),
        ({"a c": (YES, DOUBT)}, "**Yes**, but a control leaves it in doubt."),
        ({"a c": (YES, UNCLEAR)}, "**Unclear**."),
        ({"a c": (NO, UNCLEAR), "b c": (YES, NO)}, "**No in both models**."),
        ({"a c": (NO, NO), "b c": (UNCLEAR, YES)}, "**Unclear in b**. **No in a**."),
        ({"a c": (NO, NO), "b c": (YES, ("not run", "not run"))}, "**No in a**."),
        ({"a c": (NO, NO), "a d": (UNCLEAR, YES)}, "**Unclear on d**. **No on c**."),
        (
            {"a c": (NO, NO), "a d": (UNCLEAR, YES), "b c": (NO, NO), "b d": (NO, NO)},
            "**Unclear in a (on d)**. **No in a (on c) and b**.",
        ),
        (
            {f"{model} c": (NO, NO) for model in "abde"} | {"f c": (UNCLEAR, YES)},
            "**Unclear in f**. **No in 4 of 5 models**.",
        ),
        ({"a c": [("not run", "not run")] * 2}, ""),
    ],
)
def test_a_question_is_answered_by_the_worst_of_its_claims(runs, said):
    assert answer(runs) == said


def test_a_cause_is_named_only_if_every_model_points_to_it():
    runs = {"a c": (FAILS, YES), "b c": (FAILS, YES)}
    failed = [("a", "untrained"), ("b", "without_outliers")]
    assert answer(runs, failed) == "**Yes in both models**, but it fails a control."
    assert answer(runs, [*failed, ("a", "without_outliers")]).endswith(
        "but that may come from a few words with huge vectors, among other things."
    )


def test_the_console_names_each_models_kind_and_lists_no_verdicts():
    said = " ".join(summary_text(reports.results("decoder", models=("a", "b"))).split())
    assert "in the decoders a and b" in said and f"{SOONER} Yes in both models" in said
    assert not [wording for wording in WORDING.values() if wording in said]


def test_a_verdicts_panel_gives_each_reading_that_changes_it():
    results = reports.results(variants={"angles": {"metric": "cosine"}})
    main = results.tables["claims"]
    changed = main.assign(verdict=main.verdict.mask(main.claim == "expand-earlier", "inconclusive"))
    table = sensitivity({"main": main, "angles": changed}, baseline="main")
    found = verdicts(replace(results, tables=results.tables | {"controls/sensitivity": table}))
    ((panel,), (other,)) = found["expand-earlier"], found["collapse-sooner"]
    assert panel.why.endswith("under the variant “angles”, the claim is inconclusive.")
    assert list(panel.evidence.cells.iloc[-1, :2]) == ["under the variant “angles”", "inconclusive"]
    assert "angles" not in other.why + other.evidence.cells.to_string()


@pytest.mark.parametrize(("pooled", "named"), [(2, True), (15, False)])
def test_repetition_explains_an_effect_only_if_both_designs_remove_it(pooled, named):
    row = next(reports.results().tables["claims"].assign(statistic=16).itertuples())
    trials = [
        SimpleNamespace(**row._asdict() | {"statistic": left, "low": left - 1, "high": left + 1})
        for left in (2, pooled)
    ]
    for trial, control in zip(trials, ("once_each", "pooled"), strict=True):
        trial.control, trial.outcome = control, "survives"
    assert ("Most of this effect is how often words repeat" in why(row, trials)) == named


def test_tables_and_their_parts_download_under_different_names():
    downloads = Downloads({}, room=0)
    sources = ["tables/correlations.csv", "tables/controls/correlations.csv"]
    names = [*map(downloads.name, sources), *map(downloads.name_of_part, sources * 2)]
    assert len(set(names)) == 6
