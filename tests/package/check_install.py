"""`make test-wheel`: grammetry as a user gets it, in new environments outside the checkout."""

import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pandas as pd
import prose
import pytest
import yaml
from manual import follow, same_picture

import grammetry
from grammetry.tables import read_csv
from studies import ROOT

AWAY = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, env=AWAY, capture_output=True, text=True)
    assert done.returncode == 0, (done.stdout + done.stderr)[-6000:]
    return done.stdout


def pip(*arguments, cwd):
    run(sys.executable, "-m", "pip", *arguments, cwd=cwd)


def install_wheel(python, folder):
    """With all that the wheel says it needs, at the tested versions, and nothing else."""
    pip("wheel", "--no-deps", "--wheel-dir", folder, ROOT, cwd=folder)
    (wheel,) = folder.glob("*.whl")
    pins = ROOT / "envs" / "requirements.txt"
    pip("--python", python, "install", "--no-compile", "--constraint", pins, wheel, cwd=folder)
    return [python.with_name("snakemake")]


def install_git(python, folder):
    """The last commit. Its dependencies are the wheel's, so they are borrowed from here."""
    pip("--python", python, "install", "--no-deps", f"git+{ROOT.as_uri()}", cwd=folder)
    (packages,) = folder.glob("env/lib/python*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return [python, "-m", "snakemake"]


def installed(install, folder):
    """The command lines of the programs that a user then has."""
    venv.create(folder / "env", symlinks=True)
    python = folder / "env/bin/python"
    snakemake = install(python, folder)
    found = run(python, "-c", "import grammetry; print(grammetry.WORKFLOW, end='')", cwd=folder)
    assert Path(found).is_relative_to(folder / "env")
    for name in ("envs/grammetry.yaml", "resources/paper/specialties.csv"):
        assert (Path(found).parents[1] / name).is_file()
    command = python.with_name("grammetry")
    return {"python": [python], "grammetry": [command], "snakemake": snakemake}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return installed(install_wheel, tmp_path_factory.mktemp("wheel"))


@pytest.fixture(scope="module")
def git(tmp_path_factory):
    return installed(install_git, tmp_path_factory.mktemp("git"))


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_second_tutorial_gives_its_answer_and_figure(source, request, tmp_path, monkeypatch):
    programs = request.getfixturevalue(source)
    monkeypatch.chdir(tmp_path)
    follow("docs/tutorials/compare-speakers.md", programs=programs, env=AWAY)
    figure = tmp_path / "results/speakers/figures/comparison.png"
    assert same_picture(figure, "docs/images/speakers.png"), f"If that is meant, copy {figure}."


def test_both_commands_work_and_the_default_study_runs(wheel, tmp_path, tiny_model):
    (command,), snakemake = wheel["grammetry"], wheel["snakemake"]
    study = tmp_path / "my study"
    run(command, "init", study, cwd=tmp_path)
    assert "figure1" in run(*snakemake, "--dry-run", cwd=study)

    prose.write_treebank(study / "prose.conllu", 4)
    config = yaml.safe_load((study / "config.yaml").read_text())
    sample = {"corpora": ["prose"], "min_words": 50, "max_words": 250, "max_documents": 4}
    config["models"] = ["tiny"]
    config["curves"] |= sample
    config["classifiers"] |= sample | {"words": 300, "repetitions": 1}
    config["define"] = {
        "models": {"tiny": {"id": str(tiny_model())}},
        "corpora": {"prose": {"path": "prose.conllu"}},
    }
    (study / "config.yaml").write_text(yaml.safe_dump(config))
    said = run(*snakemake, "summary", "--cores", "2", "--logger", "grammetry", cwd=study)
    assert said.endswith("The report is results/mine/report.html\n")
    for name in ("figure1.png", "figure1.pdf", "figure4.png", "figure4.pdf"):
        assert (study / "results/mine/figures" / name).stat().st_size > 5000

    run(command, "measure", "prose.conllu", "--model", tiny_model(), cwd=study)
    assert (study / "measured/curves.png").stat().st_size > 5000
    for name in ("cid", "cii", "correlations"):
        stored = grammetry.open_study(study / "results/mine").table(name)
        tables = [stored, read_csv(study / "measured" / f"{name}.csv")]
        assert stored["r" if name == "correlations" else "mean"].notna().sum() > 10
        pd.testing.assert_frame_equal(*(t.drop(columns=["corpus", "model"]) for t in tables))
