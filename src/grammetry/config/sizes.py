"""How much disk, memory and time a study's jobs need, estimated before anything runs."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from tabulate import tabulate

from grammetry.config.entries import Model
from grammetry.config.limits import MAX_WORDS, POOLED_RESERVE
from grammetry.config.plan import Plan, Run, span
from grammetry.config.study import Pooled

WORDS_PER_LENGTH = 1.5
"""A generous number of tagger words to a whitespace word. Prose has 1.2."""

PIECES_PER_WORD = 1.5
"""Generous for English, which has about 1.1 to a tagger's word."""

_ROW_BYTES = 50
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
    if any(method.points == "pieces" for method in plan.methods.values()):
        per_length *= PIECES_PER_WORD
    return BlockSize(
        shape, len(span(block)), min(chosen.selection.max_words * per_length, MAX_WORDS)
    )


def pooled_bytes(pooled: Pooled, shape: Shape) -> float:
    """The vectors that are kept of one corpus, from which its pooled clouds are drawn."""
    return shape.bytes(2 * pooled.forms * pooled.occurrences * POOLED_RESERVE)


def pooled_mb(pooled: Pooled, shape: Shape) -> int:
    """Those vectors as they are read and once joined, and the measuring of a cloud."""
    cloud = BlockSize(shape, 1, 2 * pooled.forms * pooled.occurrences)
    return cloud.geometry_mb(THREADS) + round(2.5 * pooled_bytes(pooled, shape) / 1e6)


def slots(plan: Plan) -> int | None:
    """How many stores may be on disk at once, by the config alone; None if none is deleted."""
    settings = plan.study.activations
    if settings.mode != "delete":
        return None
    largest = max(
        block_size(
            plan, run.sample, plan.document_blocks(run)[0], Shape.of(plan.models[run.model])
        ).store_bytes
        for run in plan.extractions
    )
    return settings.max_blocks or max(int(settings.max_gb * 1e9 // largest), 1)


def waits(plan: Plan) -> dict[tuple[Run, str], tuple[Run, str]]:
    """For a block of states, the earlier one that all its readers must finish with before it is
    written.

    Each waits until the one `slots` places before it has been measured, and so deleted. Then no
    more than `slots` are on disk, in whatever order the jobs run.
    """
    if not (count := slots(plan)):
        return {}
    blocks = [(run, block) for run in plan.extractions for block in plan.document_blocks(run)]
    return dict(zip(blocks[count:], blocks, strict=False))


THREADS = 4
"""Of a geometry job, where the machine has as many."""


def estimate(plan: Plan, shapes: Mapping[str, Shape]) -> str:
    rows = [_row(plan, model, shape) for model, shape in shapes.items()]
    stores = [
        job.store_bytes / 1e9
        for run in plan.extractions
        for job in _jobs(plan, run, shapes[run.model])
    ]
    lines = [
        f"The study {plan.study.study}, if every selection fills with its longest documents:\n",
        tabulate(rows, headers="keys", floatfmt=",.1f", intfmt=","),
        "",
        _activations(plan, stores),
        f"Geometry and kept vectors stay on disk: {_gb(sum(row['results GB'] for row in rows))}.",
        "RAM is for one job. `--dry-run` lists every job, the small ones too.",
    ]
    lines += [
        f"{model} declares no shape, so until its download it counts as a 7B model."
        for model, shape in shapes.items()
        if shape == Shape()
    ]
    return "\n".join(lines)


def _row(plan: Plan, model: str, shape: Shape) -> dict[str, Any]:
    def jobs(runs: Iterable[Run]) -> list[BlockSize]:
        return [job for run in runs if run.model == model for job in _jobs(plan, run, shape)]

    streaming = plan.study.activations.mode == "stream"
    measured = jobs(plan.runs)
    read = jobs(plan.extractions)
    averaged = jobs(plan.runs_of("topics"))
    groups = 3 + len(plan.study.classes.tags)
    kept = sum(job.geometry_bytes for job in measured)
    kept += 2 * sum(shape.bytes(groups * job.documents) for job in averaged)  # with their cache
    kept += len(plan.study.pooled.corpora) * pooled_bytes(plan.study.pooled, shape)
    geometry_mb = max(job.geometry_mb(THREADS) for job in measured)
    model_mb = max(job.extraction_mb for job in measured + averaged)
    return {
        "model": model,
        "model jobs": len(read) + len(averaged),
        "RAM GB": (model_mb + streaming * geometry_mb) / 1e3,
        "geometry jobs": len(measured) * len(plan.layer_blocks(model)) - streaming * len(read),
        "their RAM GB": geometry_mb / 1e3,
        "activations GB": 0.0 if streaming else sum(job.store_bytes for job in read) / 1e9,
        "results GB": kept / 1e9,
    }


def _jobs(plan: Plan, run: Run, shape: Shape) -> list[BlockSize]:
    return [block_size(plan, run.sample, block, shape) for block in plan.document_blocks(run)]


def _activations(plan: Plan, stores: list[float]) -> str:
    settings = plan.study.activations
    if settings.mode == "stream":
        return "Activations are streamed, and none is written."
    if (count := slots(plan)) is None:
        return f"Activations are kept: {_gb(sum(stores))}. `activations.mode: delete` bounds them."
    at_once = sorted(stores)[-count:]
    text = (
        f"Activations are deleted once measured. At worst {len(at_once)} of {len(stores):,} blocks "
        f"are on disk: {_gb(sum(at_once))}, of a budget of {settings.max_gb:g} GB."
    )
    if sum(at_once) > settings.max_gb:
        text += "\nIf the real documents need as much, the study is refused before any extraction."
    return text


def _gb(amount: float) -> str:
    return f"{amount:,.0f} GB" if amount >= 100 else f"{amount:.3g} GB"
