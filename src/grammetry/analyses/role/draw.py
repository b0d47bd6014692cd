"""Which words each repetition classifies. Every model gets the same ones."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from grammetry.config.classes import Classes
from grammetry.progress import log

_COLUMNS = ["document", "word", "form", "upos"]


def draw_words(
    candidates: Iterable[pd.DataFrame], classes: Classes, *, words: int, repetitions: int, seed: int
) -> pd.DataFrame:
    """Draw without replacement, anew each repetition: propn, repetition and the four columns.

    `candidates` is read twice, a table at a time. Each holds document, word, form and upos, in any
    order, and later tables hold later documents. `propn` is `no` for the draws from function and
    content words, and `yes` for those that add `classes.other`. If there are fewer than `words`
    candidates, every repetition takes them all.
    """
    pools = {"no": list(classes.class_of), "yes": list(classes.tags)}
    sizes, documents = dict.fromkeys(pools, 0), 0
    for part in candidates:
        documents += part.document.nunique()
        for propn, tags in pools.items():
            sizes[propn] += int(part.upos.isin(tags).sum())
    chosen = {}
    for stream, (propn, size) in enumerate(sizes.items()):
        if size < words:
            log.warning(
                f"Warning: the classifiers ask for {words:,} words, but there are {size:,} tagged "
                f"{', '.join(pools[propn])} in {documents:,} documents, so they take "
                "all. Lower classifiers.words, or select more documents."
            )
        rngs = (np.random.default_rng([seed, stream, n]) for n in range(repetitions))
        chosen[propn] = np.stack([rng.choice(size, min(words, size), False) for rng in rngs])
    drawn = pd.concat(_picked(candidates, pools, chosen))
    keys = ["propn", "repetition"]
    return drawn.sort_values([*keys, "document", "word"], ignore_index=True)[keys + _COLUMNS]


def _picked(
    candidates: Iterable[pd.DataFrame], pools: dict[str, list[str]], chosen: dict[str, np.ndarray]
) -> Iterator[pd.DataFrame]:
    """The words at the chosen places, (repetitions, words), of each pool."""
    passed = dict.fromkeys(pools, 0)
    for part in candidates:
        ordered = part[_COLUMNS].sort_values(["document", "word"])
        for propn, tags in pools.items():
            pool, rows = ordered[ordered.upos.isin(tags)], chosen[propn] - passed[propn]
            here = (rows >= 0) & (rows < len(pool))
            yield pool.iloc[rows[here]].assign(propn=propn, repetition=np.nonzero(here)[0])
            passed[propn] += len(pool)
