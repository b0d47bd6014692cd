"""A comparison in the report: its question, its answer, and what it rests on."""

from collections.abc import Iterator, Mapping

import pandas as pd

from grammetry.analyses.compare import CELL, MEAN, REASONS, WORDS, wording
from grammetry.analyses.compare.map import packed_maps
from grammetry.analyses.compare.shown import SAME_TTR, completed, in_order, like
from grammetry.analyses.compare.wording import Answer
from grammetry.analyses.curves.section import methods as curve_methods
from grammetry.analyses.reporting import (
    Results,
    counted,
    interval,
    laid_out,
    listed,
    measure_title,
    number,
    p_value,
    words_title,
)
from grammetry.analyses.resampling import RESAMPLES
from grammetry.typeset import ShownTable

_FEATURES = {
    "surface": "Cheap features",
    "geometry": "Geometry",
    "both": "Both",
    "gain": "The gain of both over cheap features",
}


def answers(results: Results) -> dict[tuple[str, str], Answer]:
    """By corpus and model. A null model comes within the answer of the model that it controls."""
    settings, entries, tables = results.study.compare, results.study.define.models, results.tables
    tests = completed(tables["comparison"], tables["comparison_curves"])
    parts = dict(iter(tests.groupby(["corpus", "model"], sort=False)))
    return {
        (str(corpus), str(model)): Answer(
            tests=rows,
            curves=like(tables["comparison_curves"], rows.iloc[0], ["corpus", "model"]),
            reliability=_own(tables.get("reliability"), rows),
            prediction=_own(tables.get("prediction"), rows),
            flow=_own(tables.get("comparison_flow"), rows),
            settings=settings,
            title=_title(results, str(corpus), str(model)),
            nulls={
                str(entries[name].control): parts[corpus, name]
                for name in results.titles
                if entries[name].control and entries[name].like == model and (corpus, name) in parts
            },
        )
        for (corpus, model), rows in parts.items()
        if model in results.trained
    }


def _own(table: pd.DataFrame | None, tests: pd.DataFrame) -> pd.DataFrame | None:
    """A table's rows about the corpus and the model of these tests."""
    if table is None:
        return None
    return like(table, tests.iloc[0], [name for name in ("corpus", "model") if name in table])


def _title(results: Results, corpus: str, model: str) -> str:
    several = results.tables["comparison"]["corpus"].nunique() > 1
    return results.titles[model] + f" on {corpus}" * several


def _by_corpus(results: Results) -> dict[str, Answer]:
    """One answer of each corpus, for what is the same in all models."""
    return {corpus: each for (corpus, _), each in answers(results).items()}


def answer(results: Results) -> Iterator[str]:
    asked = ""
    for each in answers(results).values():
        if asked != (asked := wording.question(each)):
            yield asked
        yield from wording.paragraphs(each)


def maps(results: Results, *, room: int) -> list[str]:
    points, values = (results.tables.get(f"comparison_{name}") for name in ("points", "values"))
    parts = [
        (each, _own(points, each.tests), _own(values, each.tests))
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
            title = _title(results, corpus, tests["model"].iloc[0])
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
            *(_title(results, str(row.corpus), str(row.model)), _FEATURES[str(row.features)]),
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
    for corpus, each in _by_corpus(results).items():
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


def _length(results: Results) -> int:
    """The words in every excerpt."""
    rows = results.tables["excerpts"]
    return int((rows["words"] - rows["words_dropped"]).sum() // rows["excerpts"].sum())


def _used(results: Results) -> tuple[pd.DataFrame, str]:
    """The documents that were tested. Version 0.1 recorded only which were measured."""
    rows = results.tables["excerpts"]
    if "reason" in rows:
        return rows[rows["reason"] == "tested"], "tested"
    return rows[rows["excerpts"] > 0], "measured"


def excerpt_table(results: Results) -> ShownTable:
    documents, used = _used(results)
    cells = [
        [
            *(corpus, level, number(len(rows)), number(rows["words"].median())),
            *(number(rows["excerpts"].sum()), _dropped(rows), number(rows["ttr"].mean(), ".3f")),
        ]
        for (corpus, level), rows in documents.groupby(["corpus", "level"])
    ]
    by = results.study.compare.by
    header = ["Corpus", f"Group ({by})", "Documents", "Median words", "Excerpts", "Words dropped"]
    caption = (
        f"The documents that were {used}. Every excerpt has {_length(results):,} words. "
        f"{'Punctuation marks count as words. ' * results.study.method.punctuation}"
        "The type-token ratio is the share of them that are different words."
    )
    return laid_out(documents, [*header, "Type-token ratio"], cells, caption)


def _dropped(documents: pd.DataFrame) -> str:
    return number(documents["words_dropped"].sum() / documents["words"].sum(), ".0%")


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


def methods(results: Results) -> Iterator[str]:
    settings, method, tests = (
        results.study.compare,
        results.study.method,
        results.tables["comparison"],
    )
    for corpus, each in _by_corpus(results).items():
        if each.flow is not None:
            yield from _sample(corpus, each, each.flow)
            yield from _amounts(results, corpus)
        else:
            yield f"The tests in {corpus} rest on up to {each.units(each.tests['n_units'].max())}."
    documents, used = _used(results)
    yield (
        f"The {counted(len(documents), 'document')} {used} for the comparison gave "
        f"{counted(int(documents['excerpts'].sum()), 'consecutive excerpt')} of "
        f"{_length(results):,} words, punctuation {'included' if method.punctuation else 'aside'}; "
        f"the other {_dropped(documents)} of their words were dropped. Each excerpt was read and "
        "measured alone, and a document's value is the mean over its excerpts."
    )
    if not results.study.curves.corpora:  # else their section names the estimators
        *estimators, _ = curve_methods(results)
        yield from (each.replace("each document", "each excerpt") for each in estimators)
    yield "A mean over layers leaves out the embedding output."
    where = listed("within" if each else "between" for each in tests["paired"].unique())
    covariates = f", adjusted for {listed(settings.covariates)}" if settings.covariates else ""
    yield (
        f"We regressed each value on {settings.by}{covariates}, {where} units (one for each "
        f"{settings.unit or 'document'}), with errors clustered by unit (CR2; Bell and McCaffrey "
        "2002) and Satterthwaite's degrees of freedom, and again with the excerpts' type-token "
        "ratio as a covariate."
    )
    if settings.interaction:
        yield f"We also tested the interaction of {settings.by} with {settings.interaction}."
    yield correction(results, "units")
    if settings.primary:
        yield (
            f"The primary outcome was {wording.outcome(tests[tests['primary']].iloc[0])}, averaged "
            "over layers. Its tests were resampled and corrected apart from the others, which "
            "are exploratory."
        )
    if results.trained != results.titles:
        yield "The tests of null models were corrected apart from those of real ones."
    yield from _further_methods(results)


def _sample(corpus: str, answer: Answer, flow: pd.DataFrame) -> Iterator[str]:
    """Who was tested and who was not, in the numbers of the flow."""
    everyone, tested = flow[flow["overall"]], flow[flow["reason"] == "tested"]
    of_units = answer.unit != "document"

    def size(rows: pd.DataFrame) -> str:
        documents = counted(int(rows["documents"].sum()), "document")
        return (
            f"{counted(int(rows['units'].sum()), 'unit')} and {documents}"
            if of_units
            else documents
        )

    yield f"The comparison in {corpus} began with {size(everyone)}."
    if len(lost := everyone[everyone["reason"] != "tested"]):
        reasons = "; ".join(
            f"{row['documents']:,} {'was' if row['documents'] == 1 else 'were'} "
            f"{REASONS[row['reason']]}"
            for _, row in lost.iterrows()
        )
        yield f"We left out {size(lost)}. Of the documents, {reasons}."
    groups = listed(
        f"{row['units']:,} in {answer.group(row['level'])}"
        for _, row in tested[~tested["overall"]].iterrows()
    )
    groups = f" ({'units: ' * of_units}{groups})" if groups else ""
    yield f"We tested {size(tested[tested['overall']])}{groups}."


def _amounts(results: Results, corpus: str) -> Iterator[str]:
    """A slope means little without the scale of its number."""
    points = results.tables["comparison_points"]
    if len(by := points.loc[points["corpus"] == corpus, "by"].dropna()):
        low, high, mean, sd = (_amount(each) for each in by.agg(["min", "max", "mean", "std"]))
        yield (
            f"Their {results.study.compare.by} ran from {low} to {high} (mean {mean}, standard "
            f"deviation {sd})."
        )


def _amount(value: float) -> str:
    return number(value, ",.0f" if abs(value) >= 100 else ".3g")


def _further_methods(results: Results) -> Iterator[str]:
    """Only of the statistics that have a value."""
    tables = results.tables
    if "standardised" in tables["comparison"]:
        yield (
            "A standardised effect is the estimate over the standard deviation of the units' "
            "values, pooled within groups; a slope is also multiplied by that of its predictor."
        )
    if "reliability" in tables and tables["reliability"]["icc"].notna().any():
        yield (
            "Reliability is the one-way intraclass correlation of single excerpts (Shrout and "
            "Fleiss 1979), taken to other lengths by Spearman and Brown's formula."
        )
    if "prediction" in tables and tables["prediction"]["value"].notna().any():
        yield (
            f"We predicted {results.study.compare.by} by ridge regression from the type-token "
            "ratio, its moving average (Covington and McFall 2010), text length, word length and "
            "any covariates, with and without geometry, in repeated cross-validation that was "
            "split by unit, and took intervals from the corrected t of Nadeau and Bengio (2003)."
        )


def correction(results: Results, units: str) -> str:
    """How the tables' p-values were corrected. Version 0.1, which lacked `numbers`, used Holm's."""
    if "numbers" not in results.provenance["config"].get("compare", {}):
        return "Each model's p-values were corrected by Holm's method."
    return (
        f"We corrected the p-values by the step-down max-T method of Westfall and Young (1993), "
        f"with {RESAMPLES:,} resamples of whole {units}, across all corpora, models, contrasts, "
        "measures, groups of words and layers."
    )


def without_text(tables: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """No document or unit is named. The groups are, since the answer is about them."""
    return {
        "excerpts": tables["excerpts"].drop(columns=["id", "unit"]),
        "comparison_notes": tables["comparison_notes"].assign(about=None),
    }
