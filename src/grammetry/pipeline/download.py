"""Jobs that fetch a corpus or a tagger."""

import json
from pathlib import Path

from grammetry.config.entries import CorpusSource
from grammetry.corpus.fetch import fetch_corpus
from grammetry.corpus.fetch_tagger import fetch_tagger
from grammetry.store.records import TaggerRecord


def corpus(folder: Path, source: CorpusSource, local_folder: Path | None) -> None:
    fetch_corpus(source, folder, local_folder)


def tagger(record: Path, name: str, local_folder: Path | None) -> None:
    folder = fetch_tagger(name, local_folder)
    meta = json.loads((folder / "meta.json").read_bytes())
    full_name = f"{meta['lang']}_{meta['name']}"
    TaggerRecord(folder=folder, name=full_name, version=meta["version"]).write(record)
