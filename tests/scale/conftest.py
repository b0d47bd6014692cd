import copy
import shutil
from contextlib import chdir
from pathlib import Path

import pytest

from grammetry.pipeline import blocks, download, words
from grammetry.store.paths import Paths
from studies import Study, offline_study


def twenty_documents(folder, model):
    return offline_study(folder, model, documents=20, jobs={"documents": 10})


@pytest.fixture(scope="session")
def clean(tmp_path_factory, tiny_model):
    """A finished run that nothing disturbed: 20 documents in two blocks, activations kept."""
    study = twenty_documents(tmp_path_factory.mktemp("clean"), tiny_model())
    study.run("average_curves")
    return study


@pytest.fixture(scope="session")
def stored(tmp_path_factory, tiny_model):
    """Its words, states and geometry alone, made in seconds by calling their jobs here."""
    study = twenty_documents(tmp_path_factory.mktemp("stored"), tiny_model())
    (run,) = (plan := study.plan).runs
    paths = Paths(plan)
    with chdir(study.folder):
        download.model(Path(paths.model(run.model)), plan, run.model)
        words.tag(plan, run.sample)
        for block in plan.document_blocks(run):
            states, (geometry,) = Path(paths.states(run, block)), paths.geometry(run, block)
            blocks.extract(states, plan, run, block, threads=1)
            blocks.measure_block(Path(geometry), plan, run, block, "all", 1, states)
    return study


@pytest.fixture
def copied(stored, tmp_path, monkeypatch):
    """A copy of those files, to do harm to. Its folder is the working folder."""
    monkeypatch.chdir(shutil.copytree(stored.folder, tmp_path / "copy"))
    return Study(tmp_path / "copy", copy.deepcopy(stored.config))


@pytest.fixture
def finished(clean, tmp_path):
    """A copy of the clean run, to do harm to."""
    return Study(shutil.copytree(clean.folder, tmp_path / "copy"), copy.deepcopy(clean.config))


@pytest.fixture
def tagged(finished):
    """The same, with everything from the forward pass onwards still to do."""
    for name in ("activations", "geometry", "groups", "tables"):
        shutil.rmtree(finished.results / name)
    return finished


@pytest.fixture
def assert_clean(clean):
    """Asserts that a study ended in the clean run's very tables, and left nothing half-written."""

    def check(study):
        for name in ("tables/cid.csv", "tables/cii.csv"):
            assert (study.results / name).read_text() == (clean.results / name).read_text()
        assert study.table("cid")["mean"].notna().sum() > 20
        assert not list(study.results.rglob(".partial.*"))

    return check
