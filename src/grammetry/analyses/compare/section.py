"""A comparison in the report: its question, its answer in a sentence, and what it rests on."""

from collections.abc import Iterator, Mapping
from math import floor, log10

import pandas as pd

from grammetry.analyses.compare import MEAN, WORDS
from grammetry.analyses.curves.section import methods as curve_methods
from grammetry.analyses.reporting import Results, counted, interval, laid_out, listed, number
from grammetry.geometry.measures import measures_with
from grammetry.typeset import ShownTable


def _is_slope(results: Results) -> bool:
    return set(results.tables["comparison"]["contrast"]) == {f"slope on {results.study.compare.by}"}


def answer(results: Results) -> Iterator[str]:
    """The question and then, for each corpus and model, its answer and one fixed estimate."""
    yield _question(results)
    for title, rows in _parts(results):
        fixed = rows.query("measure == 'cid' and group == 'all' and layer == @MEAN and p.notna()")
        sizes = [
            f"{_in_words(row['contrast'])} is {_cells(row, '')[0]}, or "
            f"{_cells(row, '_at_same_ttr')[0] or 'unknown'} with repetition allowed for"
            for _, row in fixed.iterrows()
        ]
        size = f" For the cID of all words, averaged over layers, {'; '.join(sizes)}."
        size += " The intervals are 95%, and not corrected."
        verdict = _verdict(rows, "slope" if _is_slope(results) else "difference")
        yield f"**In {title}, {verdict}**{size if sizes else ''}"


def _question(results: Results) -> str:
    if _is_slope(results):
        return f"Does the geometry of words change with {results.study.compare.by}?"
    levels = results.tables["comparison_curves"]["level"].unique()
    return f"Does the geometry of words differ between {listed(levels)}?"


def _parts(results: Results) -> Iterator[tuple[str, pd.DataFrame]]:
    """The title and the rows of each corpus and model."""
    table = results.tables["comparison"]
    for (corpus, model), rows in table.groupby(["corpus", "model"], sort=False):
        yield results.titles[model] + f" on {corpus}" * (table["corpus"].nunique() > 1), rows


def _verdict(rows: pd.DataFrame, effect: str) -> str:
    """The answer in a sentence. It counts all tests, rather than quote the strongest."""
    tested, found = counted(int(rows["p"].count()), "test"), rows[rows["p_corrected"] < 0.05]
    if rows["p"].isna().all():
        return "nothing could be tested: too few units have a value."
    if found.empty:
        return (
            f"no {effect} is shown: none of {tested} has a corrected p under 0.05. That does not "
            "rule one out."
        )
    same_sign = found["estimate"] * found["estimate_at_same_ttr"] > 0
    remain = int((same_sign & (found["p_corrected_at_same_ttr"] < 0.05)).sum())
    return (
        f"yes: a {effect} shows in {len(found):,} of {tested} (corrected p under 0.05), and in "
        f"{remain or 'none'} of these once the repetition of words is allowed for."
    )


def _in_words(contrast: object) -> str:
    return str(contrast).replace(" - ", " minus ")


def mean_tables(results: Results) -> Iterator[ShownTable]:
    """The means over layers, for each corpus, model and contrast."""
    header = ["Measure", "Words", "Estimate (95% interval)", "Corrected p"]
    header += ["At the same type-token ratio", "Its corrected p", "Units"]
    for title, part in _parts(results):
        for contrast, rows in part[part["layer"] == MEAN].groupby("contrast", sort=False):
            found = {(row["measure"], row["group"]): row for _, row in rows.iterrows()}
            cells = [
                [
                    measure.title,
                    words,
                    *_cells(row, ""),
                    *_cells(row, "_at_same_ttr"),
                    row["n_units"],
                ]
                for name, measure in measures_with(results.study.measure_names).items()
                for group, words in WORDS.items()
                if (row := found.get((name, group))) is not None
            ]
            caption = (
                f"The mean over layers in {title}: {_in_words(contrast)}. "
                "The file also has each tag and each layer."
            )
            yield laid_out(rows, header, cells, caption)


def _cells(row: pd.Series, ending: str) -> tuple[str, str]:
    middle, low, high, p = (
        row[name + ending] for name in ("estimate", "low", "high", "p_corrected")
    )
    # Enough decimals to show the interval's width to two significant digits.
    digits = max(1 - floor(log10(high - low)), 0) if high > low else 3
    return interval(middle, low, high, f".{digits}f"), number(p, ".2g")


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
        f"{corpus}: " * several + note + (f" They are: {about}" if isinstance(about, str) else "")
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
    yield (
        "Each model's p-values were corrected by Holm's method across measures, groups of words "
        "and layers, with half of the 5% error rate given to the means over layers."
    )


def without_text(tables: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """No document or unit is named. The groups are, since the answer is about them."""
    return {
        "excerpts": tables["excerpts"].drop(columns=["id", "unit"]),
        "comparison_notes": tables["comparison_notes"].assign(about=None),
    }
