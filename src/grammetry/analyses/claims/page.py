"""The scorecard as a Markdown page."""

from collections import Counter
from typing import Any

import pandas as pd

from grammetry.analyses.claims.rule import Estimate
from grammetry.analyses.claims.scorecard import WORDING, Scorecard
from grammetry.analyses.claims.survival import CONTROLS
from grammetry.typeset import markdown_table, markdown_text

VERDICT_RULE = """\
Each claim of the paper has a statistic, with a 95% interval from resampling documents. The claim
**holds** if the whole interval meets its threshold, **does not hold** if none of it does, and is
otherwise **inconclusive**. A claim that holds then faces the controls that bear on it, and its
overall outcome is the worst among those that were run."""

EVIDENCE = ("Statistic (95% interval)", "Needed", "Documents", "Note")

_COUNTS = {
    "holds": "Hold",
    "does not hold": "Do not hold",
    "inconclusive": "Inconclusive",
    "not run": "Not run",
}


def in_words(outcome: str) -> str:
    """An outcome of the tables, as a page words it."""
    return (
        "not tested: the claim is not established" if outcome == "nothing to survive" else outcome
    )


def scope(paper_model: bool, paper_corpus: bool) -> str:
    """What a verdict can say of the paper."""
    if not paper_model:
        return "Not the paper's model: it extends the paper, and neither replicates nor refutes it."
    if not paper_corpus:
        return "The paper's model on another corpus: it tests whether the claims carry over."
    return "The paper's model on the paper's corpus: it tests whether the claims replicate."


def scorecard_page(card: Scorecard) -> str:
    """A summary, then each model's verdicts and controls. The tables may have been through CSV."""
    blocks = ["# Scorecard", VERDICT_RULE, _summary(card.claims)]
    for (model, corpus), rows in _sections(card.claims):
        trials = card.survival[(card.survival.model == model) & (card.survival.corpus == corpus)]
        blocks += [f"## {markdown_text(model)} on {markdown_text(corpus)}", *_section(rows, trials)]
    glossary = markdown_table(["Control", "The claim must survive"], CONTROLS.items())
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
    verdicts = [
        [
            f"{WORDING[row.claim]} ({row.claim})",
            row.verdict,
            in_words(row.survives),
            *evidence_cells(row),
        ]
        for row in claims.itertuples()
    ]
    blocks = [
        scope(claims.paper_model.all(), claims.paper_corpus.all()),
        markdown_table(["Claim", "Verdict", "Controls", *EVIDENCE], verdicts),
    ]
    held = trials[trials.claim.isin(claims.claim[claims.verdict == "holds"])]
    if len(held):
        rows = [
            [row.claim, row.control, row.outcome, *evidence_cells(row)] for row in held.itertuples()
        ]
        blocks += [
            "Controls of the claims that hold. For `permuted_tags` the interval is the range "
            "that shuffled tags give.",
            markdown_table(["Claim", "Control", "Outcome", *EVIDENCE], rows),
        ]
    return blocks


def evidence_cells(row: Any) -> list[Any]:
    """The `EVIDENCE` of a row of the claims or the survival table."""
    if pd.isna(row.statistic):
        return ["", "", "", row.note]
    statistic = f"{row.meaning}: {Estimate(row.statistic, row.low, row.high)}"
    documents = "" if pd.isna(row.n_documents) else int(row.n_documents)
    return [statistic, row.threshold, documents, row.note]
