"""Jobs that fetch a corpus or a tagger."""

import json
from pathlib import Path

from grammetry.config.entries import CorpusSource
from grammetry.downloads.corpora import fetch_corpus
from grammetry.downloads.taggers import fetch_tagger
from grammetry.jobs.records import TaggerRecord


def corpus(folder: Path, source: CorpusSource, local_folder: Path | None) -> None:
    fetch_corpus(source, folder, local_folder)


def tagger(record: Path, name: str, local_folder: Path | None) -> None:
    folder = fetch_tagger(name, local_folder)
    meta = json.loads((folder / "meta.json").read_bytes())
    full_name = f"{meta['lang']}_{meta['name']}"
    TaggerRecord(folder=folder, name=full_name, version=meta["version"]).write(record)
