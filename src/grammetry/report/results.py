"""What the report is made from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from grammetry.config.study import Study
from grammetry.geometry.measured import Measured


@dataclass(frozen=True, kw_only=True)
class Picture:
    """A figure that the study drew."""

    kind: str
    """figure1 to figure4, confusion, groups or neighbours."""
    path: Path
    caption: str
    """Its first sentence is the figure's title."""
    subject: str = ""
    """The grouping of a `groups` figure, or the corpus of a `neighbours` figure."""


@dataclass(frozen=True, kw_only=True)
class Example:
    """A sample document as one model measured it."""

    corpus: str
    model: str
    id: str
    text: str
    measured: Measured


@dataclass(frozen=True, kw_only=True)
class Results:
    """A finished study."""

    provenance: Mapping[str, Any]
    tables: Mapping[str, pd.DataFrame]
    """By name, such as `cid` or `controls/survival`. Those of an absent part are absent."""
    pictures: Sequence[Picture] = ()
    examples: Sequence[Example] = ()
    """In order of preference, should there be no room for all."""
    treeless: Sequence[str] = ()
    """The corpora of the curves in which no word has a syntactic head."""

    @cached_property
    def study(self) -> Study:
        return Study.model_validate(self.provenance["config"])

    @cached_property
    def titles(self) -> dict[str, str]:
        return {name: self.study.define.models[name].title or name for name in self.study.models}

    @cached_property
    def trained(self) -> dict[str, str]:
        """The titles of the models that are not null models."""
        entries = self.study.define.models
        return {name: title for name, title in self.titles.items() if not entries[name].control}

    @cached_property
    def families(self) -> set[str]:
        return {self.provenance["models"][name]["family"] for name in self.trained}

    @property
    def probed(self) -> bool:
        """Whether the topic probe ran."""
        return bool(self.study.topics.corpora) and "encoder" in self.families

    def documents(self, selection: str, corpus: str) -> int:
        """How many documents the curves, classifiers or topics took from a corpus."""
        rows = self.tables["accounting"].query(
            "selection == @selection and corpus == @corpus and reason == 'kept'"
        )
        return int(rows.loc[rows["unit"] == "document", "count"].max())
