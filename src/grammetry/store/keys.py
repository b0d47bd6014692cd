"""The keys of costly work: hashes of the content and the settings that decide it.

Paths, file times, block sizes, devices and our source text are in no key.
"""

import hashlib
import json
from typing import TYPE_CHECKING, Any

from pydantic_core import to_jsonable_python

from grammetry.config.study import Estimator
from grammetry.models.vectors import Settings

if TYPE_CHECKING:
    import pandas as pd

STAGE_VERSIONS = {"words": 1, "states": 1, "geometry": 2, "means": 1, "labels": 1}
"""Raise one by hand when a change to the code changes that stage's values, and all stored work
of the stage is then redone. tests/package/test_stages.py holds each stage to its stored values."""


def key(*parts: Any) -> str:
    text = json.dumps(to_jsonable_python(parts), sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def text_key(text: str, words: "pd.DataFrame") -> str:
    """What a model is given of a document: its text, and where its words lie. Not their tags."""
    return key(text, words["start"].tolist(), words["end"].tolist())


def tagging_method(tagger_digest: str) -> str:
    return key(STAGE_VERSIONS["words"], tagger_digest)


def tagging_key(tagger_digest: str, text: str) -> str:
    return key(tagging_method(tagger_digest), text)


def states_method(model_digest: str, settings: Settings) -> str:
    """`windows` and `allow_pickle` are left out: they only decide what is refused."""
    deciding = [settings.pooling, settings.dtype, settings.control, settings.seed]
    return key(STAGE_VERSIONS["states"], model_digest, deciding)


def states_key(method: str, text: str) -> str:
    """From the `states_method` and the `text_key`."""
    return key(method, text)


def geometry_method(states: str, estimator: Estimator) -> str:
    return key(STAGE_VERSIONS["geometry"], states, estimator.deciding)


def geometry_key(states: str, words: "pd.DataFrame", estimator: Estimator) -> str:
    """From the `states_key`. Tags count only where they take punctuation out of the cloud."""
    left_out = [] if estimator.punctuation else (words["upos"] == "PUNCT").tolist()
    return key(geometry_method(states, estimator), words["form"].tolist(), left_out)
