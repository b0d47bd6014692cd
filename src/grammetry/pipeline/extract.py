"""The jobs that run a model over a block of documents.

Each does only the documents whose keys are missing, and loads no model if there are none.
"""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from grammetry import __version__
from grammetry.config.plan import span
from grammetry.config.study import Classes, Estimator
from grammetry.models.vectors import Settings, Vectors
from grammetry.pipeline.measure import StatesSource, kept_geometry, measure_block
from grammetry.pipeline.worker import importing
from grammetry.progress import progress
from grammetry.store import keys
from grammetry.store.formats import DocumentReader
from grammetry.store.kept import Entry, Kept
from grammetry.store.means import group_means, mean_groups, write_means
from grammetry.store.paths import kept_folder
from grammetry.store.records import ModelRecord
from grammetry.store.states import Shelf, write_store
from grammetry.tables import write_csv

_VECTOR = {"value": "float32"}


@dataclass(frozen=True)
class Place:
    """Where a job runs. It decides no result."""

    study: Path
    device: str
    gpus: int


class _Model(ExitStack):
    """A model that is loaded, and takes its GPUs, only when a document has to be read."""

    def __init__(self, record: Path, settings: Settings, place: Place, threads: int) -> None:
        super().__init__()
        self.record, self.device = ModelRecord.read(record), "cpu"
        self.method = keys.states_method(self.record.digest, settings)
        self.provenance = self.record.facts | asdict(settings) | {"method": self.method}
        self.shelf = Shelf(kept_folder(place.study, "activations"))
        self._settings, self._place, self._threads = settings, place, threads

    def key(self, text: str, words: pd.DataFrame) -> str:
        return keys.states_key(self.method, keys.text_key(text, words))

    def prepare(self, text: str, words: pd.DataFrame) -> Callable[[], Vectors]:
        """A function that reads the document's stored states or, if none, runs the model."""
        if (key := self.key(text, words)) in self.shelf:
            return lambda: self.shelf[key]
        extract, made = self._loaded
        forward = extract.prepare(text, words)
        return lambda: replace(vectors := forward(), notes=vectors.notes | {"made": made})

    def run(self, text: str, words: pd.DataFrame) -> Vectors:
        return self.prepare(text, words)()

    @cached_property
    def _loaded(self) -> tuple[Any, dict[str, Any]]:
        record = self.record
        record.check_files()
        with importing():
            import torch

            from grammetry.models.extractor import Extractor
            from grammetry.models.gpus import own_gpus

        print("Loading", record.id, flush=True)
        torch.set_num_threads(self._threads)
        gpus = self.enter_context(own_gpus(self._place.device, self._place.gpus))
        self.device = f"cuda:{gpus[0]}" if gpus else "cpu"
        extract = Extractor(
            record.folder, self._settings, gpus, card=record.card, tokenizer=record.tokenizer
        )
        versions = {"grammetry": __version__} | {n: version(n) for n in ("torch", "transformers")}
        device = torch.cuda.get_device_name(gpus[0]) if gpus else "cpu"
        return extract, {"versions": versions, "device": device}


def store(
    folder: Path,
    model: Path,
    documents: Path,
    words: Path,
    block: str,
    settings: Settings,
    estimators: list[Estimator],
    keep: bool,
    place: Place,
    threads: int,
) -> None:
    """Store every document's states or, if they are not kept, just those still to be measured."""
    texts, tagged = DocumentReader(documents, "documents"), DocumentReader(words, "words")
    numbers = [number for number in span(block) if number in tagged]
    with _Model(model, settings, place, threads) as network:
        layers = range(network.record.layers + 1)
        measured = [(e, kept_geometry(place.study, network.method, e, layers)) for e in estimators]
        wanted = {n: keys.states_key(network.method, tagged.notes["text_keys"][n]) for n in numbers}
        notes = {"provenance": network.provenance}
        with write_store(folder, wanted, notes, network.shelf if keep else None) as (
            shelf,
            scratch,
        ):
            for number, key in progress(wanted.items(), len(wanted)):
                rows = tagged.read(number)
                due = any(keys.geometry_key(key, rows, e) not in kept for e, kept in measured)
                if due and key in shelf:
                    shelf.drop_if_damaged(key)
                if (due or keep) and key not in shelf:
                    shelf.add(key, network.run(texts.read(number)["text"].item(), rows), scratch)


def stream(
    geometry: Path,
    model: Path,
    documents: Path,
    words: Path,
    block: str,
    settings: Settings,
    estimator: Estimator,
    place: Place,
    threads: int,
    limit: int | None = None,
) -> None:
    """Measure each document right after its forward pass, and write no states."""
    texts = DocumentReader(documents, "documents")
    with _Model(model, settings, place, threads) as network:

        def read(number: int, key: str, rows: pd.DataFrame) -> tuple[Callable[[], Vectors], str]:
            return network.prepare(texts.read(number)["text"].item(), rows), network.device

        source = StatesSource(
            [n for n in span(block) if n in texts], network.provenance, read, limit
        )
        measure_block(geometry, source, words, "all", estimator, place.study, threads)


def means(
    folder: Path,
    model: Path,
    documents: Path,
    words: Path,
    block: str,
    settings: Settings,
    classes: Classes,
    place: Place,
    threads: int,
) -> None:
    """Keep, of each document, only the mean vector of each group of words."""
    texts, tagged = DocumentReader(documents, "documents"), DocumentReader(words, "words")
    groups = mean_groups(classes)
    with _Model(model, settings, place, threads) as network:
        record, found, used = network.record, {}, []

        def average(text: str, rows: pd.DataFrame) -> Entry:
            vectors = network.run(text, rows)
            tags = rows["upos"].iloc[vectors.words["word"]]
            values = group_means(vectors.array, tags, classes)
            return pa.table({"value": values.ravel()}), vectors.notes

        # A model's family is known only after its download, so a decoder has this job too.
        numbers = [n for n in span(block) if n in tagged and record.family == "encoder"]
        method = keys.key(keys.STAGE_VERSIONS["means"], network.method, classes)
        with Kept(kept_folder(place.study, "means", method), _VECTOR) as kept:
            for number in progress(numbers, len(numbers)):
                text, rows = texts.read(number)["text"].item(), tagged.read(number)
                used.append(keys.key(method, network.key(text, rows), rows["upos"].tolist()))
                values = kept.get(used[-1], average, text, rows)[0]["value"].to_numpy()
                found[number] = values.reshape(record.layers + 1, len(groups), record.width)
    write_means(folder, found.items(), groups, network.provenance | {"method": method}, used)


def label(
    labels: Path,
    documents: Path,
    model: Path,
    topics: dict[str, str],
    allow_pickle: bool,
    place: Place,
    threads: int,
) -> None:
    """Give each document the topic whose description a sentence encoder finds nearest."""
    sample = DocumentReader(documents, "documents").read_all()
    settings = Settings(windows=True, allow_pickle=allow_pickle)
    with _Model(model, settings, place, threads) as network:
        method = keys.key(keys.STAGE_VERSIONS["labels"], network.method)

        def embed(text: str) -> Entry:
            return pa.table({"value": sentence_vector(text, network.run)}), {}

        with Kept(kept_folder(place.study, "topics", method), _VECTOR) as kept:
            texts = [*topics.values(), *sample["text"]]
            vectors = [
                kept.get(keys.key(t), embed, t)[0]["value"].to_numpy()
                for t in progress(texts, len(texts))
            ]
    described = np.stack(vectors[: len(topics)])
    nearest = [list(topics)[np.argmax(described @ vector)] for vector in vectors[len(topics) :]]
    source = f"model-labelled by {network.record.id}"
    write_csv(sample[["document", "id"]].assign(label=nearest, source=source), labels)


def sentence_vector(text: str, extract: Callable[[str, pd.DataFrame], Vectors]) -> np.ndarray:
    """The mean of the last state over all the text's pieces, at unit length."""
    whole = pd.DataFrame({"start": [0], "end": [len(text)]})
    vector = extract(text, whole).array[-1].sum(axis=0)
    return vector / (np.linalg.norm(vector) or 1)
