"""A comparison in the report: its question, its answer, and what it rests on."""

from collections.abc import Iterator, Mapping

import pandas as pd

from grammetry.analyses.compare import MEAN, WORDS, sentences
from grammetry.analyses.curves.section import methods as curve_methods
from grammetry.analyses.reporting import Results, counted, laid_out, listed, number
from grammetry.analyses.resampling import RESAMPLES
from grammetry.geometry.measures import measures_with
from grammetry.typeset import ShownTable


def answer(results: Results) -> Iterator[str]:
    """The question and then, for each corpus and real model, its answer and one fixed estimate."""
    yield sentences.question(results.tables["comparison"], results.tables["comparison_curves"])
    parts, entries = _parts(results), results.study.define.models
    for (corpus, model), (title, rows) in parts.items():
        controls = (
            sentences.control(rows, null, results.titles[name])
            for (where, name), (_, null) in parts.items()
            if where == corpus and entries[name].control and entries[name].like == model
        )
        if model in results.trained:
            said = [f"**In {title}, {sentences.verdict(rows)}**", *controls, sentences.sizes(rows)]
            yield " ".join(filter(None, said))


def _parts(results: Results) -> dict[tuple[str, str], tuple[str, pd.DataFrame]]:
    """The title and the rows of each corpus and model."""
    table = results.tables["comparison"]
    several = table["corpus"].nunique() > 1
    return {
        (str(corpus), str(model)): (results.titles[model] + f" on {corpus}" * several, rows)
        for (corpus, model), rows in table.groupby(["corpus", "model"], sort=False)
    }


def mean_tables(results: Results) -> Iterator[ShownTable]:
    """The means over layers, for each corpus, model and contrast."""
    header = ["Measure", "Words", "Estimate (95% interval)", "Corrected p"]
    header += ["At the same type-token ratio", "Its corrected p", "Units"]
    for (_, model), (title, part) in _parts(results).items():
        control = ", a null model that serves as a control" * (model not in results.trained)
        for contrast, rows in part[part["layer"] == MEAN].groupby("contrast", sort=False):
            found = {(row["measure"], row["group"]): row for _, row in rows.iterrows()}
            cells = [
                [
                    measure.title,
                    words,
                    *sentences.estimate_and_p(row, ""),
                    *sentences.estimate_and_p(row, "_at_same_ttr"),
                    row["n_units"],
                ]
                for name, measure in measures_with(results.study.measure_names).items()
                for group, words in WORDS.items()
                if (row := found.get((name, group))) is not None
            ]
            caption = (
                f"The mean over layers in {title}{control}: {sentences.in_words(contrast)}. "
                "The file also has each tag and each layer."
            )
            yield laid_out(rows, header, cells, caption)


def _length(results: Results) -> int:
    """The words in every excerpt."""
    rows = results.tables["excerpts"]
    return int((rows["words"] - rows["words_dropped"]).sum() // rows["excerpts"].sum())


def excerpt_table(results: Results) -> ShownTable:
    documents = results.tables["excerpts"].fillna({"level": "unknown"})
    cells = [
        [
            *(corpus, level, len(rows), number(rows["words"].median())),
            *(int((rows["excerpts"] == 0).sum()), number(rows["excerpts"].sum())),
            number(rows["words_dropped"].sum() / max(rows["words"].sum(), 1), ".0%"),
            number(rows["ttr"].mean(), ".3f"),
        ]
        for (corpus, level), rows in documents.groupby(["corpus", "level"])
    ]
    header = ["Corpus", "Group", "Documents", "Median words", "Too short", "Excerpts"]
    caption = (
        f"What the comparison rests on. Every excerpt has {_length(results):,} words. "
        "The type-token ratio is the share of them that are different words."
    )
    return laid_out(documents, [*header, "Words dropped", "Type-token ratio"], cells, caption)


def notes(results: Results) -> list[str]:
    several = results.tables["comparison"]["corpus"].nunique() > 1
    return [
        f"{corpus}: " * several + sentences.note(note, about)
        for corpus, note, about in results.tables["comparison_notes"].itertuples(index=False)
    ]


def methods(results: Results) -> Iterator[str]:
    settings, method = results.study.compare, results.study.method
    excerpts = results.tables["excerpts"]["excerpts"]
    yield (
        f"For the comparison we cut {counted(int((excerpts > 0).sum()), 'document')} of "
        f"{listed(settings.corpora)} into {counted(int(excerpts.sum()), 'consecutive excerpt')} of "
        f"{_length(results):,} words, punctuation {'included' if method.punctuation else 'aside'}. "
        "Each was read and measured alone, and a document's value is the mean over its excerpts."
    )
    if not results.study.curves.corpora:  # else their section names the estimators
        yield next(curve_methods(results)).replace("each document", "each excerpt")
    unit = settings.unit or "document"
    paired = results.tables["comparison"]["paired"].unique()
    where = listed("within" if each else "between" for each in paired)
    covariates = f", adjusted for {listed(settings.covariates)}" if settings.covariates else ""
    yield (
        f"We regressed each value on {settings.by}{covariates}, {where} units (one for each "
        f"{unit}), with errors clustered by unit (CR2) and Satterthwaite's degrees of freedom, and "
        "again with the excerpts' type-token ratio as a covariate."
    )
    yield correction(results, "units")


def correction(results: Results, units: str) -> str:
    """How the tables' p-values were corrected. Version 0.1, which lacked `numbers`, used Holm's."""
    if "numbers" not in results.provenance["config"].get("compare", {}):
        return "Each model's p-values were corrected by Holm's method."
    return (
        f"We corrected the p-values by Westfall and Young's step-down max-T method, with "
        f"{RESAMPLES:,} resamples of whole {units}, across all corpora, models, contrasts, "
        "measures, groups of words and layers."
    )


def without_text(tables: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """No document or unit is named. The groups are, since the answer is about them."""
    return {
        "excerpts": tables["excerpts"].drop(columns=["id", "unit"]),
        "comparison_notes": tables["comparison_notes"].assign(about=None),
    }
