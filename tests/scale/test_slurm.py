"""A study through real sbatch. `make test-slurm` starts the cluster."""

import os
import re
import subprocess
import time

import pytest

from studies import ROOT, Study

pytestmark = [
    pytest.mark.long,
    pytest.mark.skipif("GRAMMETRY_TEST_SLURM" not in os.environ, reason="run `make test-slurm`"),
]
PROFILE = ("--profile", str(ROOT / "profiles/slurm"))
NO_DATABASE = ("--slurm-status-command", "squeue", "--slurm-no-account")
FIELDS = {"id": "%i", "name": "%k", "partition": "%P", "state": "%T", "memory": "%m", "time": "%l"}


def jobs():
    command = ["squeue", "--noheader", "--states=all", "--sort=i", "-o", " ".join(FIELDS.values())]
    lines = subprocess.check_output(command, text=True).splitlines()
    return [dict(zip(FIELDS, line.split(), strict=True)) for line in lines]


def is_extraction(job):
    return job["name"].startswith("rule_extract_activations")


def test_a_study_survives_a_cancelled_job(clean, tmp_path, assert_clean):
    study = Study(tmp_path, clean.config | {"activations": {"mode": "delete", "max_blocks": 1}})
    often = ("--slurm-init-seconds-before-status-checks", "2", "--seconds-between-status-checks=2")
    command = study.command("average_curves", *PROFILE, *NO_DATABASE, *often)
    log = study.results / "logs/extract_activations/main/prose.curves/tiny/0-9.log"
    cancelled, most, deadline = None, 0, time.monotonic() + 1200
    with subprocess.Popen(command, cwd=tmp_path) as process:
        while process.poll() is None:
            if time.monotonic() > deadline:
                process.kill()
            if cancelled is None and log.exists():
                [cancelled] = filter(is_extraction, jobs())
                subprocess.run(["scancel", cancelled["id"]], check=True)
            most = max(most, len(list(study.results.glob("activations/*/*/*/*"))))
            time.sleep(0.2)
    assert (process.returncode, most) == (0, 1)
    assert_clean(study)

    first, again, second = extractions = list(filter(is_extraction, jobs()))
    assert [job["state"] for job in extractions] == ["CANCELLED", "COMPLETED", "COMPLETED"]
    assert (first["time"], again["time"], second["time"]) == ("10:00", "20:00", "10:00")
    assert int(again["memory"].rstrip("M")) == 2 * int(first["memory"].rstrip("M"))
    shown = subprocess.check_output(["scontrol", "show", "job", again["id"]], text=True)
    assert re.search("gpu[:=]1", shown)
    assert {(job["name"].split("_wildcards")[0], job["partition"]) for job in jobs()} == {
        ("rule_tag_words", "cpu"),
        ("rule_check_study", "cpu"),
        ("rule_extract_activations", "gpu"),
        ("rule_measure_geometry", "cpu"),
        ("rule_group_words", "cpu"),
    }
