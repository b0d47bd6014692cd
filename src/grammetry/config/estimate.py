"""What a study will take, as text, from its config alone."""

from collections.abc import Mapping
from typing import Any

from tabulate import tabulate

from grammetry.config.plan import Plan
from grammetry.config.sizes import BlockSize, Shape, block_size, slots

THREADS = 4
"""Of a geometry job, where the machine has as many."""


def estimate(plan: Plan, shapes: Mapping[str, Shape]) -> str:
    rows = [_row(plan, model, shape) for model, shape in shapes.items()]
    stores = [
        job.store_bytes / 1e9
        for run in plan.extractions
        for job in _jobs(plan, run.sample, shapes[run.model])
    ]
    lines = [
        f"The study {plan.study.study}, if every selection fills with its longest documents:\n",
        tabulate(rows, headers="keys", floatfmt=",.1f", intfmt=","),
        "",
        _activations(plan, stores),
        f"Geometry and means stay on disk: {_gb(sum(row['results GB'] for row in rows))}.",
        "RAM is for one job. `--dry-run` lists every job, the small ones too.",
    ]
    lines += [
        f"{model} declares no shape, so until its download it counts as a 7B model."
        for model, shape in shapes.items()
        if shape == Shape()
    ]
    return "\n".join(lines)


def _row(plan: Plan, model: str, shape: Shape) -> dict[str, Any]:
    def jobs(samples: list[str]) -> list[BlockSize]:
        return [job for sample in samples for job in _jobs(plan, sample, shape)]

    streaming = plan.study.activations.mode == "stream"
    measured = jobs([run.sample for run in plan.runs if run.model == model])
    stored = [] if streaming else jobs([r.sample for r in plan.extractions if r.model == model])
    topics = [sample.name for sample in plan.samples.values() if sample.purpose == "topics"]
    averaged = jobs(topics if model in plan.trained else [])
    groups = 3 + len(plan.study.classes.tags)
    kept = sum(job.geometry_bytes for job in measured)
    kept += sum(shape.bytes(groups * job.documents) for job in averaged)
    kept *= 2  # once by document under its key, and once in its block
    geometry_mb = max(job.geometry_mb(THREADS) for job in measured)
    model_mb = max(job.extraction_mb for job in measured + averaged)
    return {
        "model": model,
        "model jobs": len(measured if streaming else stored) + len(averaged),
        "RAM GB": (model_mb + streaming * geometry_mb) / 1e3,
        "geometry jobs": 0 if streaming else len(measured) * len(plan.layer_blocks(model)),
        "their RAM GB": 0.0 if streaming else geometry_mb / 1e3,
        "activations GB": sum(job.store_bytes for job in stored) / 1e9,
        "results GB": kept / 1e9,
    }


def _jobs(plan: Plan, sample: str, shape: Shape) -> list[BlockSize]:
    return [block_size(plan, sample, block, shape) for block in plan.document_blocks(sample)]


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
