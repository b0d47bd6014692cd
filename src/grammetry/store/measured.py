"""The measured documents of one sample and model, read back one at a time and with no gap."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from grammetry.corpus.document import keep_words
from grammetry.errors import InputError
from grammetry.geometry.result import Measured
from grammetry.store.formats import DocumentReader
from grammetry.store.geometry import from_rows, words_crc


class MeasuredSample:
    """Joins the words table to the geometry files that cover it."""

    def __init__(self, words: Path, geometry: Sequence[Path]) -> None:
        self._words = DocumentReader(words, "words")
        self._paths: dict[int, list[Path]] = defaultdict(list)
        self.notes: dict[int, dict[str, Any]] = {}
        """For each document, how the model read it and which words were left out."""
        first = None
        for path in geometry:
            file = DocumentReader(path, "geometry")
            first, metadata = first or file, file.notes
            _check_alike(file, first)
            self.notes |= {int(document): note for document, note in metadata["notes"].items()}
            for document in metadata["documents"]:
                self._paths[document].append(path)
        if absent := sorted(set(self._words.documents) - set(self.notes)):
            raise _gap(geometry[0].parent, f"document {absent[0]}")

    def __len__(self) -> int:
        return len(self._paths)

    def __iter__(self) -> Iterator[Measured]:
        return (self[document] for document in sorted(self._paths))

    def __getitem__(self, document: int) -> Measured:
        return read_measured(document, self._words, self._paths[document])


def read_measured(document: int, words: DocumentReader, geometry: Sequence[Path]) -> Measured:
    """One document, from the files that hold its layers."""
    files = [DocumentReader(path, "geometry") for path in geometry]
    tagged, provenance = words.read(document), files[0].notes["provenance"]
    for file in files:
        note = file.notes["notes"][str(document)]
        text = words.notes["text_keys"][document] if "text_keys" in words.notes else None
        if (note["words_crc"], note.get("text_key")) != (words_crc(tagged), text):
            raise InputError(
                f"{file.path} was measured on other words than document {document} now has. "
                "Run the study again with this model, or delete the file."
            )
        _check_alike(file, files[0])
    parts = [file.read(document) for file in files]
    rows = pd.concat(sorted(parts, key=lambda part: part["layer"].iloc[0]))
    if rows["layer"].unique().tolist() != list(range(provenance["layers"] + 1)):
        raise _gap(geometry[0].parent, f"a layer of document {document}")
    measured, kept = from_rows(rows)
    return Measured(document, keep_words(tagged, kept), measured)


def made_alike(provenance: dict[str, Any], other: dict[str, Any]) -> bool:
    """Whether `other` has all of a provenance's settings. Versions and hardware may differ."""
    settings = provenance.keys() - {"versions", "device"}
    return all(other.get(key) == provenance[key] for key in settings)


def _check_alike(file: DocumentReader, other: DocumentReader) -> None:
    if not made_alike(file.notes["provenance"], other.notes["provenance"]):
        raise InputError(
            f"{file.path} and {other.path} were made with different settings or weights. "
            "Run the study to its end."
        )


def _gap(folder: Path, what: str) -> InputError:
    return InputError(
        f"The geometry in {folder} lacks {what}, and an average over a gap would mislead. "
        "Delete the file that should hold it and run the same command again."
    )
