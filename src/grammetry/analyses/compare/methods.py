"""A comparison's sentences of the methods paragraph, written from what was done."""

from collections.abc import Iterator

import pandas as pd

from grammetry.analyses.compare import REASONS, wording
from grammetry.analyses.compare.reported import (
    by_corpus,
    excerpt_words,
    share_dropped,
    used_documents,
)
from grammetry.analyses.compare.wording import Answer
from grammetry.analyses.curves.section import methods as curve_methods
from grammetry.analyses.reporting import (
    Results,
    counted,
    listed,
    number,
)
from grammetry.analyses.resampling import RESAMPLES


def methods(results: Results) -> Iterator[str]:
    settings, method, tests = (
        results.study.compare,
        results.study.method,
        results.tables["comparison"],
    )
    for corpus, each in by_corpus(results).items():
        if each.flow is not None:
            yield from _sample(corpus, each, each.flow)
            yield from _amounts(results, corpus)
        else:
            yield f"The tests in {corpus} rest on up to {each.units(each.tests['n_units'].max())}."
    documents, used = used_documents(results)
    yield (
        f"The {counted(len(documents), 'document')} {used} for the comparison gave "
        f"{counted(int(documents['excerpts'].sum()), 'consecutive excerpt')} of "
        f"{excerpt_words(results):,} words, punctuation "
        f"{'included' if method.punctuation else 'aside'}; the other {share_dropped(documents)} "
        "of their words were dropped. Each excerpt was read and "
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
