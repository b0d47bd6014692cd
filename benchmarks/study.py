"""What a whole study costs, beside the least that it could cost and beside another checkout.

    python benchmarks/study.py demo | small | many | loads | tests [--beside CHECKOUT]

demo   The demo, beside the stock forward passes of its documents. Downloads are made first.
small  Two short documents and a tiny model, beside one import of the libraries.
many   500 and 2,000 documents of 200 words, beside bare calls of `measure`.
loads  A tiny model, run as studies/paper.yaml and as config/one-gpu.yaml say: loads and bytes.
tests  `make test`, with this environment.

CPU time is that of every process of a run, so this needs Linux.
"""

import argparse
import ctypes
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pandas as pd
import torch
import transformers
import yaml

import grammetry

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "tests"))

from prose import write_treebank  # noqa: E402
from tiny import save_model  # noqa: E402

from studies import Study, offline_study  # noqa: E402

LIBRARIES = (
    "import snakemake.cli, torch, numba, zarr, pandas, pyarrow.parquet, scipy.stats, "
    "matplotlib.pyplot, sklearn.linear_model; "
    "from transformers import AutoTokenizer, ModernBertModel"
)


def cost(command: list[str], folder: Path, checkout: Path) -> tuple[float, float]:
    """Wall and CPU seconds."""
    ctypes.CDLL(None).prctl(36, 1)  # adopt what outlives the command, so that its time counts
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    env = os.environ | {"PYTHONPATH": str(checkout / "src")}
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    wall = time.monotonic() - start
    if done.returncode:
        raise SystemExit(done.stdout[-4000:] + done.stderr[-4000:])
    with suppress(ChildProcessError):
        while os.wait():
            pass
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def run(study: Study, *arguments: str) -> tuple[float, float]:
    return cost(study.command(*arguments, "--scheduler", "greedy"), study.folder, study.root)


def by_rule(study: Study) -> pd.DataFrame:
    """From the last line of each job's log."""
    logs = study.results / "logs"
    costs = pd.DataFrame(
        json.loads(path.read_text().rpartition("done:")[2])
        | {"rule": path.relative_to(logs).parts[0].removesuffix(".log")}
        for path in logs.rglob("*.log")
        if "done:" in path.read_text()
    )
    columns = {"jobs": ("peak_mb", "size"), "cpu_s": ("cpu_seconds", "sum")}
    return costs.groupby("rule").agg(**columns, peak_mb=("peak_mb", "max"))


def compare(name: str, found: tuple[float, float], least: tuple[float, float]) -> None:
    print(
        f"{name}: {found[0]:.1f} s and {found[1]:.1f} s of CPU, which is "
        f"{found[0] / least[0]:.2f} and {found[1] / least[1]:.2f} times the baseline",
        flush=True,
    )


@torch.inference_mode()
def bare_passes(results: Path) -> tuple[float, float]:
    """Stock transformers on the same documents and threads. Only the passes are timed."""
    torch.set_num_threads(2)
    wall = cpu = 0.0
    for path in results.glob("sources/models/*.json"):
        record = json.loads(path.read_text())
        split = transformers.AutoTokenizer.from_pretrained(record["folder"])
        model = transformers.AutoModel.from_pretrained(record["folder"], dtype="float32")
        for sample in results.glob("words/*/documents.parquet"):
            if record["family"] == "decoder" and sample.parent.suffix == ".topics":
                continue
            for text in pd.read_parquet(sample)["text"]:
                pieces, start = split(text, return_tensors="pt"), time.monotonic()
                began = time.process_time()
                model(input_ids=pieces["input_ids"], output_hidden_states=True)
                wall, cpu = wall + time.monotonic() - start, cpu + time.process_time() - began
    return wall, cpu


def demo(scratch: Path, checkouts: list[Path]) -> None:
    least = None
    for checkout in checkouts:
        config = yaml.safe_load((checkout / "config.yaml").read_text())
        study = Study(Path(tempfile.mkdtemp(dir=scratch)), config, checkout)
        run(study, "download")
        # The files are now cached. Checking and inspecting them is part of the demo.
        study.folder = Path(tempfile.mkdtemp(dir=scratch))
        found = run(study)
        if checkout == ROOT:
            print(by_rule(study).sort_values("cpu_s").tail(15).to_string())
        least = least or bare_passes(study.results)
        compare(str(checkout), found, least)
    print("The baseline: {:.1f} s and {:.1f} s of CPU".format(*least))


def small(scratch: Path, checkouts: list[Path]) -> None:
    """The least of three runs. The first also compiles the kernel and Python's modules."""
    model = save_model(scratch / "model")
    least = min(cost([sys.executable, "-c", LIBRARIES], scratch, ROOT) for _ in range(3))
    print("The baseline: {:.1f} s and {:.1f} s of CPU".format(*least))
    for checkout in checkouts:
        studies = [offline_study(Path(tempfile.mkdtemp(dir=scratch)), model, 2) for _ in range(3)]
        found = min(run(Study(study.folder, study.config, checkout)) for study in studies)
        compare(str(checkout), found, least)


def bare_measures(study: Study) -> float:
    """CPU seconds, with each document's states already in memory."""
    opened, seconds = grammetry.open_study(study.results), 0.0
    for number in range(study.config["curves"]["max_documents"]):
        document = opened.document(number)
        states, forms = document.states.__array__(), document.words["form"].tolist()
        began = time.process_time()
        grammetry.measure(states, forms=forms, threads=1)
        seconds += (time.process_time() - began) * (number > 0)  # the first loads the kernel
    return seconds


def many(scratch: Path, checkouts: list[Path]) -> None:
    model, tables = save_model(scratch / "model"), {}
    for checkout, size in [(ROOT, 500), (ROOT, 2000), *((other, 500) for other in checkouts[1:])]:
        study = offline_study(Path(tempfile.mkdtemp(dir=scratch)), model, size, controls=True)
        study.root, study.config["jobs"] = checkout, {"documents": 250}
        study.config["classifiers"] = study.config["curves"] | {"words": 1000, "repetitions": 2}
        wall, cpu = run(study, "--max-threads", "1")
        costs, bare = by_rule(study), bare_measures(study)
        ours = costs.loc[["measure_geometry", "group_words"], "cpu_s"].sum()
        print(
            f"{checkout}, {size} documents: {wall:.0f} s and {cpu:.0f} s of CPU. Measuring and "
            f"grouping take {ours:.1f} s, {ours / bare:.2f} times the bare calls' {bare:.1f} s.",
            flush=True,
        )
        tables.setdefault(f"{size} documents", costs)
    print(pd.concat(tables, axis=1).to_string())


def loads(scratch: Path, _: list[Path]) -> None:
    """Three selections of 96 documents each. The model has 22 layers, and is 256 wide."""
    model, labels = (
        save_model(scratch / "model", layers=22, hidden_size=256),
        scratch / "labels.csv",
    )
    labels.write_text("id,label\n" + "".join(f"doc{n},{n % 2}\n" for n in range(96)))
    for path in ("studies/paper.yaml", "config/one-gpu.yaml"):
        way = yaml.safe_load((ROOT / path).read_text())
        study = offline_study(Path(tempfile.mkdtemp(dir=scratch)), model, 96)
        config = study.config = study.config | {key: way[key] for key in ("activations", "jobs")}
        for part, length in (("curves", 25), ("classifiers", 20), ("topics", 10)):
            treebank = write_treebank(study.folder / f"{part}.conllu", 96, length)
            config["define"]["corpora"][part] = {"path": str(treebank), "labels_file": str(labels)}
            config[part] = config["curves"] | {"corpora": [part]}
        config["define"]["models"]["tiny"] |= {"layers": 22, "width": 256}
        before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_oublock
        run(study, "geometry", "topic_probe")
        written = 512 * (resource.getrusage(resource.RUSAGE_CHILDREN).ru_oublock - before)
        count = sum(
            log.read_text().count("Loading ") for log in study.results.glob("logs/**/*.log")
        )
        print(f"{path}: {count} loads, {written / 1e6:,.0f} MB written", flush=True)


def tests(_: Path, checkouts: list[Path]) -> None:
    """Each checkout's own recipe, without the step that builds its environment.

    They take turns, and the least of three runs counts. The first also downloads and compiles.
    """
    command = ["make", "test", "READY=", f"BIN={Path(sys.executable).parent}"]
    found: dict[Path, list[tuple[float, float]]] = {checkout: [] for checkout in checkouts}
    for checkout in checkouts * 3:
        found[checkout].append(cost(command, checkout, checkout))
    for checkout, runs in found.items():
        every = ", ".join(f"{wall:.0f}" for wall, _ in runs)
        compare(f"{checkout} ({every} s)", min(runs), min(found[checkouts[-1]]))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    benchmarks = {each.__name__: each for each in (demo, small, many, loads, tests)}
    parser.add_argument("benchmark", choices=benchmarks)
    parser.add_argument("--beside", type=Path, nargs="*", default=[], metavar="CHECKOUT")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        checkouts = [ROOT, *(path.resolve() for path in arguments.beside)]
        benchmarks[arguments.benchmark](Path(scratch), checkouts)


if __name__ == "__main__":
    main()
