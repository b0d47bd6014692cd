import copy
import shutil

import pytest

from studies import Study, offline_study


@pytest.fixture(scope="session")
def clean(tmp_path_factory, tiny_model):
    """A finished run that nothing disturbed: 20 documents in two blocks, activations kept."""
    study = offline_study(
        tmp_path_factory.mktemp("clean"), tiny_model(), documents=20, jobs={"documents": 10}
    )
    study.run_forked("average_curves")
    return study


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
