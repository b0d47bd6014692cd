"""The classifiers in the report."""

from collections.abc import Iterator

from grammetry.analyses.reporting import Results, counted, interval, laid_out, paper_table
from grammetry.analyses.role import table_models
from grammetry.analyses.role.tables import classification_tables
from grammetry.typeset import Table

_TASKS = {"binary": "Function against content", "pos": "Part of speech"}
_BASELINES = {
    ("id+ii", "random"): "Geometry, as in the paper",
    ("id+ii", "document"): "Geometry, on unseen documents",
    ("id+ii", "word_type"): "Geometry, on unseen word types",
    ("majority", "random"): "The commonest class",
    ("count", "random"): "The word's count alone",
    ("surface", "random"): "Count, pieces and position",
    ("surface+id+ii", "random"): "Those and geometry",
    ("gain", "random"): "Gain from geometry",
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
            "word's grammatical role from its local ID and ranks at every layer by logistic "
            "regression, with a fifth of each draw held out."
        )


def numbered_table(results: Results, number: int) -> dict[str, Table]:
    """Table 1, 3, 4, 5 or 6, for each corpus."""
    scores, paper = results.tables["classification"], paper_table("classification")
    return classification_tables(number, scores, paper, **table_models(results.study))


def baseline_table(results: Results, corpus: str) -> Table:
    scores = results.tables["classification"].query(
        "corpus == @corpus and propn == 'no' and metric == 'accuracy'"
    )
    cells = {
        (row.task, row.features, row.split, row.model): interval(row.mean, row.low, row.high, ".3f")
        for row in scores.itertuples()
    }
    names = results.trained | {"all": "All models"}
    models = list(scores["model"].unique())
    rows = [
        [title, name, *(cells.get((task, *key, model), "") for model in models)]
        for task, title in _TASKS.items()
        for key, name in _BASELINES.items()
    ]
    caption = (
        "The classifiers beside baselines that know no geometry. Accuracy without PROPN, with its "
        f"95% interval from resampling documents. Corpus: {corpus}."
    )
    return laid_out(
        scores, ["Task", "Predicted from", *(names[model] for model in models)], rows, caption
    )
