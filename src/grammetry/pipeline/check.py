"""The job that refuses, before any long one starts, what a study could not finish."""

from pathlib import Path
from typing import Any

import pandas as pd

from grammetry.config.limits import MAX_WORDS
from grammetry.config.plan import Plan, Sample
from grammetry.config.sizes import BlockSize, Shape, slots
from grammetry.config.study import SURPRISAL
from grammetry.corpus.excerpts import unequal_lengths
from grammetry.engine.cloud import UNEQUAL_CLOUDS
from grammetry.engine.measure import measure_names
from grammetry.engine.own_measures import load_measures
from grammetry.errors import InputError
from grammetry.pipeline.job import importing
from grammetry.progress import log
from grammetry.store.formats import DocumentReader
from grammetry.store.paths import Paths
from grammetry.store.records import ModelRecord


def study(plan: Plan) -> None:
    """The cheapest checks come first."""
    measure_names(load_measures(plan.study.measures))
    records = {name: ModelRecord.read(Path(Paths(plan).model(name))) for name in plan.models}
    _warn_of_unequal_lengths(plan)
    if plan.study.compare.corpora and plan.study.method.changes_size:
        log.warning("Warning: %s", UNEQUAL_CLOUDS)
    _warn_of_twins({name: records[name] for name in plan.trained})
    for sample in plan.samples.values():
        _check_words(plan, sample)
    for name, record in records.items():
        _check_declared(plan, name, record)
        record.card.check_surprisal(SURPRISAL in plan.study.measures, name)
    _check_disk(plan, records)
    for name, record in records.items():
        _check_pieces(plan, name, record)


def _reader(plan: Plan, sample: str) -> DocumentReader:
    return DocumentReader(Path(Paths(plan).documents(sample)), "documents")


def _lengths(plan: Plan, sample: str) -> pd.DataFrame:
    return _reader(plan, sample).read_all(["document", "id", "n_words"])


def _warn_of_unequal_lengths(plan: Plan) -> None:
    for part in ("curves", "classifiers"):
        samples = {c: plan.sample(part, c).name for c in getattr(plan.study, part).corpora}
        means = {c: _lengths(plan, name)["n_words"].mean() for c, name in samples.items()}
        if warning := unequal_lengths(means):
            log.warning("Warning: %s", warning)


def _warn_of_twins(records: dict[str, ModelRecord]) -> None:
    """Checkpoints that are copies of one another would pass for a model that stopped changing."""
    by_weights: dict[frozenset[str], list[str]] = {}
    for model, record in records.items():
        by_weights.setdefault(frozenset(record.checksums.values()), []).append(model)
    for models in (models for models in by_weights.values() if models[1:]):
        log.warning(
            "Warning: The models %s have identical weights. Check each one's id and revision.",
            " and ".join(sorted(models)),
        )


def _check_words(plan: Plan, sample: Sample) -> None:
    """The topic probe measures no distances, so its documents may be of any length."""
    documents = _lengths(plan, sample.name)
    longest = documents.loc[documents["n_words"].idxmax()]
    if sample.purpose != "topics" and longest["n_words"] > MAX_WORDS:
        raise InputError(
            f"Document {longest['id']!r} of {sample.name} has {longest['n_words']:,} words, over "
            f"the limit of {MAX_WORDS:,}. Lower max_words, and set `cut: true` in the corpus's "
            "entry to keep long texts."
        )


def _check_declared(plan: Plan, model: str, record: ModelRecord) -> None:
    for key, declared in plan.models[model].model_dump(include={"layers", "width"}).items():
        if declared not in (None, actual := getattr(record, key)):
            raise InputError(
                f"define.models.{model}.{key} is {declared}, but {record.id} has {actual}. "
                "Correct the config."
            )


def _check_disk(plan: Plan, records: dict[str, ModelRecord]) -> None:
    """How many blocks may be on disk at once was an estimate. Now their sizes are known."""
    if not (count := slots(plan)):
        return
    sizes, max_gb = [], plan.study.activations.max_gb
    for run in plan.extractions:
        rows, record = _lengths(plan, run.sample), records[run.model]
        shape = Shape(record.layers, record.width)
        if plan.method(run).points == "pieces":
            split, texts = _splitter(record), _reader(plan, run.sample).read_all(["text"])["text"]
            rows["n_words"] = [len(split(text).ids) for text in texts]
        for _, words in rows.groupby(rows["document"] // plan.block_length(run.sample))["n_words"]:
            sizes.append(BlockSize(shape, len(words), words.mean()).store_bytes / 1e9)
    if (worst := sum(sorted(sizes)[-count:])) > max_gb:
        fitting = int(max_gb // max(sizes))
        cure = f"set activations.max_blocks to {fitting}" if fitting else "lower jobs.documents"
        raise InputError(
            f"Activations could take {worst:.3g} GB at once, over activations.max_gb "
            f"({max_gb:g}). Raise it, or {cure}."
        )


def _splitter(record: ModelRecord) -> Any:
    with importing():
        from grammetry.models.pieces import Splitter

    record.check_files()
    return Splitter(record.tokenizer)


def _check_pieces(plan: Plan, model: str, record: ModelRecord) -> None:
    """Every document must fit into the model's context, and the longest onto the GPUs."""
    extraction, longest = plan.study.extraction, 0
    with importing():  # takes seconds, which no other refusal should wait for
        from grammetry.models.memory import check_gpu_memory

    split = _splitter(record)
    of_pieces = {run.sample for run in plan.runs if plan.method(run).points == "pieces"}
    for sample in plan.samples.values():
        if sample.purpose == "topics" and record.family == "decoder":  # only encoders read these
            continue
        key = "compare.words" if sample.purpose == "compare" else "max_words"
        cure = f"Lower {key}, or set `extraction: {{windows: true}}` for overlapping windows."
        for name, text in _reader(plan, sample.name).read_all(["id", "text"]).to_numpy():
            longest = max(longest, (pieces := split(text)).length)
            what = f"For the model {model}, document {name!r} of {sample.name}"
            if sample.name in of_pieces:
                pieces.check_few(what, f"Lower {key}.")
            if not extraction.windows:
                pieces.check_fits(record.context, what, cure)
    device, gpus = extraction.device, plan.models[model].gpus
    check_gpu_memory(
        record.folder, record.card, extraction.dtype, longest=longest, device=device, gpus=gpus
    )
