"""The job that fetches a model and records what it is."""

from dataclasses import asdict
from pathlib import Path

from grammetry.activations.card import read_card
from grammetry.config.entries import ModelSource
from grammetry.downloads.models import fetch_model
from grammetry.jobs.records import ModelRecord


def model(record: Path, source: ModelSource, local_folder: Path | None) -> None:
    fetched = fetch_model(source, local_folder)
    ModelRecord(id=source.id, **asdict(fetched), **asdict(read_card(fetched.folder))).write(record)
