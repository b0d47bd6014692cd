import os
from functools import cache

import pytest

# Tests run side by side, so a thread with nothing to do must not spin on a core.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """`tiny_model(architecture, **settings)` is the folder of such a model, made once."""
    import tiny

    @cache
    def make(architecture="modernbert", **settings):
        return tiny.save_model(tmp_path_factory.mktemp(architecture), architecture, **settings)

    return make
