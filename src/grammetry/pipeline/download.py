"""The jobs that fetch a corpus, a tagger or a model, and record what they found."""

import json
from dataclasses import asdict
from pathlib import Path

from grammetry.config.entries import CorpusSource, ModelSource
from grammetry.corpus.fetch import fetch_corpus
from grammetry.corpus.fetch_tagger import fetch_tagger
from grammetry.errors import InputError
from grammetry.models.fetch import fetch_model, fetch_tokenizer
from grammetry.pipeline.worker import importing
from grammetry.store.records import ModelRecord, TaggerRecord, model_digest, portable, tagger_digest


def corpus(folder: Path, source: CorpusSource, local_folder: Path | None) -> None:
    fetch_corpus(source, folder, local_folder)


def tagger(record: Path, name: str, local_folder: Path | None) -> None:
    folder = fetch_tagger(name, local_folder)
    meta = json.loads((folder / "meta.json").read_bytes())
    TaggerRecord(
        folder=portable(folder),
        digest=tagger_digest(folder),
        name=f"{meta['lang']}_{meta['name']}",
        version=meta["version"],
    ).write(record)


def model(
    record: Path, source: ModelSource, tokenizer: ModelSource | None, local_folder: Path | None
) -> None:
    try:
        fetched = fetch_model(source, local_folder)
        lender = fetch_tokenizer(tokenizer, local_folder) if tokenizer else fetched.folder
    except InputError as error:
        raise InputError(
            f"{error} To go on without it, take it out of the study's `models`."
        ) from None
    with importing():
        from grammetry.models.inspection import inspect_model

    ModelRecord(
        id=source.id,
        folder=portable(fetched.folder),
        tokenizer=portable(lender),
        digest=model_digest(fetched.folder, lender),
        revision=fetched.revision,
        checksums=fetched.checksums,
        **asdict(inspect_model(fetched.folder, tokenizer=lender, allow_pickle=source.allow_pickle)),
    ).write(record)
