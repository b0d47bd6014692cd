"""The word classes that a study compares."""

from typing import Self

from pydantic import Field, model_validator

from grammetry.config.base import Section

UPOS = (
    *("ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM"),
    *("PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X"),
)
"""The tags of Universal Dependencies."""


class Classes(Section):
    """Which tags are function words, which are content words, and which are reported apart."""

    function: tuple[str, ...] = Field(default=("DET", "PRON", "ADP"), min_length=1)
    content: tuple[str, ...] = Field(default=("NOUN", "VERB", "ADJ", "ADV"), min_length=1)
    other: tuple[str, ...] = ("PROPN",)

    @model_validator(mode="after")
    def _disjoint(self) -> Self:
        if twice := sorted({tag for tag in self.tags if self.tags.count(tag) > 1}):
            raise ValueError(f"{twice[0]} is listed twice; keep it in one class")
        return self

    @property
    def tags(self) -> tuple[str, ...]:
        """Every reported tag, in the order of tables and legends."""
        return self.content + self.other + self.function

    @property
    def class_of(self) -> dict[str, str]:
        """Maps a tag to `function` or `content`; the other tags are absent."""
        return dict.fromkeys(self.function, "function") | dict.fromkeys(self.content, "content")
