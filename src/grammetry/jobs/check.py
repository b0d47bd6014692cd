"""The job that refuses, before any long one starts, what a study could not finish."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from grammetry.activations.card import Card
from grammetry.activations.extractor import check_context
from grammetry.activations.pieces import Splitter
from grammetry.config.plan import span
from grammetry.config.sizes import Shape
from grammetry.errors import InputError
from grammetry.geometry.limits import MAX_WORDS
from grammetry.jobs.records import ModelRecord
from grammetry.stored import DocumentReader


@dataclass(frozen=True)
class Use:
    """A model and a sample that it will read."""

    model: str
    record: Path
    declared: dict[str, int | None]
    documents: Path
    encoders_only: bool


@dataclass(frozen=True)
class Block:
    record: Path
    documents: Path
    block: str


def study(uses: list[Use], windows: bool, lanes: list[list[Block]], max_gb: float) -> None:
    for use in uses:
        record = ModelRecord.read(use.record)
        _check_declared(use, record)
        if record.family == "encoder" or not use.encoders_only:
            _check_documents(use, record, windows=windows)
    _check_disk(lanes, max_gb)


def _check_declared(use: Use, record: ModelRecord) -> None:
    for key, declared in use.declared.items():
        if declared not in (None, actual := getattr(record, key)):
            raise InputError(
                f"define.models.{use.model}.{key} is {declared}, but {record.id} has {actual}. "
                "Correct the config."
            )


def _check_documents(use: Use, record: ModelRecord, *, windows: bool) -> None:
    documents, split = DocumentReader(use.documents, "documents"), Splitter(record.present())
    card = Card(record.family, record.layers, record.width, record.parameters, record.context)
    for number in documents.documents:
        document = documents.read(number).iloc[0]
        name = f"Document {document['id']!r} of {use.documents.parent.name}"
        if document["n_words"] > MAX_WORDS:
            raise InputError(
                f"{name} has {document['n_words']:,} words, over the limit of {MAX_WORDS:,}. "
                "Lower max_words, and set `cut: true` in the corpus's entry to keep long texts."
            )
        pieces = split(document["text"])
        if not windows:
            cure = "Lower max_words, or set `extraction: {windows: true}` for overlapping windows."
            check_context(
                pieces, card, f"For the model {use.model}, {name[0].lower()}{name[1:]}", cure
            )


def _check_disk(lanes: list[list[Block]], max_gb: float) -> None:
    """The lanes were dealt from estimates; now the number of words in every block is known."""
    counts = {
        path: DocumentReader(path, "documents").read_all(["n_words"])["n_words"]
        for path in {block.documents for lane in lanes for block in lane}
    }
    largest = [max(_gb(block, counts[block.documents]) for block in lane) for lane in lanes]
    if sum(largest) > max_gb:
        fitting = int(max_gb // max(largest))
        cure = f"set activations.max_blocks to {fitting}" if fitting else "lower jobs.documents"
        raise InputError(
            f"Activations could take {sum(largest):.3g} GB at once, over activations.max_gb "
            f"({max_gb:g}). Raise it, or {cure}."
        )


def _gb(block: Block, n_words: pd.Series) -> float:
    record = ModelRecord.read(block.record)
    shape, chosen = (
        Shape(record.layers, record.width, 0),
        n_words[n_words.index.isin(span(block.block))],
    )
    overhead = 8192 * (len(chosen) + 2) + 64 * chosen.sum()  # folders, metadata and checksums
    return (shape.bytes(chosen.sum()) + overhead) / 1e9
