"""Whether a finding needs what a null model lacks: word order, or training.

That a null model shows no finding proves little. So the gap between the two is tested too.
"""

import numpy as np
import pandas as pd

from grammetry.analyses.compare import CELL

_TEST = ["corpus", *CELL, "contrast"]
_GAP = {"estimate": "gap", "low": "gap_low", "high": "gap_high", "p_corrected": "gap_p_corrected"}

COLUMNS = ["like", *_GAP.values(), "control"]


def controlled(null: pd.DataFrame, gaps: pd.DataFrame, real: pd.DataFrame) -> pd.DataFrame:
    """The null models' rows, which name the model that each is `like`, with the other `COLUMNS`.

    `gaps` has the same tests of each document's real value minus its null value.
    """
    gaps = gaps.set_index(["model", *_TEST])[list(_GAP)].rename(columns=_GAP)
    findings = real[real["p_corrected"] < 0.05].set_index(["model", *_TEST])["estimate"]
    rows = null.join(gaps, on=["model", *_TEST])
    sign = np.sign(rows.join(findings.rename("found"), on=["like", *_TEST])["found"])
    shows = (sign * rows["estimate"] > 0) & (rows["p_corrected"] < 0.05)
    less = (sign * rows["gap"] > 0) & (rows["gap_p_corrected"] < 0.05)
    said = np.select([shows & less, shows, less], ["weaker", "shared", "needed"], "unclear")
    return rows.assign(control=pd.Series(said, rows.index).where(sign.notna()))
