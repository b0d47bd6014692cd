"""How much disk, memory and time a study's jobs need, estimated before anything runs."""

from dataclasses import dataclass

from grammetry.config.entries import Model
from grammetry.config.limits import MAX_WORDS
from grammetry.config.plan import Plan, span

WORDS_PER_LENGTH = 1.5
"""A generous number of tagger words to a whitespace word. Prose has 1.2."""

_ROW_BYTES = 30
"""A generous size for a word's geometry at one layer, compressed."""

_BASE_MB = 1500
"""The interpreter, its libraries and the small tables."""


@dataclass(frozen=True)
class Shape:
    """A model's size; by default that of one with seven billion parameters."""

    layers: int = 32
    width: int = 4096
    parameters: float = 7000
    """In millions."""

    @classmethod
    def of(cls, model: Model) -> "Shape":
        """What the entry declares, and the default for the rest."""
        return cls(**model.model_dump(include={"layers", "width", "parameters"}, exclude_none=True))

    def bytes(self, words: float) -> float:
        return 4 * (self.layers + 1) * words * self.width


@dataclass(frozen=True)
class BlockSize:
    """The upper end of one block's size."""

    shape: Shape
    documents: int
    words: float
    """In one document."""

    @property
    def store_bytes(self) -> float:
        """The states, and the folders, metadata and checksums around them."""
        around = 64 * self.words + 32 * self.shape.layers + 28_000
        return 28_000 + self.documents * (self.shape.bytes(self.words) + around)

    @property
    def geometry_bytes(self) -> float:
        return _ROW_BYTES * self.documents * (self.shape.layers + 1) * self.words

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

    def extraction_minutes(self, device: str) -> int:
        flops = 2e6 * self.shape.parameters * 1.3 * self.words * self.documents
        loading = self.shape.parameters * 4 / 50
        return _minutes(
            loading + flops / (3e10 if device == "cpu" else 2e12) + self.store_bytes / 5e7
        )

    @property
    def geometry_minutes(self) -> int:
        flops = self.documents * (self.shape.layers + 1) * self.words**2 * self.shape.width
        return _minutes(flops / 1e10 + self.store_bytes / 5e7)


def _minutes(seconds: float) -> int:
    return 10 + round(seconds / 60)


def block_size(plan: Plan, sample: str, block: str, shape: Shape) -> BlockSize:
    chosen = plan.samples[sample]
    per_length = WORDS_PER_LENGTH if chosen.length == "whitespace" else 1
    return BlockSize(
        shape, len(span(block)), min(chosen.selection.max_words * per_length, MAX_WORDS)
    )


def slots(plan: Plan) -> int | None:
    """How many stores may be on disk at once, by the config alone; None if none is deleted."""
    settings = plan.study.activations
    if settings.mode != "delete":
        return None
    largest = max(
        block_size(
            plan, run.sample, plan.document_blocks(run.sample)[0], Shape.of(plan.models[run.model])
        ).store_bytes
        for run in plan.extractions
    )
    return settings.max_blocks or max(int(settings.max_gb * 1e9 // largest), 1)
