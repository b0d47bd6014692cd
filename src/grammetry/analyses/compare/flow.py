"""From everyone in the corpus and its metadata to everyone who was tested."""

import pandas as pd

from grammetry.analyses.compare import REASONS
from grammetry.analyses.compare.design import Comparison
from grammetry.tables import concat, keyed

COLUMNS = ["corpus", "id", "level", "unit", "reason"]


def everyone(comparison: Comparison) -> pd.DataFrame:
    """Each document, and each row of metadata without one, with what became of it."""
    return concat([comparison.documents, comparison.lost])[COLUMNS]


def flow(comparison: Comparison) -> pd.DataFrame:
    """The documents and units for each reason, in all and then by group."""
    rows = everyone(comparison).astype({"reason": pd.CategoricalDtype(REASONS, ordered=True)})
    parts = [keyed(_counts(rows), overall=True, level="")]
    for level, part in rows.groupby("level") if comparison.design.n_groups else ():
        parts.append(keyed(_counts(part), overall=False, level=level))
    return keyed(concat(parts), corpus=comparison.name)


def _counts(rows: pd.DataFrame) -> pd.DataFrame:
    """A unit counts once, under the furthest that any of its documents got."""
    reasons = {"documents": rows["reason"], "units": rows.groupby("unit")["reason"].max()}
    counts = pd.DataFrame({name: each.value_counts(sort=False) for name, each in reasons.items()})
    return counts[counts["documents"] > 0].reset_index().astype({"reason": str})
