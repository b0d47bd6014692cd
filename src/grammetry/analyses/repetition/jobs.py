"""The job that sets the two classes side by side in every model and kind of cloud."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from grammetry.analyses.claims.curves import CurveDraws
from grammetry.analyses.repetition.differences import class_curves, judge_differences
from grammetry.analyses.values import PAPER_MEASURES, read_values
from grammetry.engine.pooled import CLASSES
from grammetry.tables import concat, keyed, write_csv


@dataclass(frozen=True)
class Part:
    corpus: str
    model: str
    cloud: str
    file: Path
    """The resampled curves of pooled clouds, or else the table of each document's values."""


def compare(table: Path, curves: Path, parts: list[Part], seed: int) -> None:
    judged, drawn = [], []
    for part in parts:
        keys = {"corpus": part.corpus, "model": part.model, "cloud": part.cloud}
        found = _curves(part, seed)
        judged += [keys | row for row in judge_differences(found)]
        drawn.append(keyed(class_curves(found), **keys))
    write_csv(pd.DataFrame(judged), table)
    write_csv(concat(drawn), curves)


def _curves(part: Part, seed: int) -> dict[str, CurveDraws]:
    if part.cloud == "pooled":
        rows = pd.read_parquet(part.file)
        return {m: CurveDraws.of_resamples(rows[rows["measure"] == m]) for m in PAPER_MEASURES}
    rows = read_values(part.file, grouping=["class"], group=CLASSES, measure=PAPER_MEASURES)
    documents = pd.Index(np.unique(rows["document"]))
    return {
        m: CurveDraws.resampled(rows[rows["measure"] == m], documents, [seed, 0])
        for m in PAPER_MEASURES
    }
