"""Which verdicts change when one of the method's open choices does."""

from collections.abc import Mapping

import pandas as pd

from grammetry.analyses.claims.scorecard import KEY

SENSITIVITY_COLUMNS = [
    *KEY,
    *("variant", "statistic", "low", "high", "verdict", "baseline_verdict", "changed"),
]


def sensitivity(tables: Mapping[str, pd.DataFrame], *, baseline: str) -> pd.DataFrame:
    """Each variant's verdicts beside the baseline's, given their claims tables by name.

    A row is `changed` if the verdicts differ and both were run. A row that the baseline lacks
    counts as not run there.
    """
    base = tables[baseline][[*KEY, "verdict"]].rename(columns={"verdict": "baseline_verdict"})
    variants = [table.assign(variant=name) for name, table in tables.items() if name != baseline]
    if not variants:
        return pd.DataFrame(columns=SENSITIVITY_COLUMNS)
    rows = pd.concat(variants).merge(base, on=KEY, how="left", validate="many_to_one")
    rows["baseline_verdict"] = rows.baseline_verdict.fillna("not run")
    run = (rows.verdict != "not run") & (rows.baseline_verdict != "not run")
    return rows.assign(changed=run & (rows.verdict != rows.baseline_verdict))[SENSITIVITY_COLUMNS]
