"""Kills, damage and a full disk end in the clean run's tables, or in the file and the cure."""

import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import time

import pytest

from grammetry.errors import InputError
from grammetry.pipeline import blocks
from grammetry.pipeline.run import lock_study
from grammetry.store.geometry import MeasuredSample
from studies import job_call

RUN = "main/prose.curves/tiny"
STORE = f"activations/{RUN}/10-19"
GEOMETRY = [f"geometry/{RUN}/{block}.all.parquet" for block in ("0-9", "10-19")]
WORDS = "words/prose.curves/words.parquet"
TARGETS = ("geometry", "average_curves")
SHARD = "states.zarr/13/c.0.0.0"


def truncate(path):
    os.truncate(path, path.stat().st_size // 2)


def flip(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 3 : len(content) // 3 + 4096] = bytes(4096)
    path.write_bytes(content)


@pytest.mark.parametrize(
    ("harm", "part"),
    [
        (truncate, SHARD),
        (flip, SHARD),
        (os.unlink, SHARD),
        (shutil.rmtree, "states.zarr/13"),
        (truncate, "states.zarr/13/zarr.json"),
        (truncate, "states.zarr/zarr.json"),
        (shutil.rmtree, "states.zarr"),
    ],
)
def test_a_damaged_store_is_named_and_never_measured(copied, tmp_path, harm, part):
    harm(copied.results / STORE / part)
    with pytest.raises(InputError, match=f"{STORE} is damaged.*Delete it"):
        measure_anew(copied, tmp_path / "out.parquet")
    assert not list(tmp_path.glob("*.parquet"))


def measure_anew(study, path, layers="all"):
    shutil.rmtree(study.results / "geometry/.kept")
    blocks.measure_block(
        path, study.plan, study.plan.runs[0], "10-19", layers, 1, study.results / STORE
    )


@pytest.mark.parametrize("harm", [truncate, flip])
def test_damaged_geometry_is_named(copied, harm):
    harm(copied.results / GEOMETRY[1])
    with pytest.raises(InputError, match=f"{GEOMETRY[1]} is damaged.*Delete it"):
        list(MeasuredSample(copied.results / WORDS, [copied.results / g for g in GEOMETRY]))


def test_nothing_is_averaged_over_a_gap(copied, tmp_path):
    words, first, part = copied.results / WORDS, copied.results / GEOMETRY[0], tmp_path / "part"
    with pytest.raises(InputError, match="lacks document 10"):
        MeasuredSample(words, [first])
    measure_anew(copied, part, "0-3")
    with pytest.raises(InputError, match="lacks a layer of document 10"):
        list(MeasuredSample(words, [first, part]))


def files_up_to(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@pytest.mark.parametrize("room", [20_000, pytest.param(0, marks=pytest.mark.long)])
def test_a_full_disk_under_geometry_is_named(copied, tmp_path_factory, room):
    tmp_path = tmp_path_factory.mktemp("full")
    files = {"geometry": tmp_path / "out.parquet", "states": copied.results / STORE}
    wildcards = vars(copied.plan.runs[0]) | {"block": "10-19", "layers": "all"}
    call = job_call(
        "pipeline.blocks.measure_block", files, wildcards=wildcards, config=copied.config
    )
    done = subprocess.run(
        [sys.executable, "-m", "grammetry.pipeline", tmp_path / "log"],
        input=json.dumps(call, default=str),
        capture_output=True,
        text=True,
        preexec_fn=files_up_to(room),
    )
    assert done.returncode
    assert f"no room to write {tmp_path / 'out.parquet'}" in done.stderr
    assert "Traceback" not in done.stderr + (tmp_path / "log").read_text()
    assert [path.name for path in tmp_path.iterdir()] == ["log"]


def assert_explained(study, output, message):
    assert message in output
    logs = (path.read_text() for path in study.results.rglob("*.log"))
    assert "Traceback" not in output + "".join(logs)


@pytest.mark.long
def test_each_error_s_cure_ends_in_the_clean_tables(finished, assert_clean):
    truncate(finished.results / GEOMETRY[1])
    output = finished.run(*TARGETS, fails=True)
    assert_explained(finished, output, f"{GEOMETRY[1]} is damaged")

    (finished.results / GEOMETRY[1]).unlink()
    for stage in ("geometry", "activations"):  # or the block would just be put together again
        shutil.rmtree(finished.results / stage / ".kept")
    (finished.results / STORE / SHARD).unlink()
    output = finished.run(*TARGETS, fails=True)
    assert_explained(finished, output, f"{STORE} is damaged")

    shutil.rmtree(finished.results / STORE)
    output = finished.run(*TARGETS, fails=True, preexec_fn=files_up_to(100_000))
    assert_explained(finished, output, f"no room to write results/small/{STORE}")
    assert not list(finished.results.rglob(".partial.*"))

    kept = (finished.results / GEOMETRY[0]).stat().st_mtime_ns
    finished.run(*TARGETS)
    assert (finished.results / GEOMETRY[0]).stat().st_mtime_ns == kept
    assert_clean(finished)


def kill_at(study, pattern):
    """Start the study, and kill all its processes while a file of this pattern is being written."""
    command = study.command("average_curves", "--quiet", "all")
    with subprocess.Popen(command, cwd=study.folder, start_new_session=True) as process:
        while not list(study.results.glob(pattern)):
            assert process.poll() is None, "the run ended before it could be killed"
            time.sleep(0.01)
        os.killpg(process.pid, signal.SIGKILL)
    assert list(study.results.glob(pattern))


@pytest.mark.long
def test_the_same_command_finishes_after_kills(tagged, assert_clean):
    tagged.config["activations"] = {"mode": "delete", "max_blocks": 1}
    kill_at(tagged, f"activations/{RUN}/.partial.10-19")
    first = (tagged.results / GEOMETRY[0]).stat().st_mtime_ns
    kill_at(tagged, f"geometry/{RUN}/.partial.10-19.*")
    assert "rule extract_activations" not in tagged.run("average_curves")
    assert (tagged.results / GEOMETRY[0]).stat().st_mtime_ns == first
    assert not list(tagged.results.glob("activations/*/*/*/*"))
    assert_clean(tagged)


@pytest.mark.long
def test_a_second_run_of_a_study_is_refused(tagged):
    lock_study(tagged.results)
    assert_explained(tagged, tagged.run("geometry", fails=True), "Another run is working in")
