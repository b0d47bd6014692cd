"""Where a job gets a document's states: from the study's model, or from what it stored."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import asdict, replace
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from grammetry import __version__
from grammetry.config.load import AS_MANY, MAIN
from grammetry.config.plan import Plan, Run
from grammetry.config.study import SURPRISAL, Estimator
from grammetry.corpus.excerpts import Tagged
from grammetry.engine.own_measures import measure_digests
from grammetry.models.vectors import Settings, Vectors
from grammetry.pipeline.job import importing
from grammetry.store.cache import (
    states_key,
    states_method,
)
from grammetry.store.paths import Paths, kept_folder
from grammetry.store.records import ModelRecord
from grammetry.store.states import Shelf, Store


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
            **plan.method(run).of_states,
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


class StoredStates:
    """Stands in for the model in a job that measures what `extract` has stored."""

    device = "cpu"

    def __init__(self, folder: Path, model: StudyModel) -> None:
        self._store, self._key = Store(folder), model.key

    def prepare(self, text: str, words: pd.DataFrame) -> Callable[[], Vectors]:
        return lambda: self._store.find(self._key(text, words))


def estimator_of(plan: Plan, run: Run) -> Estimator:
    """Variants, and the classifiers' documents, go without what only the curves need."""
    purpose = plan.samples[run.sample].purpose if run.variant == MAIN else None
    return plan.method(run).estimator(
        plan.study.classes,
        plan.study.seed,
        measures=measure_digests(plan.study.measures) if purpose in ("curves", "compare") else {},
        without_outliers=purpose == "curves" and run.model in plan.trained,
        as_many=run.variant == AS_MANY,
    )
