"""The job that measures each document right after its forward pass, and writes no activations."""

from pathlib import Path

from grammetry.activations.extractor import Settings
from grammetry.activations.gpus import own_gpus
from grammetry.config.study import Estimator
from grammetry.geometry.block import measure_document
from grammetry.geometry.table import write_geometry
from grammetry.jobs.extract import extracted, provenance
from grammetry.jobs.records import ModelRecord


def block(
    geometry: Path,
    model: Path,
    documents: Path,
    words: Path,
    block: str,
    settings: Settings,
    estimator: Estimator,
    device: str,
    n_gpus: int,
    threads: int,
) -> None:
    record = ModelRecord.read(model)
    with own_gpus(device, n_gpus) as gpus:
        place = f"cuda:{gpus[0]}" if gpus else "cpu"
        found = extracted(record, settings, documents, words, block, gpus=gpus, threads=threads)
        measured = (
            (n, *measure_document(vectors, tagged, estimator, threads=threads, device=place))
            for n, tagged, vectors in found
        )
        write_geometry(
            geometry, measured, provenance(record, settings, gpus) | estimator.model_dump()
        )
