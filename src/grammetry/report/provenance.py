"""The job that records how a study's results were made."""

import json
import os
import platform
from collections import Counter, defaultdict
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from grammetry import __version__
from grammetry.atomic import write_text
from grammetry.config.plan import Plan
from grammetry.digests import sha256
from grammetry.store.formats import DocumentReader
from grammetry.store.paths import Paths
from grammetry.store.records import ModelRecord, TaggerRecord

_PACKAGES = (
    *("snakemake", "torch", "transformers", "tokenizers", "spacy", "numpy"),
    *("scipy", "numba", "pandas", "scikit-learn", "zarr"),
)


def record(
    provenance: Path,
    records: list[Path],
    taggers: list[Path],
    geometry: list[Path],
    tables: list[Path],
    plan: Plan,
    outputs: list[str],
) -> None:
    """`records` are those of the config's `models`, in order."""
    models, root = dict(zip(plan.models, records, strict=True)), Path(Paths(plan).root)
    config = plan.study.model_dump(exclude={"figures", "report", "local_folder"})
    config["define"] = {"models": plan.models, "corpora": plan.corpora}  # only those in use
    devices = {DocumentReader(path, "geometry").notes["provenance"]["device"] for path in geometry}
    content = {
        "finished": datetime.now(UTC).isoformat(timespec="minutes"),
        "versions": {"python": platform.python_version(), "grammetry": __version__}
        | {n: version(n) for n in _PACKAGES},
        "models": {n: ModelRecord.read(p).facts for n, p in models.items()},
        "taggers": [TaggerRecord.read(path).facts for path in taggers],
        "hardware": {
            "processor": _processor(),
            "cores": os.cpu_count(),
            "devices": sorted(devices - {None}),
        },
        "cost": _cost(root / "logs"),
        "outputs": outputs,
        "checksums": {str(path.relative_to(root)): sha256(path) for path in tables},
        "config": to_jsonable_python(config),
    }
    write_text(provenance, json.dumps(content, indent=2) + "\n")


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return f"{next(names, platform.processor())} ({platform.machine()})"


def _cost(logs: Path) -> dict[str, dict[str, float]]:
    """By rule: its jobs, the sums of their times and the largest memory, from their logs."""
    rules: dict[str, Any] = defaultdict(Counter)
    for path in sorted(logs.rglob("*.log")):
        _, done, figures = path.read_text(errors="replace").rpartition("done: ")
        if done and figures.startswith("{"):
            cost = json.loads(figures.splitlines()[0])
            rule = rules[path.relative_to(logs).parts[0].removesuffix(".log")]
            rule["peak_mb"] = max(rule["peak_mb"], cost.pop("peak_mb"))
            rule.update(jobs=1, **cost)
    return {name: {key: round(n) for key, n in rule.items()} for name, rule in rules.items()}
