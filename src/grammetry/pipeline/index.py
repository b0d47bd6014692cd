"""The job that lists what the config asks for, so that `open_study` passes over the rest."""

from pathlib import Path

from grammetry.store.index import Index


def write(path: Path, index: Index) -> None:
    index.write(path)
