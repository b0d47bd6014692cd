"""What the jobs that run a model over a block of documents have in common."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from grammetry import __version__
from grammetry.config.plan import span
from grammetry.models.vectors import Settings, Vectors
from grammetry.progress import progress
from grammetry.startup import importing
from grammetry.store.records import ModelRecord
from grammetry.store.words import read_sample


@dataclass(frozen=True)
class Place:
    """Where a job runs. It decides no result."""

    device: str
    gpus: int


@dataclass(frozen=True)
class Pass:
    documents: Iterator[tuple[int, pd.DataFrame, Vectors]]
    """Each document's number, words and vectors, made as they are asked for."""
    provenance: dict[str, Any]
    device: str = "cpu"


@contextmanager
def forward_pass(
    model: Path,
    documents: Path,
    words: Path,
    block: str,
    settings: Settings,
    place: Place,
    threads: int,
) -> Iterator[Pass]:
    """Hold the model and its GPUs while the block is read. An empty block loads neither."""
    record, sample = ModelRecord.read(model), list(read_sample(documents, words, span(block)))
    versions = {"grammetry": __version__} | {n: version(n) for n in ("torch", "transformers")}
    provenance = record.model_dump(exclude={"folder"}) | asdict(settings) | {"versions": versions}
    if not sample:
        yield Pass(iter(()), provenance | {"device": None})
        return
    with importing():
        import torch

        from grammetry.models.extractor import Extractor
        from grammetry.models.gpus import own_gpus

    torch.set_num_threads(threads)
    with own_gpus(place.device, place.gpus) as gpus:
        extract = Extractor(record.present(), settings, gpus, card=record.card)
        yield Pass(
            (
                (n, tagged, extract(text, tagged))
                for n, text, tagged in progress(sample, len(sample))
            ),
            provenance | {"device": torch.cuda.get_device_name(gpus[0]) if gpus else "cpu"},
            f"cuda:{gpus[0]}" if gpus else "cpu",
        )
