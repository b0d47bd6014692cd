"""A model over tagged documents, each measured as soon as it is read."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import torch

from grammetry.config.entries import ModelSource
from grammetry.config.study import Estimator
from grammetry.corpus.document import keep_words
from grammetry.corpus.excerpts import Tagged
from grammetry.geometry.result import Measured
from grammetry.models.extractor import Extractor
from grammetry.models.fetch import fetch_model
from grammetry.models.gpus import own_gpus
from grammetry.models.inspection import inspect_model
from grammetry.models.pieces import Splitter
from grammetry.models.vectors import Card, Settings
from grammetry.pipeline.measure import measure_document
from grammetry.progress import log
from grammetry.store.geometry import from_rows


def checked_model(
    source: ModelSource, tagged: Sequence[Tagged], *, windows: bool
) -> tuple[Path, Card]:
    """Fetch the model, and make sure that it can read every document."""
    folder = fetch_model(source).folder
    card, split = inspect_model(folder, allow_pickle=source.allow_pickle), Splitter(folder)
    for document, _ in tagged:
        pieces = split(document.text)
        if not windows:
            cure = "Pass --windows to read it in overlapping windows."
            pieces.check_fits(card.context, document.id, cure)
    return folder, card


def measure_all(
    tagged: Sequence[Tagged], folder: Path, card: Card, settings: Settings, device: str
) -> Iterator[Measured]:
    with own_gpus(device) as gpus:
        extract = Extractor(folder, settings, gpus, card=card)
        for number, (document, words) in enumerate(tagged):
            log.info("[%d/%d] %s: %d words", number + 1, len(tagged), document.id, len(words))
            rows, notes = measure_document(
                extract(document.text, words),
                words,
                Estimator(),
                threads=torch.get_num_threads(),
                device=f"cuda:{gpus[0]}" if gpus else "cpu",
            )
            if notes.get("windows", 0) > 1:
                log.info("  read in %d windows", notes["windows"])
            if notes["no_piece"]:
                log.warning("  Warning: words left out, with no piece: %d.", notes["no_piece"])
            if unknown := notes["unknown_pieces"]:
                log.warning("  Warning: pieces that the model reads as unknown: %d.", unknown)
            if len(rows):
                geometry, kept = from_rows(rows)
                yield Measured(number, keep_words(words, kept), geometry)
