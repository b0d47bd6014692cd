"""The small JSON files in which download jobs tell later jobs what they found."""

from dataclasses import fields
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, PrivateAttr

from grammetry.atomic import atomic
from grammetry.errors import InputError
from grammetry.models.vectors import Card


class Record(BaseModel):
    folder: Path
    _path: Path = PrivateAttr()

    def write(self, path: Path) -> None:
        with atomic(path) as scratch:
            scratch.write_text(self.model_dump_json(indent=2) + "\n", encoding="utf-8")

    @classmethod
    def read(cls, path: Path) -> Self:
        record = cls.model_validate_json(path.read_bytes())
        record._path = path
        return record

    def present(self) -> Path:
        """The folder, which a cleaned cache may have taken away since."""
        if not self.folder.is_dir():
            raise InputError(
                f"{self.folder} is gone. Fetch it again by running the same command once with "
                f"`{self._path} --force` as its target."
            )
        return self.folder


class TaggerRecord(Record):
    name: str
    version: str


class ModelRecord(Record):
    id: str
    revision: str | None
    checksums: dict[str, str]
    family: Literal["encoder", "decoder"]
    layers: int
    width: int
    parameters: float
    context: int | None
    stack: str

    @property
    def card(self) -> Card:
        return Card(**{field.name: getattr(self, field.name) for field in fields(Card)})
