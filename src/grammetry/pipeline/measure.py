"""The job that measures a block of stored activations."""

from pathlib import Path

from grammetry.config.plan import span
from grammetry.config.study import Estimator
from grammetry.pipeline.document import measure_document
from grammetry.progress import progress
from grammetry.store.formats import DocumentReader
from grammetry.store.geometry import write_geometry
from grammetry.store.states import Store


def block(
    geometry: Path, folder: Path, words: Path, layers: str, estimator: Estimator, threads: int
) -> None:
    store, tagged = Store(folder), DocumentReader(words, "words")
    chosen = None if layers == "all" else span(layers)
    measured = (
        (n, *measure_document(vectors, tagged.read(n), estimator, layers=chosen, threads=threads))
        for n, vectors in progress(store, len(store.attributes["documents"]))
    )
    write_geometry(geometry, measured, store.attributes["provenance"] | estimator.model_dump())
