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

from grammetry.pipeline.turns import waits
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
    writes = [call["stores"] for call in calls if call["function"] == "extract.store"]
    return Counter(call["function"] for call in calls), max(writes, default=0)


def blocks(calls):
    return calls["extract.store"], calls["measure.block"]


def stores(study):
    return list(study.results.glob("activations/*/*/*/*"))


def geometry_file(study, block):
    return study.results / f"geometry/main/prose.curves/tiny/{block}-{block}.all.parquet"


@pytest.mark.parametrize("seed", range(20))
def test_no_order_of_jobs_writes_a_store_too_many(seed):
    rng = random.Random(seed)
    slots, left = rng.randint(1, 5), rng.randint(0, 7)
    on_disk, to_write, gone = set(range(left)), list(range(left, 30)), set()
    pairs = list(waits(sorted(on_disk), to_write, slots))
    most = 0
    while to_write:
        ready = [s for s in to_write if all(old in gone for new, old in pairs if new == s)]
        if ready:
            on_disk.add(store := rng.choice(ready))
            to_write.remove(store)
            most = max(most, len(on_disk))
        else:
            on_disk.remove(store := rng.choice(sorted(on_disk)))
            gone.add(store)
    assert most == slots


def test_the_bound_holds_against_the_scheduler_and_one_lost_block_reruns_alone(study):
    calls, most = run(study, *AGAINST)
    assert (blocks(calls), most, stores(study)) == ((24, 24), 3, [])
    geometry_file(study, 1).unlink()
    assert run(study)[0] == {"extract.store": 1, "measure.block": 1}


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
    calls, most = run(study, *AGAINST, "--until", "measure_geometry")
    assert (blocks(calls), most) == ((6, 24), 3)


@pytest.mark.long
def test_only_new_work_is_done(study):
    run(study)
    for activations in ({"mode": "keep"}, {"mode": "delete", "max_gb": 1}):
        study.config["activations"] = activations
        assert run(study)[0] == {"check.study": 1}
    study.config["models"].append("second")
    study.config["define"]["models"]["second"] = {"like": "tiny", "control": "untrained"}
    (study.folder / "fail").write_text("check.study")
    assert run(study, fails=True)[0] == {"index.write": 1}
    (study.folder / "fail").unlink()
    assert blocks(run(study)[0]) == (24, 24)
    assert not run(study)[0]


@pytest.mark.long
def test_a_new_check_hides_no_lost_block_and_kept_stores_make_room(study):
    deleting, study.config["activations"] = study.config["activations"], {"mode": "keep"}
    assert run(study)[1] == 24
    study.config["activations"] = deleting
    for block in (0, 3, 6, 9, 20):
        geometry_file(study, block).unlink()
    (study.results / "activations/main/prose.curves/tiny/20-20/.snakemake_timestamp").unlink()
    (study.results / "activations/main/prose.curves/tiny/20-20").rmdir()
    calls, most = run(study, *AGAINST)
    assert (blocks(calls), stores(study)) == ((1, 5), [])
    assert most <= 3


@pytest.mark.long
def test_a_failed_extraction_leaves_no_block_under_the_old_settings(study):
    run(study)
    study.config["method"] = {"pooling": "first"}
    (study.folder / "fail").write_text("extract.store main prose.curves tiny 22-22")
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
