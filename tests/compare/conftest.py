import gc

import pytest


@pytest.fixture(autouse=True)
def quick_collections():
    """statsmodels collects garbage after each correction, which would take most of the time."""
    gc.freeze()
    yield
    gc.unfreeze()
