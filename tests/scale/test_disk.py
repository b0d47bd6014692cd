"""The budget of activations on disk, and which blocks run again."""

import json
import random
import shlex
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pytest

from grammetry.config.load import load_study
from grammetry.config.plan import Plan
from grammetry.config.sizes import waits
from studies import ROOT, offline_study

AGAINST = ("--prioritize", "extract_activations", "--set-threads", "extract_activations=1")
"""Extraction goes first, and fits where geometry does not."""


@pytest.fixture
def study(tmp_path):
    """24 blocks, three at a time, in a Snakefile of its own in which every job is a stand-in."""
    study = offline_study(tmp_path, tmp_path / "model", documents=24, jobs={"documents": 1})
    study.config["activations"] = {"mode": "delete", "max_blocks": 3}
    (tmp_path / "model").mkdir()
    python = shlex.join([sys.executable, "-IS", str(Path(__file__).with_name("stand_in.py"))])
    workflow = str(ROOT / "workflow" / "Snakefile")
    (tmp_path / "Snakefile").write_text(f"include: {workflow!r}\nPYTHON = {python!r}\n")
    study.root = tmp_path
    return study


def run(study, *arguments, **options):
    """The calls of each function, and the most stores that were on disk."""
    notes = study.folder / "calls.jsonl"
    notes.write_text("")
    study.run_forked("geometry", "--scheduler", "greedy", *arguments, **options)
    calls = [json.loads(line) for line in notes.read_text().splitlines()]
    writes = [call["stores"] for call in calls if call["function"] == "blocks.extract"]
    return Counter(call["function"] for call in calls), max(writes, default=0)


def blocks(calls):
    return calls["blocks.extract"], calls["blocks.measure_block"]


def stores(study):
    return list(study.results.glob("activations/*/*/*/*"))


def geometry_file(study, block):
    return study.results / f"geometry/main/prose.curves/tiny/{block}-{block}.all.parquet"


@pytest.mark.parametrize("seed", range(20))
def test_no_order_of_jobs_writes_a_store_too_many(seed):
    rng = random.Random(seed)
    slots, on_disk, gone, most = rng.randint(1, 5), [], set(), 0
    activations = {"mode": "delete", "max_blocks": slots}
    plan = Plan(load_study({"study": "s", "activations": activations, "jobs": {"documents": 5}}))
    to_write = [(run, block) for run in plan.extractions for block in plan.document_blocks(run)]
    after = waits(plan)
    while to_write:
        if ready := [block for block in to_write if block not in after or after[block] in gone]:
            on_disk.append(to_write.pop(to_write.index(rng.choice(ready))))
            most = max(most, len(on_disk))
        else:
            gone.add(on_disk.pop(rng.randrange(len(on_disk))))
    assert most == slots


def test_the_bound_holds_against_the_scheduler_and_for_a_lost_block(study):
    calls, most = run(study, *AGAINST)
    assert (blocks(calls), most, stores(study)) == ((24, 24), 3, [])
    geometry_file(study, 1).unlink()
    calls, most = run(study, *AGAINST)
    assert (blocks(calls), most, stores(study)) == ((8, 8), 1, [])  # it, and those that wait for it


@pytest.mark.long
def test_a_changed_estimator_redoes_every_block_within_the_bound(study):
    run(study)
    study.config["method"] = {"alpha": 0.05}
    study.config["activations"]["max_blocks"] = 2
    calls, most = run(study, *AGAINST)
    assert (blocks(calls), most, calls["check.study"]) == ((24, 24), 2, 1)


@pytest.mark.long
def test_a_store_waits_for_every_job_that_reads_it(study):
    study.config |= {"variants": {"cosine": {"metric": "cosine"}}}
    study.config["jobs"] = {"documents": 4, "layers": 4}
    calls, most = run(study, *AGAINST)
    assert (blocks(calls), most) == ((6, 24), 3)


@pytest.mark.long
def test_a_refused_study_keeps_its_results_and_kept_stores_make_room(study):
    deleting, study.config["activations"] = study.config["activations"], {"mode": "keep"}
    assert run(study)[1] == 24
    study.config["activations"] = deleting
    (study.folder / "fail").write_text("check.study")
    run(study, fails=True)
    assert len(stores(study)) == 24 and geometry_file(study, 3).exists()
    (study.folder / "fail").unlink()
    calls, most = run(study, *AGAINST)
    assert (blocks(calls), most, stores(study)) == ((24, 24), 3, [])
    assert not run(study)[0]


@pytest.mark.long
def test_a_failed_extraction_leaves_no_block_under_the_old_settings(study):
    run(study)
    study.config["method"] = {"pooling": "first"}
    (study.folder / "fail").write_text("blocks.extract main prose.curves tiny 22-22")
    assert blocks(run(study, "--keep-going", fails=True)[0]) == (23, 23)
    (study.folder / "fail").unlink()
    assert blocks(run(study)[0]) == (1, 1)


@pytest.mark.long
def test_one_lane_of_400_blocks(study):
    study.config["curves"]["max_documents"] = 400
    study.config["activations"]["max_blocks"] = 1
    calls, most = run(study, "--quiet", "all")
    assert (blocks(calls), most) == ((400, 400), 1)


@pytest.mark.long
def test_real_activations_stay_within_max_gb(tagged, clean):
    """Twenty blocks of about 200 kB, watched as they are written."""
    budget = 1.4e6
    tagged.config["jobs"] = {"documents": 1}
    tagged.config["activations"] = {"mode": "delete", "max_gb": budget / 1e9}
    folder, sizes = tagged.results / "activations", {0}
    command = tagged.command("average_curves", *AGAINST, "--quiet", "all")
    with subprocess.Popen(command, cwd=tagged.folder) as process:
        while process.poll() is None:
            with suppress(FileNotFoundError):
                sizes.add(sum(path.stat().st_size for path in folder.rglob("*")))
            time.sleep(0.1)
    assert process.returncode == 0
    assert budget / 4 < max(sizes) <= budget
    assert not stores(tagged)
    # The forward pass had one thread here and two there, which torch rounds differently.
    for name in ("cid", "cii"):
        pd.testing.assert_frame_equal(tagged.table(name), clean.table(name), rtol=1e-5)
