"""The jobs that workflow/rules/role.smk runs."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import get_args

import pandas as pd

from grammetry.analyses.role.classify import ClassifierDesign, Propn, Task, classify
from grammetry.analyses.role.tables import against_paper, classification_tables
from grammetry.analyses.role.words import WORD, draw_words, gather_features
from grammetry.config.study import Classes
from grammetry.progress import progress
from grammetry.store.formats import DocumentReader
from grammetry.store.geometry import MeasuredSample
from grammetry.tables import concat, keyed, read_csv, write_csv, write_parquet
from grammetry.typeset import write_tables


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
    write_parquet(table, drawn)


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
            yield self._words.read_all([*WORD, "form", "upos"], documents).merge(common)


def _measured_words(path: Path) -> pd.DataFrame:
    rows = DocumentReader(path, "geometry").read_all([*WORD, "layer"])
    return rows.loc[rows["layer"] == 0, WORD]


def gather(features: Path, drawn: Path, words: Path, geometry: list[Path]) -> None:
    sample = MeasuredSample(words, geometry)
    table = gather_features(progress(sample, len(sample)), pd.read_parquet(drawn))
    write_parquet(table, features)


def fit(
    scores: Path,
    confusion: Path,
    drawn: Path,
    features: list[Path],
    corpus: str,
    model: str,
    design: ClassifierDesign,
    classes: Classes,
    seed: int,
) -> None:
    """Classify by one model's features, or by several models' side by side."""
    # The shuffled baseline depends on the order of the columns, so models go by name, which is
    # where their paths differ.
    words, gathered = pd.read_parquet(drawn), [pd.read_parquet(path) for path in sorted(features)]
    cases = list(product(get_args(Task), get_args(Propn)))
    results = [
        classify(gathered, words, classes, task=task, propn=propn, design=design, seed=seed)
        for task, propn in progress(cases, len(cases), "tasks")
    ]
    write_csv(keyed(concat(r.scores for r in results), corpus=corpus, model=model), scores)
    write_csv(keyed(concat(r.confusion for r in results), corpus=corpus, model=model), confusion)


def compare(
    table: Path, scores: dict[str, list[Path]], paper: Path, paper_names: dict[str, str]
) -> None:
    """`scores` has each variant's files."""
    ours = {variant: concat(map(read_csv, paths)) for variant, paths in scores.items()}
    write_csv(against_paper(ours, read_csv(paper), paper_names), table)


def typeset(
    files: list[Path],
    scores: Path,
    paper: Path,
    number: int,
    titles: dict[str, str],
    paper_names: dict[str, str],
) -> None:
    ours, theirs = read_csv(scores), read_csv(paper)
    tables = classification_tables(number, ours, theirs, titles=titles, paper_names=paper_names)
    write_tables(tables, *files)
