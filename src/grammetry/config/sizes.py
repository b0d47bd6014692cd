"""How much disk, memory and time a study's jobs need, estimated before anything runs."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from grammetry.config.entries import Model
from grammetry.config.plan import Plan, Run, span

WORDS_PER_LENGTH = 1.5
"""A generous number of tagger words to a whitespace word. Prose has 1.2."""

_BASE_MB = 1500
"""The interpreter, its libraries and the small tables."""


@dataclass(frozen=True)
class Shape:
    layers: int
    width: int
    parameters: float
    """In millions."""

    @classmethod
    def of(cls, model: Model) -> "Shape":
        """What the entry declares. For the rest, a model of seven billion parameters."""
        return cls(model.layers or 32, model.width or 4096, model.parameters or 7000)

    def bytes(self, words: float) -> float:
        return 4 * (self.layers + 1) * words * self.width


@dataclass(frozen=True)
class Job:
    """The upper end of one block's size."""

    shape: Shape
    documents: int
    words: float
    """In one document."""

    @property
    def store_bytes(self) -> float:
        return self.documents * self.shape.bytes(self.words)

    @property
    def extraction_mb(self) -> int:
        """The weights as read and as float32, and a document's states as pieces and as words."""
        states = 6 * self.shape.bytes(self.words)
        return round(_BASE_MB + 6 * self.shape.parameters + states / 1e6)

    def geometry_mb(self, threads: int) -> int:
        """The first and last states' distances, and a layer's for each thread."""
        matrices = min((2 + threads) * 4 * self.words**2, 2e9)
        return round(
            _BASE_MB + (matrices + (2 + threads) * 24 * self.words * self.shape.width) / 1e6
        )

    def extraction_minutes(self, *, gpu: bool) -> int:
        flops = 2e6 * self.shape.parameters * 1.3 * self.words * self.documents
        loading = self.shape.parameters * 4 / 50
        return _minutes(loading + flops / (2e12 if gpu else 3e10) + self.store_bytes / 5e7)

    @property
    def geometry_minutes(self) -> int:
        flops = self.documents * (self.shape.layers + 1) * self.words**2 * self.shape.width
        return _minutes(flops / 1e10 + self.store_bytes / 5e7)


def _minutes(seconds: float) -> int:
    return 10 + round(seconds / 60)


def block_size(plan: Plan, sample: str, block: str, shape: Shape) -> Job:
    chosen = plan.samples[sample]
    per_length = WORDS_PER_LENGTH if chosen.length == "whitespace" else 1
    return Job(shape, len(span(block)), chosen.selection.max_words * per_length)


@dataclass(frozen=True)
class Lanes:
    """Bounds the activations on disk when they are deleted.

    The stores are dealt into lanes, and a store is written only once the one before it in its
    lane is measured. So the disk holds at most one store a lane, whatever the scheduler does.
    """

    plan: Plan

    @cached_property
    def stores(self) -> dict[tuple[Run, str], float]:
        """Each store, as its run and block of documents, with its estimated bytes."""
        plan = self.plan
        return {
            (run, block): block_size(
                plan, run.sample, block, Shape.of(plan.models[run.model])
            ).store_bytes
            for run in plan.extractions
            for block in plan.document_blocks(run.sample)
        }

    @cached_property
    def lanes(self) -> list[list[tuple[Run, str]]]:
        settings, stores = self.plan.study.activations, list(self.stores)
        fitting = max(int(settings.max_gb * 1e9 // max(self.stores.values())), 1)
        count = min(settings.max_blocks or fitting, len(stores))
        return [stores[lane::count] for lane in range(count)] if settings.mode == "delete" else []

    @cached_property
    def before(self) -> dict[tuple[Run, str], tuple[Run, str]]:
        """The store that each one waits for."""
        return {b: a for lane in self.lanes for a, b in pairwise(lane)}
