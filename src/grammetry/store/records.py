"""The small JSON files in which download jobs tell later jobs what they found."""

from dataclasses import fields
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, PrivateAttr

from grammetry.atomic import write_text
from grammetry.digests import digest_files, key
from grammetry.errors import InputError
from grammetry.models.files import model_files, tokenizer_files
from grammetry.models.vectors import Card


def model_digest(folder: Path, tokenizer: Path) -> str:
    """Of the files that decide a model's states. A README beside them is not among those."""
    weights = digest_files(model_files(folder), folder)
    return key(weights, digest_files(tokenizer_files(tokenizer), tokenizer))


def tagger_digest(folder: Path) -> str:
    """Of spaCy's files: its settings, and the folders and extensionless files of its parts."""
    files = (path for path in sorted(folder.rglob("[!.]*")) if path.is_file())
    notices = ("README", "LICEN", "NOTES")
    deciding = [
        path
        for path in files
        if path.parent != folder
        or (path.suffix in ("", ".cfg", ".json") and not path.name.upper().startswith(notices))
    ]
    return digest_files(deciding, folder)


def portable(folder: Path) -> Path:
    """Relative if it lies in the working folder, so that a copy of that reads its own files."""
    whole, here = folder.resolve(), Path.cwd().resolve()
    return whole.relative_to(here) if whole.is_relative_to(here) else whole


class Record(BaseModel):
    folder: Path
    digest: str = ""
    _path: Path = PrivateAttr()

    def write(self, path: Path) -> None:
        write_text(path, self.model_dump_json(indent=2) + "\n")

    @classmethod
    def read(cls, path: Path) -> Self:
        record = cls.model_validate_json(path.read_bytes())
        record._path = path
        return record

    @property
    def facts(self) -> dict:
        """All that may be passed on: no path of the user's machine."""
        return self.model_dump(exclude={"folder", "tokenizer"})

    def _check(self, digest: str) -> None:
        if digest != self.digest:
            fault = "has changed since it was inspected" if self.folder.is_dir() else "is gone"
            raise InputError(
                f"{self.folder} {fault}. Run the same command once with `{self._path} --force` as "
                "its target, and then as before."
            )


class TaggerRecord(Record):
    name: str
    version: str

    def check_files(self) -> None:
        self._check(tagger_digest(self.folder))


class ModelRecord(Record):
    id: str
    revision: str | None
    checksums: dict[str, str]
    tokenizer: Path
    family: Literal["encoder", "decoder"]
    layers: int
    width: int
    parameters: float
    context: int | None
    stack: str

    @property
    def card(self) -> Card:
        return Card(**{field.name: getattr(self, field.name) for field in fields(Card)})

    def check_files(self) -> None:
        self._check(model_digest(self.folder, self.tokenizer))
