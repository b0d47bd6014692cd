"""The job that refuses, before any long one starts, what a study could not finish."""

from dataclasses import dataclass
from pathlib import Path

from grammetry.config.limits import MAX_WORDS
from grammetry.config.sizes import BlockSize, Shape
from grammetry.config.study import Estimator
from grammetry.corpus.excerpts import unequal_lengths
from grammetry.errors import InputError
from grammetry.geometry.measures import word_functions
from grammetry.pipeline.own_measures import load_measures
from grammetry.pipeline.worker import importing
from grammetry.progress import log
from grammetry.store.formats import DocumentReader
from grammetry.store.records import ModelRecord


@dataclass(frozen=True)
class Use:
    """A model and a sample that it will read."""

    model: str
    record: Path
    declared: dict[str, int | None]
    documents: Path
    measured: bool
    """If not, the sample is the topic probe's, which only encoders read."""
    is_null: bool = False


@dataclass(frozen=True)
class StoreInputs:
    record: Path
    documents: Path
    block_length: int


@dataclass(frozen=True)
class Budget:
    """Any `slots` stores must fit in `max_gb` together."""

    extractions: list[StoreInputs]
    slots: int
    max_gb: float


def study(
    uses: list[Use],
    windows: bool,
    budget: Budget | None,
    side_by_side: list[dict[str, Path]],
    measures: Estimator,
) -> None:
    """`side_by_side` has, for each part of the study, the documents of each of its corpora."""
    word_functions(load_measures(measures))
    for corpora in side_by_side:
        if warning := unequal_lengths({name: _mean_words(path) for name, path in corpora.items()}):
            log.warning("Warning: %s", warning)
    _warn_of_twins({use.model: use.record for use in uses if not use.is_null})
    for path in dict.fromkeys(use.documents for use in uses if use.measured):
        _check_words(path)
    for use in uses:
        _check_declared(use, ModelRecord.read(use.record))
    if budget:
        _check_disk(budget)
    if not windows:
        for use in uses:
            _check_context(use)


def _mean_words(path: Path) -> float:
    return DocumentReader(path, "documents").read_all(["n_words"])["n_words"].mean()


def _warn_of_twins(records: dict[str, Path]) -> None:
    """Checkpoints that are copies of one another would pass for a model that stopped changing."""
    by_weights: dict[frozenset[str], list[str]] = {}
    for model, path in records.items():
        by_weights.setdefault(frozenset(ModelRecord.read(path).checksums.values()), []).append(
            model
        )
    for models in (models for models in by_weights.values() if models[1:]):
        log.warning(
            "Warning: The models %s have identical weights. Check each one's id and revision.",
            " and ".join(sorted(models)),
        )


def _check_declared(use: Use, record: ModelRecord) -> None:
    for key, declared in use.declared.items():
        if declared not in (None, actual := getattr(record, key)):
            raise InputError(
                f"define.models.{use.model}.{key} is {declared}, but {record.id} has {actual}. "
                "Correct the config."
            )


def _check_words(path: Path) -> None:
    documents = DocumentReader(path, "documents").read_all(["id", "n_words"])
    for name, count in documents[documents["n_words"] > MAX_WORDS].itertuples(index=False):
        raise InputError(
            f"Document {name!r} of {path.parent.name} has {count:,} words, over the limit of "
            f"{MAX_WORDS:,}. Lower max_words, and set `cut: true` in the corpus's entry to keep "
            "long texts."
        )


def _check_disk(budget: Budget) -> None:
    """The slots were counted from estimates; now every block's number of words is known."""
    stores = sorted(gb for each in budget.extractions for gb in _stores_gb(each))
    if (worst := sum(stores[-budget.slots :])) > budget.max_gb:
        fitting = int(budget.max_gb // stores[-1])
        cure = f"set activations.max_blocks to {fitting}" if fitting else "lower jobs.documents"
        raise InputError(
            f"Activations could take {worst:.3g} GB at once, over activations.max_gb "
            f"({budget.max_gb:g}). Raise it, or {cure}."
        )


def _stores_gb(extraction: StoreInputs) -> list[float]:
    record = ModelRecord.read(extraction.record)
    counts = DocumentReader(extraction.documents, "documents").read_all(["document", "n_words"])
    blocks = counts.groupby(counts["document"] // extraction.block_length)["n_words"]
    shape = Shape(record.layers, record.width)
    return [BlockSize(shape, len(words), words.mean()).store_bytes / 1e9 for _, words in blocks]


def _check_context(use: Use) -> None:
    record = ModelRecord.read(use.record)
    if record.context is None or not (use.measured or record.family == "encoder"):
        return
    with importing():  # seconds, which no other refusal should wait for
        from grammetry.models.pieces import Splitter

    record.check_files()
    documents, split = DocumentReader(use.documents, "documents"), Splitter(record.tokenizer)
    key = "compare.words" if use.documents.parent.suffix == ".compare" else "max_words"
    cure = f"Lower {key}, or set `extraction: {{windows: true}}` for overlapping windows."
    for number in documents.documents:
        document = documents.read(number).iloc[0]
        name = f"document {document['id']!r} of {use.documents.parent.name}"
        what = f"For the model {use.model}, {name}"
        split(document["text"]).check_fits(record.context, what, cure)
