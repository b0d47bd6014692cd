"""Each of the README's five sentences on repetition is what the recorded tables say."""

from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parents[1]
README = " ".join((ROOT / "README.md").read_text(encoding="utf-8").split())
TABLES = ROOT / "results" / "reference" / "tables"
DESIGNS = ["once_each", "pooled"]


def by_cloud(column):
    table = pd.read_csv(TABLES / "repetition.csv")
    return table.pivot(index=["model", "difference"], columns="cloud", values=column)


def test_the_articles_are_counted():
    [count] = set(by_cloud("n_documents").loc[["modernbert", "smollm2"]].to_numpy().flat)
    assert f"we measured {count} news articles" in README


def test_every_gap_shrinks_or_turns_round():
    ratios = by_cloud("ratio").loc[["modernbert", "smollm2"]]
    assert (ratios["as_many"] < 0.8).all() and ratios[DESIGNS].gt(ratios["as_many"], axis=0).all(
        axis=None
    )
    assert "shrinks or turns round" in README


def test_the_encoder_s_function_words_start_higher():
    assert set(by_cloud("verdict").loc["modernbert", "higher_early"][DESIGNS]) == {"holds"}
    assert "ModernBERT, both ways show that function words spread in more directions" in README


def test_they_end_lower_in_one_design_of_one_model():
    holds = by_cloud("verdict").xs("lower_late", level="difference")[DESIGNS] == "holds"
    assert holds.sum(axis=1)[["modernbert", "smollm2"]].tolist() == [1, 0]
    assert "in only one of the two ways, and in the decoder SmolLM2 in neither" in README


@pytest.mark.parametrize(
    ("difference", "design"),
    [("higher_early", "once_each"), ("higher_early", "pooled"), ("lower_late", "once_each")],
)
def test_shuffling_the_words_hardly_changes_those_differences(difference, design):
    ratios = by_cloud("ratio")[design].xs(difference, level="difference")
    assert ratios["modernbert_shuffled"] == pytest.approx(ratios["modernbert"], rel=0.05)
    assert "Shuffling the words hardly changes those two differences in ModernBERT" in README
