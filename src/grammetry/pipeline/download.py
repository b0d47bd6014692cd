"""The jobs that fetch a corpus, a tagger or a model, and record what they found."""

import json
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from grammetry.config.plan import Plan
from grammetry.corpus.fetch import fetch_corpus
from grammetry.corpus.fetch_tagger import fetch_tagger
from grammetry.digests import key
from grammetry.errors import InputError
from grammetry.models.fetch import fetch_model, fetch_tokenizer
from grammetry.pipeline.fresh import own_model
from grammetry.pipeline.job import importing
from grammetry.store.cache import STAGE_VERSIONS
from grammetry.store.paths import Paths, kept_folder
from grammetry.store.records import ModelRecord, TaggerRecord, model_digest, portable, tagger_digest


def corpus(folder: Path, plan: Plan, corpus: str) -> None:
    fetch_corpus(plan.corpora[corpus].source, folder, plan.study.local_folder)


def tagger(record: Path, plan: Plan, tagger: str) -> None:
    folder = fetch_tagger(Paths(plan).taggers[tagger], plan.study.local_folder)
    meta = json.loads((folder / "meta.json").read_bytes())
    TaggerRecord(
        folder=portable(folder),
        digest=tagger_digest(folder),
        name=f"{meta['lang']}_{meta['name']}",
        version=meta["version"],
    ).write(record)


def model(record: Path, plan: Plan, model: str) -> None:
    """The cache keeps the record, so that a study stays with the commit that it first got."""
    name = key(STAGE_VERSIONS["states"], own_model(plan, model))
    cached = kept_folder(Path(Paths(plan).root), "sources") / f"{name}.json"
    commit = None
    with suppress(OSError, ValueError):  # there is none, or its files have changed or gone
        commit = (found := ModelRecord.read(cached)).revision
        found.check_files()
        return found.write(record)
    found = _inspected(plan, model, commit)
    found.write(cached)
    return found.write(record)


def _inspected(plan: Plan, model: str, commit: str | None) -> ModelRecord:
    entries, local_folder = plan.study.define, plan.study.local_folder
    source, tokenizer = entries.models[model].source, entries.tokenizer_source(model)
    source = source.model_copy(update={"revision": commit or source.revision})
    try:
        fetched = fetch_model(source, local_folder)
        lender = fetch_tokenizer(tokenizer, local_folder) if tokenizer else fetched.folder
    except InputError as error:
        raise InputError(
            f"{error} To go on without it, take it out of the study's `models`."
        ) from None
    with importing():
        from grammetry.models.inspection import inspect_model

    return ModelRecord(
        id=source.id,
        folder=portable(fetched.folder),
        tokenizer=portable(lender),
        digest=model_digest(fetched.folder, lender),
        revision=fetched.revision,
        checksums=fetched.checksums,
        **asdict(inspect_model(fetched.folder, tokenizer=lender, allow_pickle=source.allow_pickle)),
    )
