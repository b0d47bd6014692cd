"""How often the tagger agrees with the gold tags, and how far the curves move with it.

snakemake --cores all --configfile studies/gum.yaml
python benchmarks/tagger_agreement.py [results/gum]
"""

import sys
from argparse import ArgumentParser

import pandas as pd

import grammetry
from grammetry.store.study import StoredStudy

GOLD, TAGGED = "gold", "spacy"
"""The study's two corpora, which hold the same texts."""


def paired_words(study: StoredStudy) -> pd.DataFrame:
    """Every gold word's `gold` tag, and the `tagged` one if the tagger has a word of that span."""
    texts = [study.documents(corpus=corpus)["text"].tolist() for corpus in (GOLD, TAGGED)]
    if texts[0] != texts[1]:
        raise grammetry.InputError(f"{GOLD} and {TAGGED} must hold the same documents.")
    pairs = []
    for number in range(len(texts[0])):
        gold, tagged = (
            study.document(number, corpus=corpus).words[["start", "end", "upos"]]
            for corpus in (GOLD, TAGGED)
        )
        gold, tagged = (
            gold.rename(columns={"upos": "gold"}),
            tagged.rename(columns={"upos": "tagged"}),
        )
        pairs.append(gold.merge(tagged, on=["start", "end"], how="left"))
    return pd.concat(pairs, ignore_index=True)


def agreement(words: pd.DataFrame, tags: list[str]) -> pd.DataFrame:
    """By gold tag, the percentage of words that the tagger splits alike, and also tags alike."""
    scores = pd.DataFrame(
        {"same span, %": words["tagged"].notna(), "same tag, %": words["tagged"] == words["gold"]}
    )
    parts = {tag: words["gold"] == tag for tag in tags}
    parts |= {"these tags": words["gold"].isin(tags), "all words": words["gold"].notna()}
    rows = {
        name: {"words": rows.sum(), **100 * scores[rows].mean()} for name, rows in parts.items()
    }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("gold tag")


def movement(curves: pd.DataFrame) -> pd.DataFrame:
    """By group, over layers: the gold curve's mean and SE, and the tagged one's shift from it."""
    gold, tagged = (curves[curves["corpus"] == corpus] for corpus in (GOLD, TAGGED))
    pairs = gold.merge(tagged, on=["grouping", "group", "layer"], suffixes=("", "_tagged"))
    rows = {}
    for (_, group), curve in pairs.groupby(["grouping", "group"]):
        shift = (curve["mean_tagged"] - curve["mean"]).abs()
        rows[group] = {
            "gold mean": curve["mean"].mean(),
            "gold SE": curve["se"].mean(),
            "mean shift": shift.mean(),
            "largest shift": shift.max(),
            "Pearson r": curve["mean"].corr(curve["mean_tagged"]),
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("group")


def report(study: StoredStudy) -> None:
    cid, cii = study.table("cid"), study.table("cii")
    tags = sorted(cid.loc[cid["grouping"] == "upos", "group"].unique())
    print("Agreement with the gold tags\n")
    print(agreement(paired_words(study), tags).to_markdown(floatfmt=("", ".0f", ".1f", ".1f")))
    measures = {f"cII {way}": cii[cii["direction"] == way] for way in ("to_first", "to_last")}
    for name, curves in ({"cID": cid} | measures).items():
        print(f"\n{name}\n\n{movement(curves).to_markdown(floatfmt='.4f')}")


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("results", nargs="?", default="results/gum", help="the study's results")
    try:
        report(grammetry.open_study(parser.parse_args().results))
    except grammetry.InputError as error:
        sys.exit(f"Error: {error}")
