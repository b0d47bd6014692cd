"""The job that runs a model over a block of documents and stores their word vectors."""

from pathlib import Path

from grammetry.models.vectors import Settings
from grammetry.pipeline.forward import Place, forward_pass
from grammetry.store.states import write_store


def store(
    folder: Path,
    model: Path,
    documents: Path,
    words: Path,
    block: str,
    settings: Settings,
    place: Place,
    threads: int,
) -> None:
    with forward_pass(model, documents, words, block, settings, place, threads) as run:
        write_store(folder, ((n, vectors) for n, _, vectors in run.documents), run.provenance)
