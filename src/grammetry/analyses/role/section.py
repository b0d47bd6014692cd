"""The classifiers in the report."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from grammetry.analyses.reporting import Results, counted, interval, laid_out, paper_table
from grammetry.analyses.role import table_models
from grammetry.analyses.role.tables import TASKS, classification_tables
from grammetry.corpus.excerpts import unequal_lengths
from grammetry.typeset import ShownTable

_SPLITS = {
    "random": "random words",
    "document": "unseen documents",
    "word_type": "unseen word types",
}
_FEATURES = {
    "id+ii": "Geometry",
    "majority": "The commonest class",
    "count": "The word's count alone",
    "surface": "Count, pieces and position",
    "surface+id+ii": "Those and geometry",
    "gain": "Gain from geometry",
    "ii_other_form": "Ranks of the neighbour of another form",
    "count+ii_other_form": "Those ranks and the count",
    "gain_over_count": "Their gain over the count",
}
_DRAWN = {
    "id+ii": "Geometry",
    "shuffled": "Shuffled features",
    **{name: _FEATURES[name] for name in ("majority", "surface", "surface+id+ii")},
}


def absent(results: Results) -> dict[str, str]:
    if results.study.classifiers.corpora:
        return {}
    return {
        "classifiers": "The study has no corpus for the classifiers, so Tables 1 and 3 to 6 are "
        "absent."
    }


def methods(results: Results) -> Iterator[str]:
    settings = results.study.classifiers
    if settings.corpora:
        drawn = results.tables["classification"]["n_words"]
        sizes = " to ".join(f"{n:,}" for n in sorted({drawn.min(), drawn.max()}))
        asked = f" ({settings.words:,} were asked for)" if drawn.min() < settings.words else ""
        yield (
            f"From {results.sample('classifiers')} we made "
            f"{counted(settings.repetitions, 'draw')} of {sizes} words{asked}, and predicted a "
            "word's grammatical role from its local ID (Levina and Bickel 2004) and ranks at every "
            "layer by logistic regression, with a fifth of each draw held out."
        )


def length_warning(results: Results) -> str:
    rows = results.tables["accounting"].query("selection == 'classifiers' and unit == 'word'")
    words = rows.groupby(["corpus", "model"])["count"].sum().groupby("corpus").max()
    return unequal_lengths({c: n / results.documents("classifiers", c) for c, n in words.items()})


def numbered_table(results: Results, number: int) -> dict[str, ShownTable]:
    """Table 1, 3, 4, 5 or 6, for each corpus."""
    scores, paper = results.tables["classification"], paper_table("classification")
    return classification_tables(number, scores, paper, **table_models(results.study))


def agreement_table(results: Results) -> ShownTable:
    table, study = results.tables["against_paper"], results.study
    repeats = {"kept": "any other word", "other_form": "a word of another form"}
    rows = []
    for _, cells in table.groupby(["corpus", "model", "variant", "repeats"], sort=False):
        first, apart = cells.iloc[0], cells["difference"].abs()
        method = study.variants.get(first["variant"], study.method)
        rows.append(
            [
                *(results.titles[first["model"]], first["corpus"], first["variant"]),
                *(method.cii_metric, repeats[first["repeats"]]),
                f"{(apart <= 0.03).sum()} of {len(cells)}",
                f"{apart[cells['features'] == 'ii'].max():.3f}",
            ]
        )
    header = ["Model", "Corpus", "Variant", "Distance in II", "Neighbour", "Within 0.03"]
    caption = "How many cells of Tables 3 to 6 are near the paper's, under each reading of II."
    return laid_out(table, [*header, "Largest difference in II"], rows, caption)


def score_charts(results: Results, corpus: str, model: str, task: str) -> list[dict[str, Any]]:
    """What verdicts.js draws of a classifier: a chart for each set of words that tested it."""
    scores = results.tables["classification"].query(
        "corpus == @corpus and model == @model and task == @task and propn == 'no' "
        "and metric == 'accuracy'"
    )
    columns = ["corpus", "model", "task", "split", "features", "mean", "low", "high"]
    drawn = pd.DataFrame(_DRAWN.items(), columns=["features", "predicted_from"])
    drawn = drawn.merge(scores[columns].dropna(subset="mean"))
    return [
        {
            "name": f"accuracy_{task}_{model}_{corpus}_{split}",
            "title": f"Tested on {tested}",
            "subtitle": f"{TASKS[task]}: {results.titles[model]} on {corpus}, without PROPN.",
            "rows": rows.astype(object).where(rows.notna(), None).to_dict("records"),
        }
        for split, tested in _SPLITS.items()
        if len(rows := drawn[drawn["split"] == split])
    ]


def baseline_tables(results: Results, corpus: str) -> Iterator[ShownTable]:
    """One for each task. A score is comparable only with those of the same test words."""
    scores = results.tables["classification"].query(
        "corpus == @corpus and propn == 'no' and metric == 'accuracy'"
    )
    names = results.trained | {"all": "All models"}
    for task, title in TASKS.items():
        own = scores[(scores["task"] == task) & scores["features"].isin(_FEATURES)]
        cells = {
            (row.split, row.features, row.model): interval(row.mean, row.low, row.high, ".3f")
            for row in own.itertuples()
        }
        models = list(own["model"].unique())
        rows = [
            [tested, name, *(cells.get((split, features, model), "") for model in models)]
            for split, tested in _SPLITS.items()
            for features, name in _FEATURES.items()
            if (split, features, models[0]) in cells
        ]
        caption = (
            f"{title}, beside baselines that know no geometry. Accuracy without PROPN, with its "
            "95% interval from resampling documents. The paper tests on random words; compare "
            f"only rows that were tested on the same. Corpus: {corpus}."
        )
        yield laid_out(
            own, ["Tested on", "Predicted from", *(names[m] for m in models)], rows, caption
        )
