"""The job that runs a model over a block of documents and stores their word vectors."""

from collections.abc import Iterator
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
import torch

from grammetry import __version__
from grammetry.activations.extractor import Extractor, Settings
from grammetry.activations.gpus import own_gpus
from grammetry.activations.store import write_store
from grammetry.activations.vectors import Vectors
from grammetry.config.plan import span
from grammetry.jobs.records import ModelRecord
from grammetry.progress import progress
from grammetry.words.table import read_sample


def store(
    folder: Path,
    model: Path,
    documents: Path,
    words: Path,
    block: str,
    settings: Settings,
    device: str,
    n_gpus: int,
    threads: int,
) -> None:
    record = ModelRecord.read(model)
    with own_gpus(device, n_gpus) as gpus:
        found = extracted(record, settings, documents, words, block, gpus=gpus, threads=threads)
        vectors = ((number, vectors) for number, _, vectors in found)
        write_store(folder, vectors, provenance(record, settings, gpus))


def extracted(
    record: ModelRecord,
    settings: Settings,
    documents: Path,
    words: Path,
    block: str,
    *,
    gpus: list[int],
    threads: int,
) -> Iterator[tuple[int, pd.DataFrame, Vectors]]:
    """Each document's number, words and vectors. A block with no document loads no model."""
    if sample := list(read_sample(documents, words, span(block))):
        torch.set_num_threads(threads)
        extract = Extractor(record.present(), settings, gpus)
        for number, text, tagged in progress(sample, len(sample)):
            yield number, tagged, extract(text, tagged)


def provenance(record: ModelRecord, settings: Settings, gpus: list[int]) -> dict[str, Any]:
    return {
        **record.model_dump(exclude={"folder"}),
        **asdict(settings),
        "device": torch.cuda.get_device_name(gpus[0]) if gpus else "cpu",
        "versions": {"grammetry": __version__} | {n: version(n) for n in ("torch", "transformers")},
    }
