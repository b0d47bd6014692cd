"""How often a comparison errs on real values: `null_comparisons.py results/levels`.

Each simulated study draws articles of a finished study of two paired corpora, and deals out their
groups at random. So no difference is real, while the values keep their skew and their gaps.
"""

import gc
import sys

import numpy as np
import pandas as pd

import grammetry
from grammetry.analyses.compare import MEAN
from grammetry.analyses.compare.inference import Design, corrected, estimate
from grammetry.analyses.compare.jobs import by_cell

STUDIES, UNITS = 300, 12


def main(folder: str) -> None:
    study, rng = grammetry.open_study(folder), np.random.default_rng(0)
    documents = study.table("excerpts").query("excerpts > 0").reset_index(names="document")
    rows = study.table("documents").merge(documents[["corpus", "id", "document"]])
    cells = by_cell([rows], len(documents))
    values, of_mean = cells.to_numpy(), cells.columns.get_level_values("layer") == MEAN
    pairs = documents.pivot(index="unit", columns="corpus", values="document").dropna()
    pairs, by = pairs.to_numpy(int), np.arange(2 * UNITS) % 2
    gc.freeze()  # statsmodels collects garbage after each correction
    results = []
    for paired in (False, True):
        unit = np.arange(2 * UNITS) // (1 + paired)
        for _ in range(STUDIES):
            drawn = rng.permuted(rng.choice(pairs, unit.max() + 1, replace=False), axis=1)
            chosen = drawn.ravel() if paired else drawn[:, 0]
            p = estimate(Design(unit, by, 2, np.empty((len(by), 0)), paired), values[chosen])["p"][
                0
            ]
            covered = np.mean(p[np.isfinite(p)] > 0.05)
            results.append((paired, covered, np.nanmin(corrected(p, of_mean)) < 0.05))
    table = pd.DataFrame(results, columns=["paired", "intervals with 0", "studies with a finding"])
    print(table.groupby("paired").mean().round(3))


if __name__ == "__main__":
    main(sys.argv[1])
