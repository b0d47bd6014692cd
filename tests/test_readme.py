"""Each figure among the README's findings is the one in the recorded tables."""

from pathlib import Path

import pandas as pd

ROOT = Path(__file__).parents[1]
README = " ".join((ROOT / "README.md").read_text(encoding="utf-8").replace("−", "-").split())


def rows(study, table, **where):
    found = pd.read_csv(ROOT / "results" / "reference" / study / "tables" / f"{table}.csv")
    for column, value in {"model": "modernbert", **where}.items():
        found = found[found[column] == value]
    return found


def says(*phrases):
    assert [phrase for phrase in phrases if phrase not in README] == []


def test_a_word_s_count_tells_its_class_as_well_as_its_geometry_does():
    scores = rows("", "classification", task="binary", propn="no", split="random")
    accuracy = scores[scores.metric == "accuracy"].set_index("features")["mean"]
    assert accuracy["majority"] < accuracy["id+ii"] <= accuracy["count"]
    says("much of the difference comes from that")
