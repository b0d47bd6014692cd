"""The paper's six tables with our values beside its own."""

from collections.abc import Mapping, Sequence

import pandas as pd

from grammetry.typeset import Table

_TASKS = {"binary": "Function against content words", "pos": "Part of speech"}
_FEATURES = {"id+ii": "ID + II", "ii": "II", "id": "ID", "shuffled": "Shuffled"}
_METRICS = {"accuracy": "Accuracy", "precision": "Precision", "recall": "Recall", "f1": "F1"}
_METRICS |= {"roc_auc": "ROC-AUC", "macro_f1": "Macro-F1"}
_CONTENTS = {
    1: (["binary", "pos"], "no", "Grammatical role from geometry, without PROPN"),
    3: (["binary"], "no", "Function against content words, without PROPN"),
    4: (["pos"], "no", "Part of speech, without PROPN"),
    5: (["binary"], "yes", "Function against content words, with PROPN as content"),
    6: (["pos"], "yes", "Part of speech, with PROPN"),
}


def classification_table(
    number: int,
    scores: pd.DataFrame,
    paper: pd.DataFrame,
    *,
    titles: Mapping[str, str],
    paper_keys: Mapping[str, str],
) -> Table:
    """Table 1, 3, 4, 5 or 6, from one corpus's rows of classification.csv.

    `titles` names every model of the study, in order, and `paper_keys` gives the paper's key for
    those that it has. `all` is compared only if the study has exactly the paper's models.
    Table 1 shows `all`, or else the study's one model.
    """
    tasks, propn, subject = _CONTENTS[number]
    theirs = set(paper.model) - {"all"}
    same = len(titles) == len(theirs) and {paper_keys.get(model) for model in titles} == theirs
    keys = {**paper_keys, "all": "all" if same else None}
    names = {**titles, "all": "All models"} if len(titles) > 1 else dict(titles)
    models = list(names)[-1:] if number == 1 else list(names)

    levels = {"task": tasks, "model": models, "features": _FEATURES, "metric": _METRICS}
    order = pd.MultiIndex.from_product(map(list, levels.values()), names=list(levels))
    ours = scores[(scores.split == "random") & (scores.propn == propn)]
    data = order.to_frame(index=False).merge(ours, validate="one_to_one")
    data = data[[*levels, "propn", "mean", "sd", "n_words", "repetitions"]]
    known = paper[paper.propn == propn].set_index(list(levels))
    at = [(row.task, keys.get(row.model), row.features, row.metric) for row in data.itertuples()]
    found = {f"paper_{name}": [known[name].get(key) for key in at] for name in ("mean", "sd")}
    data = data.join(pd.DataFrame(found, dtype=float))
    data["difference"] = data["mean"] - data.paper_mean

    lines = []
    for (task, model, features), rows in data.groupby(list(levels)[:3], sort=False):
        head = [_TASKS[task] if number == 1 else names[model], _FEATURES[features]]
        lines += _lines(head, rows.set_index("metric").reindex(list(_METRICS)))
    header = ["Task" if number == 1 else "Model", "Features", "Source", *_METRICS.values()]
    caption = f"{subject}{''.join(f' ({names[m]})' for m in models if number == 1)}."
    if len(data):
        caption += (
            f" Mean ± sd over repetitions; words drawn: {data.n_words.max():,}, "
            f"repetitions: {data.repetitions.max()} (the paper has 10,000 and 20)."
        )
    return Table(data, pd.DataFrame(lines, columns=header), caption)


def label_table(counts: pd.DataFrame, paper: pd.DataFrame | None, *, source: str) -> Table:
    """Table 2, from label and n_documents, with the paper's counts if its labels are ours.

    `source` says where the labels come from, such as "model-labelled".
    """
    data = counts[["label", "n_documents"]].astype({"label": str})
    if paper is not None:
        theirs = paper.set_index("label").n_documents
        absent = pd.DataFrame({"label": theirs.index.difference(data.label), "n_documents": 0})
        data = pd.concat([data, absent], ignore_index=True)
        data["paper"] = data.label.map(theirs).fillna(0).astype(int)
        data["difference"] = data.n_documents - data.paper
    numbers = data.drop(columns="label")
    rows = [*zip(data.label, numbers.to_numpy(), strict=True), ("Total", numbers.sum())]
    lines = [[label, *(f"{n:,.0f}".replace("-", "−") for n in row)] for label, row in rows]
    header = ["Label", "Documents", "Paper", "Difference"][: data.shape[1]]
    caption = f"Documents per label in the topic probe ({source})."
    return Table(data, pd.DataFrame(lines, columns=header), caption)


def _lines(head: Sequence[str], rows: pd.DataFrame) -> list[list[str]]:
    """Our line, then the paper's and the difference if it has this model."""
    lines = [[*head, "this study", *map(_spread, rows["mean"], rows.sd)]]
    if rows.paper_mean.notna().any():
        signed = ("" if pd.isna(d) else f"{d:+z.3f}".replace("-", "−") for d in rows.difference)
        lines.append(["", "", "paper", *map(_spread, rows.paper_mean, rows.paper_sd)])
        lines.append(["", "", "difference", *signed])
    return lines


def _spread(mean: float, sd: float) -> str:
    return " ± ".join(f"{value:.3f}" for value in (mean, sd) if pd.notna(value))
