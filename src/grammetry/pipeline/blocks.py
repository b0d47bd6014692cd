"""The jobs that take a block of a study's documents through the engine.

Each does only the documents that the cache lacks, and loads no model if there are none.
"""

import json
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import asdict, replace
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from grammetry import __version__
from grammetry.atomic import write_text
from grammetry.config.load import MAIN
from grammetry.config.plan import Plan, Run, span
from grammetry.config.study import SURPRISAL, Estimator
from grammetry.corpus.excerpts import Tagged
from grammetry.digests import key
from grammetry.engine.measure import Model, measure_documents
from grammetry.engine.own_measures import load_measures, measure_digests
from grammetry.models.vectors import Settings, Vectors
from grammetry.pipeline.job import importing
from grammetry.progress import progress
from grammetry.store.cache import (
    STAGE_VERSIONS,
    GeometryCache,
    states_key,
    states_method,
    vector_cache,
)
from grammetry.store.formats import DocumentReader
from grammetry.store.geometry import columns, write_geometry
from grammetry.store.means import group_means, mean_groups, write_means
from grammetry.store.packs import Entry
from grammetry.store.paths import Paths, kept_folder
from grammetry.store.records import ModelRecord
from grammetry.store.states import Shelf, Store, write_store
from grammetry.store.words import read_sample
from grammetry.tables import write_csv


class StudyModel(ExitStack):
    """A study's model. It is loaded only when the cache lacks a document's states."""

    def __init__(
        self, plan: Plan, name: str, settings: Settings, texts: list[str], threads: int
    ) -> None:
        """A GPU keeps room for the longest of the `texts`."""
        super().__init__()
        self.study, self.device = Path(Paths(plan).root), "cpu"
        self.record = ModelRecord.read(Path(Paths(plan).model(name)))
        self.method = states_method(self.record.digest, settings)
        self.provenance = self.record.facts | asdict(settings) | {"method": self.method}
        self.shelf = Shelf(kept_folder(self.study, "activations"))
        self._settings, self._texts, self._threads = settings, texts, threads
        self._gpus = plan.study.extraction.device, plan.study.define.models[name].gpus

    @classmethod
    def of(cls, plan: Plan, run: Run, documents: dict[int, Tagged], threads: int) -> "StudyModel":
        entry, extraction = plan.models[run.model], plan.study.extraction
        settings = Settings(
            **plan.methods[run.variant].of_states,
            surprisal=SURPRISAL in estimator_of(plan, plan.extraction(run)).measures,
            dtype=extraction.dtype,
            windows=extraction.windows,
            allow_pickle=entry.allow_pickle,
            control=entry.control,
            seed=plan.study.seed if entry.control else 0,
        )
        return cls(
            plan, run.model, settings, [each.text for each, _ in documents.values()], threads
        )

    def key(self, text: str, words: pd.DataFrame) -> str:
        return states_key(self.method, text, words, self._settings.points)

    def prepare(self, text: str, words: pd.DataFrame) -> Callable[[], Vectors]:
        if (wanted := self.key(text, words)) in self.shelf:
            return lambda: self.shelf[wanted]
        extractor, made = self._loaded
        forward = extractor.prepare(text, words)
        return lambda: replace(vectors := forward(), notes=vectors.notes | {"made": made})

    def __call__(self, text: str, words: pd.DataFrame) -> Vectors:
        return self.prepare(text, words)()

    @cached_property
    def _loaded(self) -> tuple[Any, dict[str, Any]]:
        record = self.record
        record.check_files()
        with importing():
            import torch

            from grammetry.models.extractor import Extractor
            from grammetry.models.gpus import own_gpus
            from grammetry.models.pieces import Splitter

        print("Loading", record.id, flush=True)
        torch.set_num_threads(self._threads)
        gpus = self.enter_context(own_gpus(*self._gpus))
        split = Splitter(record.tokenizer) if gpus else None
        extractor = Extractor(
            record.folder,
            self._settings,
            gpus,
            card=record.card,
            tokenizer=record.tokenizer,
            longest=max(split(text).length for text in self._texts) if split else 0,
            device=self._gpus[0],
        )
        self.device = extractor.device
        versions = {"grammetry": __version__} | {n: version(n) for n in ("torch", "transformers")}
        return extractor, {"versions": versions, "device": extractor.hardware}


class _StoredStates:
    """Stands in for the model in a job that measures what `extract` has stored."""

    device = "cpu"

    def __init__(self, folder: Path, model: StudyModel) -> None:
        self._store, self._key = Store(folder), model.key

    def prepare(self, text: str, words: pd.DataFrame) -> Callable[[], Vectors]:
        return lambda: self._store.find(self._key(text, words))


def estimator_of(plan: Plan, run: Run) -> Estimator:
    """Variants, and the classifiers' documents, go without what only the curves need."""
    purpose = plan.samples[run.sample].purpose if run.variant == MAIN else None
    return plan.methods[run.variant].estimator(
        plan.study.classes,
        plan.study.seed,
        measures=measure_digests(plan.study.measures) if purpose in ("curves", "compare") else {},
        without_outliers=purpose == "curves" and run.model in plan.trained,
    )


def _documents(plan: Plan, run: Run, block: str) -> dict[int, Tagged]:
    paths = Paths(plan)
    return read_sample(
        Path(paths.documents(run.sample)), Path(paths.words(run.sample)), span(block)
    )


def _cache(model: StudyModel, estimator: Estimator, layers: str = "all") -> GeometryCache:
    chosen = range(model.record.layers + 1) if layers == "all" else span(layers)
    return GeometryCache(model.study, model.method, estimator, chosen)


def extract(folder: Path, plan: Plan, run: Run, block: str, threads: int) -> None:
    """Store every document's states or, if they are not kept, just those still to be measured."""
    keep, documents = plan.study.activations.mode == "keep", _documents(plan, run, block)
    with StudyModel.of(plan, run, documents, threads) as model:
        caches = [_cache(model, estimator_of(plan, reader)) for reader in plan.extractions[run]]
        with write_store(folder, model.provenance, model.shelf, keep) as add:
            for number, (document, words) in progress(documents.items()):
                keys = [cache.keys(document.text, words) for cache in caches]
                due = any(k["key"] not in c.packs for k, c in zip(keys, caches, strict=True))
                if due:
                    model.shelf.drop_if_damaged(keys[0]["states_key"])
                if due or keep:
                    add(number, keys[0]["states_key"], model, document.text, words)


def measure_block(
    geometry: Path,
    plan: Plan,
    run: Run,
    block: str,
    layers: str,
    threads: int,
    states: Path | None = None,
) -> None:
    """Write a block's geometry, from its stored `states` or else straight from the model."""
    estimator, documents = estimator_of(plan, run), _documents(plan, run, block)
    measures = load_measures(plan.study.measures) if estimator.measures else []
    with StudyModel.of(plan, run, documents, threads) as model:
        cache = _cache(model, estimator, layers)
        source: Model = _StoredStates(states, model) if states else model
        provenance = model.provenance | estimator.model_dump() | {"max_documents": plan.limit(run)}
        with cache.packs:
            done = measure_documents(
                progress(documents.values()),
                source,
                estimator,
                measures,
                cache=cache,
                threads=threads,
            )
            write_geometry(
                geometry, zip(documents, done, strict=True), provenance, columns(estimator)
            )
            cache.packs.adopt(geometry)


def means(folder: Path, plan: Plan, run: Run, block: str, threads: int) -> None:
    """Keep, of each document, only the mean vector of each group of words."""
    classes, documents, found, used = plan.study.classes, _documents(plan, run, block), {}, []
    with StudyModel.of(plan, run, documents, threads) as model:
        record, groups = model.record, mean_groups(classes)

        def average(text: str, words: pd.DataFrame) -> Entry:
            vectors = model(text, words)
            tags = words["upos"].iloc[vectors.words["word"]]
            values = group_means(vectors.array, tags, classes)
            return pa.table({"value": values.ravel()}), vectors.notes

        # A model's family is known only after its download, so a decoder has this job too.
        documents = documents if record.family == "encoder" else {}
        method = key(STAGE_VERSIONS["means"], model.method, classes)
        with vector_cache(model.study, "means", method) as cache:
            for number, (document, words) in progress(documents.items()):
                states = model.key(document.text, words)
                used.append(key(method, states, words["upos"].tolist()))
                values = cache.get(used[-1], average, document.text, words)[0]["value"].to_numpy()
                found[number] = values.reshape(record.layers + 1, len(groups), record.width)
    write_means(folder, found.items(), groups, model.provenance | {"method": method}, used)


def label(
    labels: Path, keys_file: Path, documents: Path, plan: Plan, corpus: str, threads: int
) -> None:
    """Give each document the topic whose description a sentence encoder finds nearest."""
    sample, labeller = (
        DocumentReader(documents, "documents").read_all(),
        plan.corpora[corpus].labeller,
    )
    assert labeller
    entry, topics = plan.study.define.models[labeller.model], labeller.topics
    texts = [*topics.values(), *sample["text"]]
    settings = Settings(windows=True, allow_pickle=entry.allow_pickle)
    with StudyModel(plan, labeller.model, settings, texts, threads) as model:

        def embed(text: str) -> Entry:
            return pa.table({"value": sentence_vector(text, model)}), {}

        with vector_cache(
            model.study, "topics", key(STAGE_VERSIONS["labels"], model.method)
        ) as cache:
            rows = [cache.get(key(text), embed, text)[0] for text in progress(texts)]
    described, read = np.split(np.stack([each["value"] for each in rows]), [len(topics)])
    nearest = [list(topics)[np.argmax(described @ vector)] for vector in read]
    source = f"model-labelled by {model.record.id}"
    write_csv(sample[["document", "id"]].assign(label=nearest, source=source), labels)
    write_text(keys_file, json.dumps(list(map(key, texts))))


def sentence_vector(text: str, extract: Callable[[str, pd.DataFrame], Vectors]) -> np.ndarray:
    """The mean of the last state over all the text's pieces, at unit length."""
    whole = pd.DataFrame({"start": [0], "end": [len(text)]})
    vector = extract(text, whole).array[-1].sum(axis=0)
    return vector / (np.linalg.norm(vector) or 1)
