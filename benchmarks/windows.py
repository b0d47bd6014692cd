"""What reading in windows does to cID, in a model with learnt positions and in one without.

Each text is read whole, and again as if the model's context were shorter. It prints the change in
the cID of all words at each state, in per cent: the mean over texts, and the least and the most.

    python benchmarks/windows.py
"""

import argparse
import tempfile
from dataclasses import replace
from itertools import islice
from pathlib import Path

import pandas as pd

from grammetry import measure
from grammetry.config.entries import ModelSource
from grammetry.config.load import load_study
from grammetry.corpus.fetch import fetch_corpus
from grammetry.corpus.fetch_tagger import fetch_tagger
from grammetry.corpus.read import read_documents
from grammetry.corpus.tagger import Tagger
from grammetry.models.extractor import Extractor
from grammetry.models.fetch import fetch_model
from grammetry.models.vectors import Settings


def articles(count: int) -> list[str]:
    """The first news articles that have about 900 to 1,000 of GPT-2's pieces."""
    source = load_study({"study": "benchmark"}).define.corpora["news"].source
    with tempfile.TemporaryDirectory() as scratch:
        fetch_corpus(source, corpus := Path(scratch, "news"))
        texts = (document.text for document in read_documents(corpus))
        return list(islice((text for text in texts if 700 <= len(text.split()) <= 730), count))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="distilbert/distilgpt2")
    parser.add_argument("--context", type=int, default=256)
    parser.add_argument("--texts", type=int, default=5)
    arguments = parser.parse_args()
    folder = fetch_model(ModelSource(id=arguments.model)).folder
    whole, tagger = Extractor(folder, Settings()), Tagger(fetch_tagger("en_core_web_sm"))
    card = replace(whole.card, context=arguments.context)
    windowed = Extractor(whole.network, Settings(windows=True), card=card, tokenizer=whole.split)
    changes = []
    for text in articles(arguments.texts):
        words = tagger.tag(text)
        before, after = (
            measure(read(text, words).array).cid(["all"] * len(words))["cid"]
            for read in (whole, windowed)
        )
        changes.append(100 * (after / before - 1)[1:])
        print(f"{len(words)} words, {whole.count_pieces(text)} pieces")
    table = pd.concat(changes, axis=1).agg(["mean", "min", "max"], axis=1)
    print(table.rename_axis("state").round(1))


if __name__ == "__main__":
    main()
