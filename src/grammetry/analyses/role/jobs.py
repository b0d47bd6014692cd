"""Jobs that classify words by their geometry."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import get_args

import pandas as pd

from grammetry.analyses.role.designs import Design
from grammetry.analyses.role.draw import draw_words
from grammetry.analyses.role.gather import gather_features
from grammetry.analyses.role.role import Propn, Task, classify
from grammetry.atomic import atomic
from grammetry.config.classes import Classes
from grammetry.progress import progress
from grammetry.store.formats import DocumentReader
from grammetry.store.measured import MeasuredSample
from grammetry.tables import concat, keyed, write_csv

_WORD = ["document", "word"]


def draw(
    drawn: Path,
    words: Path,
    geometry: list[Path],
    n_models: int,
    classes: Classes,
    size: int,
    repetitions: int,
    seed: int,
) -> None:
    """Draw from the words that every model measured."""
    candidates = _Candidates(words, geometry, n_models)
    table = draw_words(candidates, classes, words=size, repetitions=repetitions, seed=seed)
    with atomic(drawn) as scratch:
        table.to_parquet(scratch, index=False)


class _Candidates:
    """The words that every model measured, a block of documents at a time."""

    def __init__(self, words: Path, geometry: list[Path], n_models: int) -> None:
        self._words, self._n_models = DocumentReader(words, "words"), n_models
        self._blocks: dict[int, list[Path]] = defaultdict(list)
        for path in geometry:
            if documents := DocumentReader(path, "geometry").notes["notes"]:
                self._blocks[min(map(int, documents))].append(path)

    def __iter__(self) -> Iterator[pd.DataFrame]:
        for _, paths in sorted(self._blocks.items()):
            measured = pd.concat(map(_measured_words, paths)).value_counts()
            common = measured[measured == self._n_models].index.to_frame(index=False)
            documents = common["document"].unique().tolist()
            yield self._words.read_all([*_WORD, "form", "upos"], documents).merge(common)


def _measured_words(path: Path) -> pd.DataFrame:
    rows = DocumentReader(path, "geometry").read_all([*_WORD, "layer"])
    return rows.loc[rows["layer"] == 0, _WORD]


def gather(features: Path, drawn: Path, words: Path, geometry: list[Path]) -> None:
    sample = MeasuredSample(words, geometry)
    table = gather_features(progress(sample, len(sample)), pd.read_parquet(drawn))
    with atomic(features) as scratch:
        table.to_parquet(scratch, index=False)


def fit(
    scores: Path,
    confusion: Path,
    drawn: Path,
    features: list[Path],
    corpus: str,
    model: str,
    design: Design,
    classes: Classes,
    seed: int,
) -> None:
    words, gathered = pd.read_parquet(drawn), [pd.read_parquet(path) for path in features]
    cases = list(product(get_args(Task), get_args(Propn)))
    results = [
        classify(gathered, words, classes, task=task, propn=propn, design=design, seed=seed)
        for task, propn in progress(cases, len(cases), "tasks")
    ]
    write_csv(keyed(concat(r.scores for r in results), corpus=corpus, model=model), scores)
    write_csv(keyed(concat(r.confusion for r in results), corpus=corpus, model=model), confusion)
