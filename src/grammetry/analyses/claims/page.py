"""The scorecard as a Markdown page."""

from collections import Counter
from typing import Any

import pandas as pd

from grammetry.analyses.claims.explain import VERDICT_RULE, outcome, plainer, scope, statistic
from grammetry.analyses.claims.scorecard import WORDING, Scorecard
from grammetry.analyses.controls.wording import CONTROLS
from grammetry.analyses.reporting import marked
from grammetry.typeset import markdown_table, markdown_text

_EVIDENCE = ("Statistic", "Needed", "Documents", "Note")
_COUNTS = {
    "holds": "Hold",
    "does not hold": "Do not hold",
    "inconclusive": "Inconclusive",
    "not run": "Not run",
}


def scorecard_page(card: Scorecard) -> str:
    """A summary, then each model's verdicts and controls. The tables may have been through CSV."""
    blocks = ["# Scorecard", marked(VERDICT_RULE, "**", "**"), _summary(card.claims)]
    for (model, corpus), rows in _sections(card.claims):
        trials = card.survival[(card.survival.model == model) & (card.survival.corpus == corpus)]
        blocks += [f"## {markdown_text(model)} on {markdown_text(corpus)}", *_section(rows, trials)]
    controls = [
        (control.when, name, control.doing)
        for name, control in CONTROLS.items()
        if name in set(card.survival.control)
    ]
    glossary = markdown_table(["Tested", "In the tables", "The claim must survive"], controls)
    return "\n\n".join([*blocks, "## The controls", glossary]) + "\n"


def _sections(claims: pd.DataFrame) -> list[tuple[Any, pd.DataFrame]]:
    """Each model's rows by corpus, with the models that were not run last."""
    models = list(dict.fromkeys(claims.model))
    groups = claims.groupby(["model", "corpus"], sort=False)
    return sorted(groups, key=lambda g: ((g[1].verdict == "not run").all(), models.index(g[0][0])))


def _summary(claims: pd.DataFrame) -> str:
    rows = []
    for (model, corpus), section in _sections(claims):
        counts = Counter(section.verdict)
        survivors = (section.survives == "survives").sum()
        rows.append([model, corpus, *(counts[verdict] for verdict in _COUNTS), survivors])
    return markdown_table(["Model", "Corpus", *_COUNTS.values(), "Hold and survive"], rows)


def _section(claims: pd.DataFrame, trials: pd.DataFrame) -> list[str]:
    verdicts, controls = [], []
    for row in claims.itertuples():
        own = list(trials[trials.claim == row.claim].itertuples()) if row.verdict == "holds" else []
        verdicts.append(
            [f"{WORDING[row.claim]} ({row.claim})", row.verdict, outcome(row, own), *_cells(row)]
        )
        controls += [
            [WORDING[row.claim], CONTROLS[trial.control].when, trial.outcome, *_cells(trial)]
            for trial in own
        ]
    blocks = [
        scope(claims.paper_model.all(), claims.paper_corpus.all()),
        markdown_table(["Claim", "Verdict", "Controls", *_EVIDENCE], verdicts),
    ]
    if controls:
        header = ["Claim", "Tested", "Outcome", *_EVIDENCE]
        blocks += ["Controls of the claims that hold.", markdown_table(header, controls)]
    return blocks


def _cells(row: Any) -> list[Any]:
    """The `_EVIDENCE` of a row of the claims or the survival table."""
    if pd.isna(row.statistic):
        return ["", "", "", plainer(row.note)]
    documents = "" if pd.isna(row.n_documents) else int(row.n_documents)
    return [
        f"{row.meaning}: {statistic(row)}",
        plainer(row.threshold),
        documents,
        plainer(row.note),
    ]
