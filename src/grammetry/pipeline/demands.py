"""What the jobs that run a model will need, and what the check is to hold the study to."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from grammetry.config.plan import Plan, Purpose, Run
from grammetry.config.sizes import BlockSize, Shape, block_size, slots
from grammetry.store.paths import Paths


def shape_of(paths: Paths, model: str) -> Shape:
    """A model's real shape once it is downloaded, and until then what its entry declares."""
    if not (record := Path(paths.model(model))).exists():
        return Shape.of(paths.plan.models[model])
    found = json.loads(record.read_bytes())
    return Shape(found["layers"], found["width"], found["parameters"])


def block_demands(paths: Paths, run: Run, block: str) -> BlockSize:
    return block_size(paths.plan, run.sample, block, shape_of(paths, run.model))


def gpu_resources(plan: Plan, model: Callable[[Any], str] = lambda w: w.model) -> dict[str, Any]:
    """Slurm may spread a job's GPUs over several nodes unless it is told that there is one."""
    if plan.study.extraction.device == "cpu":
        return {}
    return {"gpu": lambda w: plan.study.define.models[model(w)].gpus, "nodes": 1}


def check_settings(paths: Paths) -> dict[str, Any]:
    """The arguments of `check.study`."""
    plan, study = paths.plan, paths.plan.study

    def files(model: str, sample: str) -> dict[str, Any]:
        return {"record": paths.model(model), "documents": paths.documents(sample)}

    uses = [
        files(name, sample.name)
        | {"model": name, "measured": sample.purpose != "topics", "is_null": bool(model.control)}
        | {"declared": model.model_dump(include={"layers", "width"})}
        for sample in plan.samples.values()
        for name, model in plan.models.items()
    ]
    budget = slots(plan) and {
        "extractions": [
            files(run.model, run.sample) | {"block_length": plan.block_length(run.sample)}
            for run in plan.extractions
        ],
        "slots": slots(plan),
        "max_gb": study.activations.max_gb,
    }
    parts: tuple[Purpose, ...] = ("curves", "classifiers")
    side_by_side = [
        {c: paths.documents(plan.sample(part, c).name) for c in getattr(study, part).corpora}
        for part in parts
    ]
    windows = study.extraction.windows
    return {"uses": uses, "windows": windows, "budget": budget, "side_by_side": side_by_side}
