"""Tables 1 and 3-6, with the paper's values beside ours."""

from collections.abc import Mapping, Sequence

import pandas as pd

from grammetry.tables import concat
from grammetry.typeset import ShownTable

TASKS = {"binary": "Function against content words", "pos": "Part of speech"}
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
"""Each table's tasks, whether it has proper nouns, and its title."""


def classification_tables(
    number: int,
    scores: pd.DataFrame,
    paper: pd.DataFrame,
    *,
    titles: Mapping[str, str],
    paper_names: Mapping[str, str],
) -> dict[str, ShownTable]:
    """Table 1, 3, 4, 5 or 6 for each corpus in `scores`, which is classification.csv.

    `titles` names every model of the study, in order, and `paper_names` gives the paper's name for
    those that it has. `all` is compared only if the study has exactly the paper's models.
    Table 1 shows `all`, or else the study's one model.
    """
    theirs = set(paper.model) - {"all"}
    if len(titles) == len(theirs) and {paper_names.get(model) for model in titles} == theirs:
        paper_names = {**paper_names, "all": "all"}
    if len(titles) > 1:
        titles = {"all": "All models"} if number == 1 else {**titles, "all": "All models"}
    tables = {}
    for corpus, rows in scores.groupby("corpus", sort=False):
        data = _beside_paper(number, rows, paper, list(titles), paper_names)
        tables[str(corpus)] = _laid_out(number, data, titles).of_corpus(corpus)
    return tables


def against_paper(
    scores: Mapping[str, pd.DataFrame], paper: pd.DataFrame, paper_names: Mapping[str, str]
) -> pd.DataFrame:
    """Every cell of Tables 3-6 beside the paper's, for each variant and each way with repeats."""
    ours = concat(rows.assign(variant=variant) for variant, rows in scores.items())
    ours = ours[ours.split == "random"].assign(paper_model=lambda t: t.model.map(dict(paper_names)))
    other = ours[(ours.features == "id") | ours.features.str.endswith("_other_form")]
    other = other.assign(features=other.features.str.removesuffix("_other_form"))
    both = concat([ours.assign(repeats="kept"), other.assign(repeats="other_form")])
    cell = ["task", "propn", "features", "metric"]
    theirs = paper.rename(columns={"model": "paper_model", "mean": "paper_mean"})
    table = both.astype({"paper_model": str}).merge(theirs[["paper_model", *cell, "paper_mean"]])
    table["table"] = 3 + (table.task == "pos") + 2 * (table.propn == "yes")
    table["difference"] = table["mean"] - table.paper_mean
    reading = ["corpus", "model", "variant", "repeats", "table"]
    return table[[*reading, *cell, "mean", "paper_mean", "difference"]]


def _beside_paper(
    number: int,
    scores: pd.DataFrame,
    paper: pd.DataFrame,
    models: Sequence[str],
    paper_names: Mapping[str, str],
) -> pd.DataFrame:
    """The table's rows of `scores`, in its order, with the paper's values and the difference."""
    tasks, propn, _ = _CONTENTS[number]
    levels = {"task": tasks, "model": models, "features": _FEATURES, "metric": _METRICS}
    order = pd.MultiIndex.from_product(map(list, levels.values()), names=list(levels))
    ours = scores[(scores.split == "random") & (scores.propn == propn)]
    data = order.to_frame(index=False).merge(ours, validate="one_to_one")
    data = data[[*levels, "propn", "mean", "sd", "n_words", "repetitions"]]
    theirs = paper[paper.propn == propn].set_index(list(levels))
    at = [(r.task, paper_names.get(r.model), r.features, r.metric) for r in data.itertuples()]
    found = {f"paper_{name}": [theirs[name].get(key) for key in at] for name in ("mean", "sd")}
    data = data.join(pd.DataFrame(found, dtype=float))
    return data.assign(difference=data["mean"] - data.paper_mean)


def _laid_out(number: int, data: pd.DataFrame, titles: Mapping[str, str]) -> ShownTable:
    """For each model and feature set: our line, then the paper's and the difference, if known."""
    lines = []
    for (task, model, features), part in data.groupby(["task", "model", "features"], sort=False):
        rows = part.set_index("metric").reindex(list(_METRICS))
        head = [TASKS[str(task)] if number == 1 else titles[str(model)], _FEATURES[str(features)]]
        lines.append([*head, "this study", *map(_spread, rows["mean"], rows.sd)])
        if rows.paper_mean.notna().any():
            signed = ("" if pd.isna(d) else f"{d:+z.3f}".replace("-", "−") for d in rows.difference)
            lines.append(["", "", "paper", *map(_spread, rows.paper_mean, rows.paper_sd)])
            lines.append(["", "", "difference", *signed])
    header = ["Task" if number == 1 else "Model", "Features", "Source", *_METRICS.values()]
    caption = _CONTENTS[number][2] + (f" ({', '.join(titles.values())})." if number == 1 else ".")
    if len(data):
        caption += (
            f" Mean ± sd over repetitions; words drawn: {data.n_words.max():,}, "
            f"repetitions: {data.repetitions.max()} (the paper has 10,000 and 20)."
        )
    return ShownTable(data, pd.DataFrame(lines, columns=header), caption)


def _spread(mean: float, sd: float) -> str:
    return " ± ".join(f"{value:.3f}" for value in (mean, sd) if pd.notna(value))
