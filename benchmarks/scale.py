"""Time and memory at ten times the corpus: `python benchmarks/scale.py`.

A tiny model goes over N and then 10 N made-up documents, in blocks of N, a thread a job, through
the curves, the classifiers and the controls. A job reports its costs on the last line of its log.
"""

import argparse
import json
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from tiny import save_model

from studies import offline_study

TARGETS = ("average_curves", "classification", "collect_controls")


def run(folder: Path, model: Path, documents: int, block: int) -> tuple[float, pd.DataFrame]:
    """The study's seconds, and each rule's jobs, CPU seconds and peak memory."""
    study = offline_study(folder, model, documents, controls=True, jobs={"documents": block})
    study.config["classifiers"] = study.config["curves"] | {"words": 1000, "repetitions": 2}
    study.config["activations"] = {"mode": "delete", "max_blocks": 2}
    start = time.monotonic()
    study.run(*TARGETS, "--max-threads", "1")
    seconds, logs = time.monotonic() - start, study.results / "logs"
    costs = pd.DataFrame(
        json.loads(path.read_text().rpartition("done:")[2])
        | {"rule": path.relative_to(logs).parts[0].removesuffix(".log")}
        for path in sorted(logs.rglob("*.log"), key=lambda path: path.stat().st_mtime)
    )
    columns = {"jobs": ("peak_mb", "size"), "cpu_s": ("cpu_seconds", "sum")}
    return seconds, costs.groupby("rule", sort=False).agg(**columns, peak_mb=("peak_mb", "max"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=60, help="N (default: 60)")
    n = parser.parse_args().documents
    with tempfile.TemporaryDirectory() as scratch:
        model = save_model(Path(scratch, "model"))
        (short, small), (long, large) = (
            run(Path(scratch, str(size)), model, size, n) for size in (n, 10 * n)
        )
    print(pd.concat({f"{n} documents": small, f"{10 * n} documents": large}, axis=1).to_string())
    print(f"\nWall time: {short:.0f} s and {long:.0f} s, {long / short:.1f} times")
    short, long = small["cpu_s"].sum(), large["cpu_s"].sum()
    print(f"CPU time of the jobs: {short:.0f} s and {long:.0f} s, {long / short:.1f} times")


if __name__ == "__main__":
    main()
