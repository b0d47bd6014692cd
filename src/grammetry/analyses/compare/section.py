"""A comparison in the report: its question, its answer, and what it rests on."""

from collections.abc import Iterator, Mapping

import pandas as pd

from grammetry.analyses.compare import CELL, MEAN, REASONS, WORDS, wording
from grammetry.analyses.compare.map import packed_maps
from grammetry.analyses.compare.methods import methods as methods
from grammetry.analyses.compare.reported import (
    answers,
    by_corpus,
    excerpt_words,
    model_title,
    own_rows,
    share_dropped,
    used_documents,
)
from grammetry.analyses.compare.shown import SAME_TTR, in_order
from grammetry.analyses.reporting import (
    Results,
    interval,
    laid_out,
    measure_title,
    number,
    p_value,
    words_title,
)
from grammetry.typeset import ShownTable

_FEATURES = {
    "surface": "Cheap features",
    "geometry": "Geometry",
    "both": "Both",
    "gain": "The gain of both over cheap features",
}


def answer(results: Results) -> Iterator[str]:
    asked = ""
    for each in answers(results).values():
        if asked != (asked := wording.question(each)):
            yield asked
        yield from wording.paragraphs(each)


def maps(results: Results, *, room: int) -> list[str]:
    points, values = (results.tables.get(f"comparison_{name}") for name in ("points", "values"))
    parts = [
        (each, own_rows(points, each.tests), own_rows(values, each.tests))
        for each in answers(results).values()
        if each.tests["p"].notna().any()
    ]
    return packed_maps(parts, room=room)


def _main(rows: pd.DataFrame, tests: pd.DataFrame) -> pd.DataFrame:
    """The rows of the primary outcome, and then those of all, function and content words."""
    outcomes = pd.MultiIndex.from_frame(rows[CELL[:-1]])
    primary = outcomes.isin(pd.MultiIndex.from_frame(tests.loc[tests["primary"], CELL[:-1]]))
    classes = rows["grouping"].isin(["all", "class"]) & rows["group"].isin(WORDS)
    return pd.concat([rows[primary], in_order(rows[classes & ~primary])])


def _outcome(row: pd.Series) -> list[str]:
    words = words_title(row["grouping"], row["group"])
    return [measure_title(row["measure"]), words + " (primary)" * bool(row.get("primary"))]


def mean_tables(results: Results) -> Iterator[ShownTable]:
    """The means over layers, for each corpus, model and contrast."""
    header = ["Measure", "Words", "Units", "Base", "Estimate (95% interval)"]
    header += ["In standard deviations", "Corrected p", "At the same type-token ratio", "Its p"]
    for (corpus, _), each in answers(results).items():
        for tests in (each.tests, *each.nulls.values()):
            title = model_title(results, corpus, tests["model"].iloc[0])
            title += ", a null model that serves as a control" * (tests is not each.tests)
            for _, rows in _main(tests[tests["layer"] == MEAN], tests).groupby(
                "contrast", sort=False
            ):
                cells = [
                    [
                        *(*_outcome(row), row["n_units"], wording.base(row), wording.estimate(row)),
                        *(wording.standardised(row), p_value(row["p_corrected"])),
                        wording.estimate(row, SAME_TTR).partition(" ")[0],
                        p_value(row["p_corrected" + SAME_TTR]),
                    ]
                    for _, row in rows.iterrows()
                ]
                caption = (
                    f"The mean over layers in {title}: {each.contrast(rows.iloc[0])}. The base is "
                    f"the mean of {'all units' if each.is_slope else each.group(each.levels[0])}. "
                    "The file also has each tag and each layer."
                )
                yield laid_out(rows, header, cells, caption)


def reliability_tables(results: Results) -> Iterator[ShownTable]:
    header = ["Measure", "Words", "ICC of one excerpt", "As tested", "Words for 0.8", "Units"]
    for each in answers(results).values():
        if each.reliability is not None and len(known := each.reliability.dropna(subset="icc")):
            cells = [
                [
                    *(*_outcome(row), interval(row["icc"], row["low"], row["high"], ".2f")),
                    *(number(row["icc_as_tested"], ".2f"), number(row["words_for_80"])),
                    number(row["n_units"]),
                ]
                for _, row in _main(known, each.tests).iterrows()
            ]
            caption = (
                f"The reliability of each mean over layers in {each.title}. The ICC is 1 if a "
                "unit's excerpts give the same value, and 0 if they are no more alike than those "
                f"of different units. Only excerpts with the same {each.by} are set against each "
                "other, and a tested value is their mean."
            )
            yield laid_out(known, header, cells, caption)


def prediction_table(results: Results) -> ShownTable:
    table = results.tables["prediction"]
    cells = [
        [
            *(model_title(results, str(row.corpus), str(row.model)), _FEATURES[str(row.features)]),
            *(
                "AUC" if row.metric == "auc" else "R²",
                interval(row.value, row.low, row.high, ".3f"),
            ),  # type: ignore[arg-type]
        ]
        for row in table.itertuples()
    ]
    caption = (
        f"How well {results.study.compare.by} is predicted in units that were held out. The cheap "
        "features are lexical diversity, text length, word length and any covariates."
    )
    return laid_out(table, ["Model", "From", "Score", "Value (95% interval)"], cells, caption)


def flow_tables(results: Results) -> Iterator[ShownTable]:
    """From everyone to those tested, for each corpus. Each column adds up to its first row."""
    for corpus, each in by_corpus(results).items():
        if (flow := each.flow) is None:
            return
        names = flow["level"].astype("str").map(each.group, na_action="ignore")
        names = names.astype("str").fillna("Group unknown")
        columns = dict(iter(flow.groupby(names.mask(flow["overall"], "All"), sort=False)))
        steps = {"Everyone": list(REASONS)} | {
            "Tested" if reason == "tested" else f"Left out: {words}": [reason]
            for reason, words in REASONS.items()
            if reason in set(flow["reason"])
        }
        counts = ["documents"] if each.unit == "document" else ["units", "documents"]
        cells = [
            [
                *(count.capitalize(), step),
                *(number(c.loc[c["reason"].isin(reasons), count].sum()) for c in columns.values()),
            ]
            for count in counts
            for step, reasons in steps.items()
        ]
        caption = f"From everyone in {corpus} to those who were tested."
        if "units" in counts:
            caption += (
                f" There is one unit for each {each.unit}. It counts in each group in which it has "
                "a document, and is left out only if all of these are."
            )
        yield laid_out(flow, ["Counted", "Fate", *map(str, columns)], cells, caption)


def excerpt_table(results: Results) -> ShownTable:
    documents, used = used_documents(results)
    cells = [
        [
            *(corpus, level, number(len(rows)), number(rows["words"].median())),
            *(
                number(rows["excerpts"].sum()),
                share_dropped(rows),
                number(rows["ttr"].mean(), ".3f"),
            ),
        ]
        for (corpus, level), rows in documents.groupby(["corpus", "level"])
    ]
    by = results.study.compare.by
    header = ["Corpus", f"Group ({by})", "Documents", "Median words", "Excerpts", "Words dropped"]
    caption = (
        f"The documents that were {used}. Every excerpt has {excerpt_words(results):,} words. "
        f"{'Punctuation marks count as words. ' * results.study.method.punctuation}"
        "The type-token ratio is the share of them that are different words."
    )
    return laid_out(documents, [*header, "Type-token ratio"], cells, caption)


def notes(results: Results) -> list[str]:
    several = results.tables["comparison"]["corpus"].nunique() > 1
    return [
        f"{corpus}: " * several + wording.note(note, about)
        for corpus, note, about in results.tables["comparison_notes"].itertuples(index=False)
    ]


def absent(results: Results) -> dict[str, str]:
    lacking = (
        "An earlier release made this comparison, so it has no standardised effects, reliability, "
        "gain over cheap features, values of each unit or count of who was tested. Run the study "
        "again to get them."
    )
    return {} if "comparison_flow" in results.tables else {"comparison": lacking}


def without_text(tables: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """No document or unit is named. The groups are, since the answer is about them."""
    return {
        "excerpts": tables["excerpts"].drop(columns=["id", "unit"]),
        "comparison_notes": tables["comparison_notes"].assign(about=None),
    }
