"""Each figure among the README's findings is the one in the recorded tables."""

from pathlib import Path

import pandas as pd

ROOT = Path(__file__).parents[1]
README = " ".join((ROOT / "README.md").read_text(encoding="utf-8").replace("−", "-").split())
WORDS = ["No", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine", "Ten"]


def rows(study, table, **where):
    found = pd.read_csv(ROOT / "results" / "reference" / study / "tables" / f"{table}.csv")
    for column, value in {"model": "modernbert", **where}.items():
        found = found[found[column] == value]
    return found


def says(*phrases):
    assert [phrase for phrase in phrases if phrase not in README] == []


def test_the_verdicts_are_the_scorecards():
    claims = rows("", "claims")
    held = claims[claims.verdict == "holds"]
    assert held.claim[held.survives == "survives"].tolist() == ["saturation"]
    variants = pd.concat(rows(study, "controls/sensitivity") for study in ("", "sensitivity"))
    fails = variants.query("claim == 'saturation' and verdict == 'does not hold'").variant
    assert {"euclidean", "first_piece", "last_piece"} <= set(fails)
    says(
        f"and SmolLM2-135M on {claims.set_index('claim').n_documents['coupling']:.0f} long news",
        f"{WORDS[len(held)]} claims hold",
        f"{WORDS[(claims.verdict == 'does not hold').sum()]} do not",
        "One claim survives all its controls:** the early loss of neighbours",
    )


def test_the_figures_of_the_news_study():
    r = rows("", "correlations", method="pearson").set_index("group").r
    scores = rows("", "classification", task="binary", propn="no", split="random")
    accuracy = scores[scores.metric == "accuracy"].set_index("features")["mean"]
    paper = pd.read_csv(ROOT / "resources" / "paper" / "classification.csv").query(
        "table == 3 and model == 'modernbert' and features == 'id+ii' and metric == 'accuracy'"
    )
    cid = rows("", "cid", group="DET").set_index("layer")["mean"]
    share = rows("", "controls/neighbour_relations", neighbour="plain", group="DET", layer=16)
    share = share.set_index("relation")
    assert share["mean"]["head"] < share["chance"]["head"]
    says(
        f"determiners ({r['DET']:.2f}) and nouns ({r['NOUN']:.2f})",
        f"accuracy {accuracy['id+ii']:.3f} (the paper has {paper['mean'].item():.3f})",
        f"accuracy {accuracy['count']:.3f}, and geometry adds {accuracy['gain']:.3f}",
        f"falls most at layer {cid.diff().idxmin()}",
        f"{share['mean']['same_form']:.0%} have the same word",
        f"{share['mean']['head']:.2%} their head",
    )


def test_the_figures_of_the_null_models():
    failed = rows("", "controls/survival", outcome="does not survive")
    shuffled, untrained = (failed[failed.control == c] for c in ("shuffled_words", "untrained"))
    assert {"role-binary"} <= set(untrained.claim) <= set(shuffled.claim)
    assert {"expand-earlier", "collapse-sooner"} <= set(
        failed.claim[failed.control == "permuted_tags"]
    )
    says(
        f"On {shuffled.n_documents.max():.0f} of the articles",
        f"the other {WORDS[len(shuffled)].lower()} also hold with the words shuffled",
        f"and {WORDS[len(untrained)].lower()} of them",
    )


def test_the_figures_of_the_outliers():
    outliers = rows("", "outliers", selection="curves", layer="any")
    commonest = outliers[outliers.grouping == "form"].set_index("group").n_outliers.idxmax()
    at_16 = {"group": "DET", "layer": 16}
    plain = rows("", "cii", direction="to_first", **at_16)
    rest = rows("", "controls/curves", control="without_outliers", measure="to_first", **at_16)
    says(
        f"the {outliers[outliers.grouping == 'all'].share.item():.1%} of words",
        f'most often "{commonest}"',
        f"is {rest['mean'].item():.3f}, not {plain['mean'].item():.3f}",
    )


def test_the_figures_of_the_pile_study():
    cells = rows("pile", "against_paper", variant="main")
    near = (cells.difference.abs() <= 0.03).groupby(cells.repeats)
    says(
        f"{near.sum()['other_form']} of its {near.size()['other_form']} scores",
        f"and otherwise {near.sum()['kept']}.",
    )
