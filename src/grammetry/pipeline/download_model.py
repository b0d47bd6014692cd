"""The job that fetches a model and records what it is."""

from dataclasses import asdict
from pathlib import Path

from grammetry.config.entries import ModelSource
from grammetry.errors import InputError
from grammetry.models.fetch import fetch_model
from grammetry.models.inspection import inspect_model
from grammetry.store.records import ModelRecord


def model(record: Path, source: ModelSource, local_folder: Path | None) -> None:
    try:
        fetched = fetch_model(source, local_folder)
    except InputError as error:
        raise InputError(
            f"{error} To go on without it, take it out of the study's `models`."
        ) from None
    card = inspect_model(fetched.folder, allow_pickle=source.allow_pickle)
    ModelRecord(id=source.id, **asdict(fetched), **asdict(card)).write(record)
