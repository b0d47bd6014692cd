"""The pooled clouds in the report."""

from collections.abc import Iterator

import pandas as pd

from grammetry.analyses.pooled.curves import DRAWS
from grammetry.analyses.reporting import Results, number
from grammetry.engine.pooled import ALIKE
from grammetry.geometry.measures import MEASURES


def matching(results: Results) -> Iterator[str]:
    """For each corpus, how far the two classes overlap in frequency."""
    for row in results.tables["pooled_forms"].itertuples():
        yield (
            f"In {row.corpus}, a cloud has {row.forms} forms of each class, and "
            f"{results.study.pooled.occurrences} occurrences of each form. In {row.alike} of the "
            f"{row.forms} pairs, neither form is over {ALIKE} times as common as the other. The "
            f"median function form occurs {number(row.function_frequency)} times in the "
            f"documents, and the median content form {number(row.content_frequency)} times. These "
            f"forms make up {row.function_share:.0%} of all function words and "
            f"{row.content_share:.0%} of all content words, and the curves speak only of them."
        )


def curves(results: Results) -> Iterator[pd.DataFrame]:
    """For the interactive chart, and the verdicts that these clouds control."""
    if results.study.pooled.corpora:
        for name, rows in results.tables["pooled"].groupby("measure", sort=False):
            title = f"{MEASURES[str(name)].title} (in pooled clouds)"
            measure = f"{name}.pooled"
            yield rows.assign(grouping="class", measure=measure, title=title, spread="interval")


def methods(results: Results) -> Iterator[str]:
    if (pooled := results.study.pooled).corpora:
        yield (
            f"We also drew {DRAWS} clouds across documents, each with up to {pooled.forms} "
            "function forms and as many content forms, paired by frequency, and "
            f"{pooled.occurrences} occurrences of each form from different documents; their "
            "intervals come from resampling documents and pairs of forms."
        )
