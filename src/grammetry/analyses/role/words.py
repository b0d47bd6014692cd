"""The words that are classified, which are the same for every model, and their features."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from grammetry.analyses.statistics import form_numbers
from grammetry.config.study import Classes
from grammetry.errors import InputError
from grammetry.geometry.result import Floats, Ints, Measured
from grammetry.progress import log

WORD = ["document", "word"]
"""The columns that identify a word."""

_TAGGED = [*WORD, "form", "upos"]
_MEASURES = ("id", "to_first", "to_last", "other_form_to_first", "other_form_to_last")


def draw_words(
    candidates: Iterable[pd.DataFrame], classes: Classes, *, words: int, repetitions: int, seed: int
) -> pd.DataFrame:
    """Draw words without replacement, anew for each repetition.

    `candidates` is read twice, a table at a time. Each holds document, word, form and upos, in any
    order, and later tables hold later documents. The result adds `repetition` and `propn`, which
    is `no` for the draws from function and content words, and `yes` for those that add
    `classes.other`. If there are fewer than `words` candidates, every repetition takes them all.
    """
    pools = {"no": list(classes.class_of), "yes": list(classes.tags)}
    sizes, documents = dict.fromkeys(pools, 0), 0
    for part in candidates:
        documents += part.document.nunique()
        for propn, tags in pools.items():
            sizes[propn] += int(part.upos.isin(tags).sum())
    places: dict[str, Ints] = {}
    for stream, (propn, size) in enumerate(sizes.items()):
        if size < words:
            log.warning(
                f"Warning: the classifiers ask for {words:,} words, but there are {size:,} tagged "
                f"{', '.join(pools[propn])} in {documents:,} documents, so they take "
                "all. Lower classifiers.words, or select more documents."
            )
        rngs = (np.random.default_rng([seed, stream, n]) for n in range(repetitions))
        places[propn] = np.stack([rng.choice(size, min(words, size), False) for rng in rngs])
    drawn, draw = pd.concat(_words_at(places, candidates, pools)), ["propn", "repetition"]
    return drawn.sort_values(draw + WORD, ignore_index=True)[draw + _TAGGED]


def _words_at(
    places: dict[str, Ints], candidates: Iterable[pd.DataFrame], pools: dict[str, list[str]]
) -> Iterator[pd.DataFrame]:
    """`places` is (repetitions, words) for each pool, and counts its words through all tables."""
    passed = dict.fromkeys(pools, 0)
    for part in candidates:
        ordered = part[_TAGGED].sort_values(WORD)
        for propn, tags in pools.items():
            pool, rows = ordered[ordered.upos.isin(tags)], places[propn] - passed[propn]
            here = (rows >= 0) & (rows < len(pool))
            yield pool.iloc[rows[here]].assign(propn=propn, repetition=np.nonzero(here)[0])
            passed[propn] += len(pool)


def gather_features(documents: Iterable[Measured], drawn: pd.DataFrame) -> pd.DataFrame:
    """One model's features, with a row for each distinct drawn word.

    The columns are document, word, count (of its lower-cased form in the document), pieces, and
    for each layer l from 1: `id_l` (local ID), `to_first_l` and `to_last_l` (its ranks over N/2),
    and the same ranks for its neighbour of another form.
    A missing value, such as a rank of -1, is NaN.
    """
    every = drawn["word"].to_numpy()
    wanted = {document: every[rows] for document, rows in drawn.groupby("document").indices.items()}
    keys, values, layers = [np.empty((0, 4), int)], [], []
    for measured in (each for each in documents if each.document in wanted):
        geometry, form = measured.geometry, form_numbers(measured.words)
        word, pieces = (measured.words[name].to_numpy() for name in ("word", "pieces"))
        rows = np.isin(word, wanted[measured.document])
        own = np.full(len(word), measured.document), word, np.bincount(form)[form], pieces
        keys.append(np.column_stack(own)[rows])
        measures = [geometry.local_id, *map(geometry.imbalance, _MEASURES[1:3])]
        measures += [getattr(geometry, name) for name in _MEASURES[3:]]
        values.append(np.vstack([m[geometry.layers > 0][:, rows] for m in measures], dtype="f4").T)
        layers = geometry.layers[geometry.layers > 0].tolist()
    names = [f"{measure}_{layer}" for measure in _MEASURES for layer in layers]
    features = pd.DataFrame(np.concatenate(values) if values else None, columns=names)
    table = pd.DataFrame(np.concatenate(keys), columns=[*WORD, "count", "pieces"])
    return table.join(features.where(features > 0)).sort_values(WORD, ignore_index=True)


@dataclass(frozen=True)
class Features:
    """Arrays of (words, features), with the columns of several models side by side."""

    local_id: Floats
    ranks: Floats
    other_form: Floats
    surface: Floats
    """ln(count in the document), position in the document, and pieces under each model."""

    def select(self, name: str, rng: np.random.Generator) -> Floats:
        """One set of features: the paper's four, or a control."""
        geometry = [self.local_id, self.ranks]
        sets = {
            "id": [self.local_id],
            "ii": [self.ranks],
            "id+ii": geometry,
            "shuffled": geometry,
            "ii_other_form": [self.other_form],
            "id+ii_other_form": [self.local_id, self.other_form],
            "shuffled_other_form": [self.local_id, self.other_form],
            "count+ii_other_form": [self.surface[:, :1], self.other_form],
            "majority": [self.surface[:, :0]],
            "count": [self.surface[:, :1]],
            "surface": [self.surface],
            "surface+id+ii": [self.surface, *geometry],
            "log(id+ii)": geometry,
        }
        values = np.hstack(sets[name])
        if name.startswith("shuffled"):
            return rng.permuted(values, axis=1)  # each word keeps its own values
        return np.log(values) if name == "log(id+ii)" else values


def look_up(gathered: Sequence[pd.DataFrame], words: pd.DataFrame) -> Features:
    """The features of `words`, in their order, from each model's `gather_features` table."""
    tables = [_rows_of(words, table) for table in gathered]

    def columns(pattern: str) -> Floats:
        return np.hstack([table.filter(regex=pattern).to_numpy(np.float32) for table in tables])

    surface = np.column_stack([np.log(tables[0]["count"]), words.word, columns("^pieces$")])
    return Features(
        columns("^id_"), columns("^to_"), columns("^other_form_"), surface.astype(np.float32)
    )


def _rows_of(words: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    rows = pd.MultiIndex.from_frame(table[WORD]).get_indexer(pd.MultiIndex.from_frame(words[WORD]))
    if (rows < 0).any():
        document, word = words[WORD].to_numpy()[rows.argmin()]
        raise InputError(
            f"Word {word} of document {document} was drawn, but a model has no features for it. "
            "Draw from the words that every model measured, then gather the features again."
        )
    return table.iloc[rows]
