"""The job that measures each document right after its forward pass, and writes no activations."""

from pathlib import Path

from grammetry.config.study import Estimator
from grammetry.models.vectors import Settings
from grammetry.pipeline.document import measure_document
from grammetry.pipeline.forward import Place, forward_pass
from grammetry.store.geometry import write_geometry


def block(
    geometry: Path,
    model: Path,
    documents: Path,
    words: Path,
    block: str,
    settings: Settings,
    estimator: Estimator,
    place: Place,
    threads: int,
) -> None:
    with forward_pass(model, documents, words, block, settings, place, threads) as run:
        measured = (
            (n, *measure_document(vectors, tagged, estimator, threads=threads, device=run.device))
            for n, tagged, vectors in run.documents
        )
        write_geometry(geometry, measured, run.provenance | estimator.model_dump())
