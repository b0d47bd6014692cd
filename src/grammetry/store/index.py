"""index.json: which of the files in a study's folder belong to the config that it last ran with.

An edited config leaves files behind, such as the blocks of another `max_documents`.
"""

import json
from pathlib import Path

from pydantic import BaseModel

from grammetry.atomic import write_text
from grammetry.store.formats import check_stamp, damaged, stamp


class Sampled(BaseModel):
    """What one selection took from one corpus."""

    sample: str
    geometry: dict[str, list[str]]
    """By model, the names of its files under the study's own method."""


class Work(BaseModel):
    """A folder of words, states, geometry or means."""

    key: str
    """What the receipts of its files must say."""
    names: list[str]
    """Its blocks."""


class Index(BaseModel):
    left_out: list[str]
    """The workflow's tables that the config does not ask for."""
    selections: dict[str, dict[str, Sampled]]
    """By selection, such as `curves`, and corpus. A selection with no corpus is absent."""
    work: dict[str, Work] = {}
    """By folder within the study. Format 1 has none."""
    tables_key: str | None = None
    """What the receipts of the tables must say."""

    def write(self, path: Path) -> None:
        content = json.dumps(stamp("index") | self.model_dump(), indent=2) + "\n"
        if not (path.is_file() and path.read_bytes() == content.encode()):
            write_text(path, content)

    @classmethod
    def read(cls, path: Path) -> "Index":
        try:
            content = dict(json.loads(path.read_bytes()))
        except (TypeError, ValueError):
            raise damaged(path, "it is not a JSON object") from None
        check_stamp(path, content, "index")
        try:
            return cls.model_validate(content)
        except ValueError:
            raise damaged(path, "it lacks a part") from None


def write(path: Path, index: Index) -> None:
    """The job of the rule `index_study`."""
    index.write(path)
