"""The specialty labeller against the human labels of the medical abstracts' four specialties.

python benchmarks/labeller.py [--documents N] [--local-folder FOLDER]
"""

import argparse
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from grammetry.config.load import load_study
from grammetry.config.study import Selection
from grammetry.corpus.fetch import fetch_corpus
from grammetry.corpus.fetch_tagger import fetch_tagger
from grammetry.corpus.selection import Selected
from grammetry.corpus.tagger import Tagger
from grammetry.models.extractor import Extractor
from grammetry.models.fetch import fetch_model
from grammetry.models.vectors import Settings
from grammetry.pipeline.blocks import sentence_vector

SPECIALTIES = {
    "neoplasms": "Oncology",
    "digestive system diseases": "Gastroenterology",
    "nervous system diseases": "Neurology",
    "cardiovascular diseases": "Cardiology",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=200)
    parser.add_argument("--local-folder", type=Path)
    arguments = parser.parse_args()
    entries = load_study({"study": "benchmark"}).define
    corpus, labeller = entries.corpora["medical_abstracts"], entries.corpora["pile_pubmed"].labeller
    selection = Selection(min_words=1, max_words=1000, max_documents=arguments.documents)
    with tempfile.TemporaryDirectory() as scratch:
        fetch_corpus(corpus.source, folder := Path(scratch, "corpus"), arguments.local_folder)
        tagger = partial(Tagger, fetch_tagger(corpus.tagger))
        documents = list(Selected(folder, corpus.reading, selection, "whitespace", True, tagger))
    weights = fetch_model(entries.models[labeller.model].source).folder
    extract = Extractor(weights, Settings(windows=True))
    topics = {name: sentence_vector(text, extract) for name, text in labeller.topics.items()}
    cosines = np.stack([sentence_vector(d.text, extract) for d in documents]) @ pd.DataFrame(topics)
    human = np.array([SPECIALTIES[d.label] for d in documents])
    print(f"{len(human)} abstracts; the commonest label has {max(Counter(human).values())}")
    for choices in (list(labeller.topics), list(SPECIALTIES.values())):
        agreed = binomtest(int((cosines[choices].idxmax(axis=1) == human).sum()), len(human))
        low, high = agreed.proportion_ci()
        print(f"among {len(choices)} specialties: {agreed.statistic:.1%} ({low:.1%} to {high:.1%})")


if __name__ == "__main__":
    main()
