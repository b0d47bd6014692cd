import gc
import os
from functools import cache

import pytest

# Tests run side by side, a process for each core. More threads would only wait for one another.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ.setdefault("OMP_NUM_THREADS", "1")

SLOW = ("workflow/test_study.py", "geometry/test_real_states.py")
"""These start first, so that no core is left to finish alone."""


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Spare the garbage collector its walks through the libraries, as a job does."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


@pytest.hookimpl(trylast=True)
def pytest_runtest_logfinish():
    """The same for what a test has loaded. statsmodels collects in every Holm correction."""
    gc.collect()
    gc.freeze()


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: not any(name in item.nodeid for name in SLOW))


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """`tiny_model(architecture, **settings)` is the folder of such a model, made once."""
    import tiny

    @cache
    def make(architecture="modernbert", **settings):
        return tiny.save_model(tmp_path_factory.mktemp(architecture), architecture, **settings)

    return make
