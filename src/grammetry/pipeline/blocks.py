"""The jobs that take a block of a study's documents through the engine.

Each does only the documents that the cache lacks, and loads no model if there are none.
"""

import json
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from grammetry.atomic import write_text
from grammetry.config.plan import Plan, Run, span
from grammetry.config.study import Estimator
from grammetry.corpus.excerpts import Tagged
from grammetry.digests import key
from grammetry.engine.measure import Model, measure_documents, measure_words
from grammetry.engine.own_measures import load_measures
from grammetry.models.vectors import Settings, Vectors
from grammetry.pipeline.model import StoredStates, StudyModel, estimator_of
from grammetry.pipeline.pooled import PooledVectors
from grammetry.progress import progress
from grammetry.store.cache import (
    STAGE_VERSIONS,
    GeometryCache,
    vector_cache,
)
from grammetry.store.formats import DocumentReader
from grammetry.store.geometry import columns, write_geometry
from grammetry.store.means import group_means, mean_groups, write_means
from grammetry.store.packs import Entry
from grammetry.store.paths import Paths
from grammetry.store.states import write_store
from grammetry.store.words import read_sample
from grammetry.tables import write_csv


def _documents(plan: Plan, run: Run, block: str) -> dict[int, Tagged]:
    paths = Paths(plan)
    return read_sample(
        Path(paths.documents(run.sample)), Path(paths.words(run.sample)), span(block)
    )


def _cache(model: StudyModel, estimator: Estimator, layers: str = "all") -> GeometryCache:
    chosen = range(model.record.layers + 1) if layers == "all" else span(layers)
    return GeometryCache(model.study, model.method, estimator, chosen)


Task = Callable[[Vectors], Any]
"""Makes something of one document's states, and puts it into the cache."""


def _due(
    model: StudyModel,
    plan: Plan,
    run: Run,
    readers: list[Run],
    documents: dict[int, Tagged],
    threads: int,
) -> dict[str, list[Task]]:
    """What the cache lacks of the readers' geometry and the run's pooled words, by states' key."""

    def geometry(words: pd.DataFrame, estimator: Estimator, vectors: Vectors) -> Entry:
        return measure_words(vectors, words, estimator, threads=threads, device=model.device)

    due = defaultdict[str, list[Task]](list)
    for cache in (_cache(model, estimator_of(plan, reader)) for reader in readers):
        packs = model.enter_context(cache.packs)
        for document, words in documents.values():
            if (keys := cache.keys(document.text, words))["key"] not in packs:
                make = partial(geometry, words, cache.estimator)
                due[keys["states_key"]].append(partial(packs.get, keys["key"], make))
    if run in plan.pooled_runs:
        pooled = PooledVectors(model, plan, run)
        for number, own, take in pooled.wanted(documents):
            if own not in pooled.packs:
                document, words = documents[number]
                due[model.key(document.text, words)].append(partial(pooled.packs.get, own, take))
    return due


def extract(folder: Path, plan: Plan, run: Run, block: str, threads: int) -> None:
    """Store every document's states or, if they are not kept, just those that are still needed."""
    keep, documents = plan.study.activations.mode == "keep", _documents(plan, run, block)
    with StudyModel.of(plan, run, documents, threads) as model:
        due = _due(model, plan, run, plan.extractions[run], documents, threads)
        with write_store(folder, model.provenance, model.shelf, keep) as add:
            for number, (document, words) in progress(documents.items()):
                if (states := model.key(document.text, words)) in due:
                    model.shelf.drop_if_damaged(states)
                if keep or states in due:
                    add(number, states, model, document.text, words)


@dataclass
class _Sharing:
    """Stands in for the model when states are streamed, so that one pass serves all who need it."""

    model: StudyModel
    due: dict[str, list[Task]]

    @property
    def device(self) -> str:
        return self.model.device

    def prepare(self, text: str, words: pd.DataFrame) -> Callable[[], Vectors]:
        forward, tasks = (
            self.model.prepare(text, words),
            self.due.pop(self.model.key(text, words), []),
        )

        def shared() -> Vectors:
            vectors = forward()
            for task in tasks:
                task(vectors)
            return vectors

        return shared


def measure_block(
    geometry: Path,
    plan: Plan,
    run: Run,
    block: str,
    layers: str,
    threads: int,
    states: Path | None = None,
) -> None:
    """Write a block's geometry, from its stored `states` or else straight from the model.

    When states are streamed, the first run that reads them also fills the cache for the others.
    """
    estimator, documents = estimator_of(plan, run), _documents(plan, run, block)
    measures = load_measures(plan.study.measures) if estimator.measures else []
    with StudyModel.of(plan, run, documents, threads) as model:
        cache, due = _cache(model, estimator, layers), {}
        if not states and run in plan.extractions:
            due = _due(model, plan, run, plan.extractions[run][1:], documents, threads)
        source: Model = StoredStates(states, model) if states else _Sharing(model, due)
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
        for document, words in documents.values():
            if due and model.key(document.text, words) in due:  # needed by the others alone
                source.prepare(document.text, words)()


def keep_pooled(
    keys_file: Path, plan: Plan, run: Run, block: str, threads: int, states: Path | None = None
) -> None:
    """Put the vectors of the block's pooled words into the cache, and write their keys."""
    documents, numbers = _documents(plan, run, block), {}
    with StudyModel.of(plan, run, documents, threads) as model:
        source: Model = StoredStates(states, model) if states else model
        pooled = PooledVectors(model, plan, run)
        for number, own, make in pooled.wanted(documents):
            numbers[own], (document, words) = number, documents[number]
            if own not in pooled.packs:
                pooled.packs.get(own, make, source.prepare(document.text, words)())
    write_text(keys_file, json.dumps(numbers))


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
