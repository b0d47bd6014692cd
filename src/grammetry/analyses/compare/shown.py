"""What the wording, the figure and the map all need to know of comparison.csv."""

import pandas as pd

from grammetry.analyses.compare import CELL, MEAN
from grammetry.geometry.measures import MEASURES

ALPHA = 0.05
"""A test is a finding if its corrected p is under this."""

SAME_TTR = "_at_same_ttr"

COLOURS = ("#555555", "#AA3377", "#228833", "#332288", "#999933", "#44AA99", "#CC6677")
"""Of the groups, the reference first. They are Paul Tol's, and unlike the tags' colours."""


def completed(tests: pd.DataFrame, curves: pd.DataFrame) -> pd.DataFrame:
    """The table with text for layers and names, and with the columns that version 0.1 lacked."""
    tests = tests.astype({"layer": str})
    if "level" not in tests:
        keys = ["corpus", "model", *CELL]
        first = curves["level"] == curves.groupby("corpus")["level"].transform("first")
        bases = curves.loc[first, [*keys, "mean"]].astype({"layer": str})
        levels = curves.groupby("corpus")["level"].unique()
        named = {f"{name} - {names[0]}": name for names in levels for name in names}
        tests = tests.merge(bases.rename(columns={"mean": "base"}), how="left")
        tests = tests.assign(level=tests["contrast"].map(named), interaction="", primary=False)
        tests = tests.assign(base=tests["base"].where(tests["level"].notna()))
        tests[["standardised", "standardised_low", "standardised_high"]] = float("nan")
    return tests.assign(**tests[["level", "interaction"]].astype(object).fillna(""))


def group_title(level: str, by: str) -> str:
    """A code such as 0 or F means nothing without the name of its column."""
    coded = len(level) < 2 or not any(map(str.isalpha, level))
    return f"{by} {level}".strip() if coded else level


def findings(rows: pd.DataFrame) -> pd.DataFrame:
    """The strongest first. A mean over layers comes before any single layer."""
    found = rows[rows["p_corrected"] < ALPHA]
    order = found.assign(single=found["layer"] != MEAN).sort_values(["single", "p_corrected", "p"])
    return found.loc[order.index]


def holds_at_same_ttr(rows: pd.DataFrame) -> pd.Series:
    """Whether each is a finding at the same type-token ratio, with the sign that it has anyway."""
    alike = rows["estimate"] * rows["estimate" + SAME_TTR] > 0
    return alike & (rows["p_corrected" + SAME_TTR] < ALPHA)


def in_order(rows: pd.DataFrame) -> pd.DataFrame:
    """The paper's measures before any others, and within each all words, classes and then tags."""
    orders = {"measure": list(MEASURES), "grouping": ["all", "class", "upos"]}

    def place(names: pd.Series) -> pd.Series:
        known = orders[str(names.name)]
        return names.map(list(dict.fromkeys([*known, *names])).index)

    return rows.sort_values(list(orders), key=place)


def like(table: pd.DataFrame, row: pd.Series, keys: list[str]) -> pd.DataFrame:
    """The rows of a table that agree with a row in these columns."""
    return table[(table[keys].astype(str) == row[keys].astype(str)).all(axis=1)]
