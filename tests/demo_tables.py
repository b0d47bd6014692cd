"""Holds a finished demo to the recorded one: `python tests/demo_tables.py results/demo`.

Another processor, or another number of threads, rounds the forward pass differently. That tips a
few near ties: a word gets another nearest neighbour, or a neighbourhood of another size. So

- a measured value may move by about as much as a tipped tie moves it (see `tolerances`);
- since most ties stay put, half of a column's values must keep within a tenth of that (a third,
  for the paper's topic probe);
- every verdict, count and other value must be the same;
- a sentence may be reworded, but the numbers in it are held like those of its row.

New tables and columns are welcome, as are rows of a new kind (`OPEN`). No row may go.
"""

import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import betaincinv

RECORDED = Path(__file__).parents[1] / "results" / "reference" / "demo"

KEYS = {
    *("corpus", "model", "layer", "grouping", "group", "direction", "measure", "method", "layers"),
    *("control", "cloud", "neighbour", "matched", "relation", "tag", "claim", "label"),
    *("task", "propn", "features", "split", "metric", "actual", "predicted"),
    *("selection", "unit", "reason", "quantity", "variant", "repeats", "table"),
}
OPEN = {"claim", "control", "features", "quantity", "reason", "unit"}
"""A row with a value here that was never recorded adds a result, and takes the place of none."""
SENTENCES = {"meaning", "note"}
SMALLER = ("once_each", "as_many")
P_VALUES = ("p", "p_ordered", "p_corrected")
IN_LAYERS = ("expand-earlier", "collapse-sooner", "modernbert-det-16")


def tolerances(name, rows):
    """How far each measured column may move: one number, or one for each row.

    "Seen" is the largest difference between the demo on an AMD EPYC and on an Intel Xeon.
    """
    # A tie is tipped in one document, so it moves a mean over n documents by an n-th.
    n = rows.get("n_documents", 16)
    # cID: by 10% in that document (seen: 1.6%). cII: by 0.02, as when one word in a hundred goes
    # from the first rank to the last (seen: 0.003).
    cid, cii = 0.1 / n, 0.02 / n
    match name:
        case "cid":
            normalised = each("normalised_mean normalised_se", cid)
            return each("mean se", cid * rows["mean"]) | normalised
        case "cii":
            return each("mean se", cii)
        case "controls/curves":  # in a smaller cloud, a tag may have as few as ten words
            plain = np.where(rows.measure == "cid", cid * rows["mean"], cii)
            return each("mean se", plain * np.where(rows.control.isin(SMALLER), 5, 1))
        case "pooled" | "repetition_curves":  # a bound of a pooled curve comes from one cloud
            plain = np.where(rows.measure == "cid", cid * rows["mean"], cii)
            return {"mean": 2 * plain} | each("low high", 5 * plain)
        case "repetition":
            return each("ratio low high", 0.03)
        case "controls/neighbour_tags" | "controls/neighbour_relations":  # two words in 25
            return each("mean se excess excess_se", 0.08 / n)
        case "controls/neighbour_heads":  # the same, of the words that can be compared
            return each("mean se chance excess excess_se", 0.08 / n / rows.compared)
        case "correlations" | "controls/correlations":  # two of 22 layers swap ranks: up to 0.024
            allowed = np.where(rows.method == "spearman", 0.05, 0.01)
            return each("r p low high", allowed) | each("p_ordered p_corrected", 0.05)
        case _ if re.fullmatch("classification|against_paper|table[13-6]", name):
            return each("mean sd low high difference", 0.008)  # five words of 600 (seen: 0.003)
        case "outliers":  # one word crosses the threshold
            return {"n_outliers": 1, "share": 1 / rows.n_words, "largest": 0.01 * rows.largest}
        case "confusion":
            return {"n": 8}
        case "controls/topic_probe":  # three documents of 80 change sides
            return each("mean sd", 0.04)
        # The paper's probe stops before it converges, so rounding moves it further. Noise of one
        # part in a million on its input moved a mean by up to 0.064, and an sd by up to 0.1.
        case "topic_probe":
            return {"mean": 0.12, "sd": 0.15, "n_unconverged": 4}
        case "topic_correlations":
            return each("r p", 0.25)
        case "claims" | "controls/survival" | "controls/other_form":
            probed = rows.corpus == "news_sections"
            control = rows.get("control", rows.claim)
            is_p = control == "layer_order"
            kinds = [
                (is_p, np.where(probed, 0.6, 0.1)),  # a p-value, multiplied by its correction
                (probed, (rows.high - rows.low) / 2),  # rests on that probe (seen: half as much)
                (rows.claim.str.startswith("role-"), 0.008),
                (rows.claim.isin(IN_LAYERS) & (control == "pooled"), 2),  # a class has one peak
                (rows.claim.isin(IN_LAYERS), 0.7),  # the peak of one tag in three moves two layers
            ]
            # Any other is a ratio or a correlation of mean curves (seen: 0.002).
            return each("statistic low high note", np.select(*zip(*kinds, strict=True), 0.02))
    return {}


def each(columns, allowed):
    return dict.fromkeys(columns.split(), allowed)


def recorded_tables():
    tables = RECORDED / "tables"
    return sorted(str(path.relative_to(tables).with_suffix("")) for path in tables.rglob("*.csv"))


def read(folder, name):
    path = folder / "tables" / f"{name}.csv"
    return pd.read_csv(path, dtype=dict.fromkeys(KEYS, str), keep_default_na=False, na_values=[""])


def keys(name, table):
    """The columns that name a row. Elsewhere than in repetition.csv, `difference` is a number."""
    named = KEYS | ({"difference"} if name == "repetition" else set())
    return [column for column in table if column in named]


def faults(name, made):
    """A line for each way in which a table departs from the recorded one."""
    recorded = read(RECORDED, name)
    if lost := [column for column in recorded if column not in made]:
        return [f"{name}: no column {', '.join(lost)}"]
    key = keys(name, recorded)
    for column in OPEN.intersection(key):
        made = made[made[column].isin(recorded[column])]
    if made.duplicated(key).any():
        return [f"{name}: two rows for {made[made.duplicated(key)][key].iloc[0].tolist()}"]
    rows = recorded[key].merge(made[key], how="outer", indicator="side").query("side != 'both'")
    if len(rows):
        counts = (rows.side == "left_only").sum(), (rows.side == "right_only").sum()
        return [
            f"{name}: {counts[0]} rows lost, {counts[1]} added, as {rows[key].iloc[0].tolist()}"
        ]

    made, allowed, found = recorded[key].merge(made), tolerances(name, recorded), []
    usual = 1 / 3 if name in ("topic_probe", "topic_correlations") else 0.1
    for column in recorded.columns.drop(key):
        used = share_used(column, recorded[column], made[column], allowed.get(column, 0))
        if (used > 1).any():
            worst = used.argmax()
            found.append(
                f"{name}: {column} differs in {(used > 1).sum()} of {len(used)} rows; "
                f"{recorded[key].iloc[worst].tolist()} has {made[column][worst]}, "
                f"not {recorded[column][worst]}"
            )
        elif column in allowed and np.median(used) > usual:
            found.append(f"{name}: most values of {column} have moved, which ties do not explain")
    return found


def share_used(column, then, now, allowed):
    """Each row's difference, as a share of what it is allowed."""
    allowed = np.broadcast_to(np.nan_to_num(allowed), len(then))
    if column in SENTENCES:
        pairs = zip(map(numbers, then), map(numbers, now), allowed, strict=True)
        shares = [distance(a, b, most) if len(a) == len(b) else [np.inf] for a, b, most in pairs]
        return np.array([max(share, default=0) for share in shares])
    if then.dtype.kind not in "if" or now.dtype.kind not in "if":
        return np.where((then == now) | (then.isna() & now.isna()), 0, np.inf)
    if column in P_VALUES:  # as the size of the correlation that would have this p over 22 layers
        then, now = (np.sqrt(1 - betaincinv(10, 0.5, p)) for p in (then, now))
    return distance(np.asarray(then, float), np.asarray(now, float), allowed)


def distance(then, now, allowed):
    digits = 1e-7 * np.abs(then) + 1e-12  # a table keeps eight
    share = np.nan_to_num(np.abs(now - then) / (allowed + digits), nan=np.inf)
    return np.where(np.isnan(then) & np.isnan(now), 0, share)


def numbers(sentence):
    text = sentence if isinstance(sentence, str) else ""
    return np.array(re.findall(r"(?<![\w-])-?\d+(?:\.\d+)?(?:e-?\d+)?", text), float)


def compare(folder):
    found = []
    for name in recorded_tables():
        try:
            found += faults(name, read(folder, name))
        except FileNotFoundError:
            found.append(f"{name}: not made")
    return found


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    if found := compare(Path(sys.argv[1])):
        sys.exit("\n".join(found))
    print(f"All {len(recorded_tables())} tables agree with the recorded ones.")
