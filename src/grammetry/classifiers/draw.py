"""Which words each repetition classifies. Every model gets the same ones."""

import logging

import numpy as np
import pandas as pd

from grammetry.config.classes import Classes

log = logging.getLogger(__name__)


def draw_words(
    candidates: pd.DataFrame, classes: Classes, *, words: int, repetitions: int, seed: int
) -> pd.DataFrame:
    """Draw without replacement, anew each repetition: propn, repetition and the four columns.

    `candidates` holds document, word, form and upos, in any order. `propn` is `no` for the draws
    from function and content words, and `yes` for those that add `classes.other`. If there are
    fewer than `words` candidates, every repetition takes them all.
    """
    candidates = candidates[["document", "word", "form", "upos"]].sort_values(["document", "word"])
    draws = []
    for stream, (propn, tags) in enumerate({"no": classes.class_of, "yes": classes.tags}.items()):
        pool = candidates[candidates.upos.isin(list(tags))]
        if len(pool) < words:
            log.warning(
                f"The classifiers ask for {words:,} words, but there are {len(pool):,} tagged "
                f"{', '.join(tags)} in {candidates.document.nunique():,} documents, so they take "
                "all. Lower classifiers.words, or select more documents."
            )
        for repetition in range(repetitions):
            rng = np.random.default_rng([seed, stream, repetition])
            rows = np.sort(rng.choice(len(pool), min(words, len(pool)), replace=False))
            draws.append(pool.iloc[rows].assign(propn=propn, repetition=repetition))
    return pd.concat(draws, ignore_index=True)[["propn", "repetition", *candidates.columns]]
