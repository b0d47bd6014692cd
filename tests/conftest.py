from functools import cache

import pytest


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """`tiny_model(architecture, **settings)` is the folder of such a model, made once."""
    import tiny

    @cache
    def make(architecture="modernbert", **settings):
        return tiny.save_model(tmp_path_factory.mktemp(architecture), architecture, **settings)

    return make
