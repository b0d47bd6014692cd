"""A study's cache: each document's costly work, under a key made from all that decides it.

A key follows from content and settings. Paths, file times, block sizes, devices and our source
text are in no key. Each stage's part lies in `<stage>/.kept/`. No job declares it as an output, so
Snakemake never deletes it, and only `grammetry clean` does.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pyarrow as pa

from grammetry.config.study import Estimator, Points
from grammetry.corpus.tagger import Tagger
from grammetry.digests import key
from grammetry.models.vectors import Settings
from grammetry.store.geometry import columns
from grammetry.store.packs import Packs
from grammetry.store.paths import kept_folder
from grammetry.store.words import WORDS, text_key

STAGE_VERSIONS = {"words": 1, "states": 1, "geometry": 2, "means": 1, "labels": 1}
"""Raise one by hand when a change to the code changes that stage's values, and all stored work
of the stage is then redone. tests/package/test_stages.py holds each stage to its stored values."""

_BLIND_TO_TAGS = {"two_nn", "overlap", "mean_cosine"}
"""The further measures that need not be taken again when only a text's tags change."""


class WordsCache:
    """The texts that one tagger has tagged."""

    def __init__(self, study: Path, tagger_digest: str) -> None:
        self._method = key(STAGE_VERSIONS["words"], tagger_digest)
        self.packs = Packs(kept_folder(study, "words") / self._method, WORDS)
        self.used: list[str] = []
        """The keys that were asked for."""

    def get(self, text: str, tagger: Callable[[], Tagger]) -> pd.DataFrame:
        self.used.append(key(self._method, text))
        rows, _ = self.packs.get(self.used[-1], lambda: (pa.table(tagger().tag(text)), {}))
        return rows.to_pandas(use_threads=False)


def vector_cache(study: Path, stage: str, method: str) -> Packs:
    """For the stages that keep one row of numbers for each document."""
    return Packs(kept_folder(study, stage) / method, {"value": "float32"})


def states_method(model_digest: str, settings: Settings) -> str:
    """`windows` and `allow_pickle` are left out, since they only decide what is refused."""
    deciding = [settings.pooling, settings.dtype, settings.control, settings.seed]
    later = ("points", "final_norm", "modules", "surprisal")  # only if they are not the default
    changed = [(n, value) for n in later if (value := getattr(settings, n)) != getattr(Settings, n)]
    return key(STAGE_VERSIONS["states"], model_digest, [*deciding, *changed])


def states_key(method: str, text: str, words: pd.DataFrame, points: Points = "words") -> str:
    """A model is given the text, and where its words lie. It is not given their tags."""
    sentences = [words["sentence"].tolist()] if points == "sentences" else []
    return key(method, text_key(text, words), *sentences)


@dataclass
class GeometryCache:
    """The documents that were measured by one estimator, from the states of one `states_method`."""

    study: Path
    states_method: str
    estimator: Estimator
    layers: range

    def __post_init__(self) -> None:
        folder = kept_folder(self.study, "geometry") / self._under(self.states_method)
        self.packs = Packs(folder, columns(self.estimator), self.layers)

    def keys(self, text: str, words: pd.DataFrame) -> dict[str, str]:
        """The `key` of a document's geometry, with those of its states and its text."""
        states = states_key(self.states_method, text, words, self.estimator.points)
        left_out = [] if self.estimator.punctuation else (words["upos"] == "PUNCT").tolist()
        # A choice of tags rests on them, and a further measure can see them and the sentences.
        seen = bool(self.estimator.tags) or not _BLIND_TO_TAGS.issuperset(self.estimator.measures)
        about = [words["upos"].tolist(), words["sentence"].tolist()] if seen else []
        own = key(self._under(states), words["form"].tolist(), left_out, *about)
        return {"key": own, "states_key": states, "text_key": text_key(text, words)}

    def _under(self, states: str) -> str:
        return key(STAGE_VERSIONS["geometry"], states, self.estimator.model_dump())
