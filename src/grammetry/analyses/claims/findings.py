"""What a study found, in the few sentences that open its report and end its run."""

from collections.abc import Iterator

import pandas as pd

from grammetry.analyses.claims.curves import MIN_DOCUMENTS
from grammetry.analyses.claims.scorecard import KEY
from grammetry.analyses.controls.wording import CONTROLS
from grammetry.analyses.reporting import Results, counted, listed, strong

QUESTIONS = {
    "Does the dimension (cID) of function words rise and fall sooner than that of content words?": (
        "expand-earlier",
        "collapse-sooner",
    ),
    "Does the dimension change along with a word's nearest neighbours (cII)?": ("coupling",),
    "Do words lose their first neighbours at once in an encoder, and gradually in a decoder?": (
        "saturation",
    ),
    "Does geometry alone tell function words from content words?": ("role-binary",),
}
"""The four findings of the paper's abstract, and the claims that must all hold for each."""

_ANSWERS = {
    "survives": ("Yes", ", and it survives every control that was run"),
    "not run": ("Yes", ", but no control was run"),
    "not testable": ("Yes", ", but a control could not be applied"),
    "inconclusive": ("Yes", ", but a control leaves it in doubt"),
    "does not survive": ("Yes", ", but it fails a control"),
    "unclear": ("Unclear", ""),
    "no": ("No", ""),
}
"""From the best to the worst. Those of a claim that holds are the outcomes of its controls."""
_MOST_NAMED = 3


def findings(results: Results) -> Iterator[str]:
    """A paragraph on the study, and one for each question that it tested."""
    yield (
        "This study tests the claims of “The Changing Geometry of Grammar” (Vallisa, Ravenda et "
        f"al.) in {_models(results)}, on {results.sample('curves')}."
    )
    claims = results.tables["claims"]
    claims = claims[claims["model"].isin(results.trained) & (claims["verdict"] != "not run")]
    for question, names in QUESTIONS.items():
        rows = claims[claims["claim"].isin(names)]
        complete = rows.groupby(["model", "corpus"])["claim"].transform("size") == len(names)
        if complete.any():
            yield " ".join([question, *_answers(rows[complete], results)])
    if (claims["n_documents"] < MIN_DOCUMENTS).any():
        yield f"An answer from fewer than {MIN_DOCUMENTS} documents is always unclear."


def _models(results: Results) -> str:
    """As in "the encoder A and the decoders B and C"."""
    return listed(
        counted(len(titles), family)
        if len(titles) > _MOST_NAMED
        else f"the {family}{'s' * (len(titles) > 1)} {listed(titles)}"
        for family, titles in results.families.items()
    )


def _answers(rows: pd.DataFrame, results: Results) -> Iterator[str]:
    """A sentence for each answer that some model gives. It gives the worst among its claims."""
    kinds = rows["verdict"].map({"inconclusive": "unclear", "does not hold": "no"})
    ranks = kinds.where(rows["verdict"] != "holds", rows["survives"]).map(list(_ANSWERS).index)
    runs = ranks.groupby([rows["model"], rows["corpus"]], sort=False).max().reset_index(name="rank")
    for rank, (kind, (word, remark)) in enumerate(_ANSWERS.items()):
        if len(own := runs[runs["rank"] == rank]):
            if kind == "does not survive":
                remark = _failure(rows.merge(own), results) or remark
            yield f"{strong(word + _where(own, runs, results))}{remark}."


def _failure(rows: pd.DataFrame, results: Results) -> str:
    """The first cause that the controls suspect in all these models, if there is one."""
    failed = results.tables["controls/survival"].query("outcome == 'does not survive'")
    failed = failed.merge(rows[KEY])
    failed["cause"] = [CONTROLS[control].cause for control in failed["control"]]
    runs = failed.drop_duplicates(["model", "corpus", "cause"]).groupby("cause", sort=False).size()
    shared = runs.index[runs == len(rows.drop_duplicates(["model", "corpus"]))]
    if shared.empty:
        return ""
    return f", but that may come from {shared[0]}{', among other things' * (len(runs) > 1)}"


def _where(own: pd.DataFrame, runs: pd.DataFrame, results: Results) -> str:
    """Which of the runs, each of a model on a corpus, these are."""
    n_models = runs["model"].nunique()
    if len(own) == len(runs) and n_models == len(results.trained):
        return {1: "", 2: " in both models"}.get(n_models, f" in all {n_models} models")
    if len(results.trained) == 1:
        return f" on {listed(own['corpus'])}"
    if own["model"].nunique() > _MOST_NAMED:
        unit = "models" if n_models == len(runs) else "pairs of a model and a corpus"
        return f" in {len(own)} of {len(runs)} {unit}"
    names = []
    for model, corpora in own.groupby("model", sort=False)["corpus"]:
        some = f" (on {listed(corpora)})" * (len(corpora) < list(runs["model"]).count(model))
        names.append(results.titles[str(model)] + some)
    return f" in {listed(names)}"
