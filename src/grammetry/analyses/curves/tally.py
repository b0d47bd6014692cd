"""How many documents, words and values a model measured, and why the others were left out."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from grammetry.config.study import Classes
from grammetry.geometry.result import Measured

Tally = Counter[tuple[str, str]]
"""Counts by unit and reason. A unit's counts add up to its whole, but for the `*_note` units."""


def count_notes(notes: Mapping[int, Mapping[str, Any]], tally: Tally) -> None:
    """Count what extraction and geometry noted of each document."""
    for note in notes.values():
        tally["document", "too_few_words" if "too_few_words" in note else "kept"] += 1
        tally["document_note", "read_in_windows"] += note.get("windows", 0) > 1
        if note.get("attention"):
            tally["document_note", f"attention_{note['attention']}"] += 1
        tally["word", "no_piece"] += note.get("no_piece", 0)
        if "points" in note:
            tally["word", "in_a_point"] += note["words"] - note["no_piece"]
        for reason in ("punctuation", "tag_not_chosen", "repeat", "too_few_words"):
            tally["point" if "points" in note else "word", reason] += note.get(reason, 0)
        tally["piece", "known"] += note.get("pieces", 0) - note.get("unknown_pieces", 0)
        tally["piece", "unknown"] += note.get("unknown_pieces", 0)


def counting_words(
    documents: Iterable[Measured], classes: Classes, tally: Tally, points: str = "words"
) -> Iterator[Measured]:
    """Yield each document unchanged, after adding its measured points to the tally."""
    unit = "word" if points == "words" else "point"
    for measured in documents:
        words, local_id = measured.words, measured.geometry.local_id[1:]
        reported = int((words["upos"].isin(classes.tags) | (points == "sentences")).sum())
        tally[unit, "kept"] += reported
        tally[unit, "other_tag"] += len(words) - reported
        tally[f"{unit}_note", "shares_a_piece"] += int(words["shared"].sum())
        tally["local_id", "kept"] += int(np.isfinite(local_id).sum())
        tally["local_id", "too_few_distinct_distances"] += int(np.isnan(local_id).sum())
        yield measured


def count_values(values: pd.DataFrame, tally: Tally, grouping: str = "upos") -> None:
    """Count one grouping's cID and cII in rows of the per-document table."""
    for unit, measure in (("cid", "cid"), ("cii", "to_first")):
        rows = values[(values["grouping"] == grouping) & (values["measure"] == measure)]
        for reason, count in rows["missing"].value_counts().items():
            if reason == "at_the_limit":  # a remark on a value that exists
                tally["cid_note", "at_the_limit"] += count
            tally[unit, "kept" if reason in ("", "at_the_limit") else str(reason)] += count


def as_table(tally: Tally) -> pd.DataFrame:
    rows = [(*key, count) for key, count in sorted(tally.items()) if count or key[1] == "kept"]
    return pd.DataFrame(rows, columns=["unit", "reason", "count"])
