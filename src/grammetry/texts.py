"""`measure_texts`: the values of many texts, in memory and with no study."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import pandas as pd
from tqdm.auto import tqdm

from grammetry.analyses.values import document_values, in_batches
from grammetry.config.entries import ReadingOptions
from grammetry.config.limits import MAX_EXCERPTED_WORDS, MAX_WORDS, MIN_WORDS
from grammetry.config.load import checked
from grammetry.config.study import Classes, Compare, Curves, Estimator, Method
from grammetry.corpus.document import Document, keep_words
from grammetry.corpus.excerpts import Excerpting, Tagged, cut_excerpts, type_token_ratio
from grammetry.corpus.given import by_id, read_files
from grammetry.corpus.groupings import Grouping, grouping
from grammetry.engine.measure import measure_documents
from grammetry.engine.words import PASS_A_TAGGER, tag_documents, tagger_for
from grammetry.errors import InputError, some_of
from grammetry.geometry.measures import OfWords, word_functions
from grammetry.geometry.plain import Metric
from grammetry.geometry.result import Measured
from grammetry.models.vectors import Settings
from grammetry.progress import log
from grammetry.store.geometry import from_rows
from grammetry.tables import concat


def measure_texts(
    texts: Any,
    model: Any = "answerdotai/ModernBERT-base",
    *,
    words: int | None = None,
    measures: Iterable[str | OfWords] = (),
    groupings: Iterable[str] = (),
    classes: Mapping[str, Sequence[str]] | None = None,
    tagger: str | Path = "auto",
    tokenizer: Any = None,
    revision: str = "main",
    pooling: Literal["mean", "first", "last"] = "mean",
    punctuation: bool = True,
    metric: Metric | None = None,
    cii_metric: Metric | None = None,
    alpha: float = 0.01,
    first_state: int = 0,
    windows: bool = False,
    device: str = "auto",
    dtype: Literal["float32", "bfloat16", "float16"] = "float32",
    allow_pickle: bool = False,
    **reading: Any,
) -> pd.DataFrame:
    """Measure each text by itself, and give a row for each text, group of words, layer and measure.

    The columns are id, grouping, group, layer, measure, value, n and se. The groups are the tags
    (grouping `upos`), function and content words (`class`), and `all`. The values are those that a
    study gives, and the keywords are the keys of its config.

    Args:
        texts: A list of strings, a dict or Series of them by id, or the path of a file or folder.
        model: A Hugging Face id, a folder, or a loaded model with its `tokenizer`, as for `embed`.
        words: Cut each text into excerpts of this many words, so that texts of unequal length can
            be compared. Each row then has its `excerpt`, from 1, and that excerpt's `ttr`, the
            share of its words that are different words.
        measures: Further measures, as for `measure`.
        groupings: Further ways to group words, such as `deprel`.
        reading: For a path, the keys of a corpus's entry, such as `where={"speaker": "PAR"}`.
    """
    choices = {"punctuation": punctuation, "alpha": alpha, "first_state": first_state}
    method = checked(Method, choices, pooling=pooling, metric=metric, cii_metric=cii_metric)
    names = ["upos", "class", "all", *checked(Curves, {"groupings": groupings}).groupings]
    groups = {name: grouping(name, checked(Classes, classes or {})) for name in names}
    functions = word_functions(measures := measures if isinstance(measures, str) else [*measures])
    length = words if words is None else checked(Compare, {"words": words}).longest

    documents = _documents(texts, reading)
    most = MAX_EXCERPTED_WORDS if length else MAX_WORDS
    load = tagger_for(list(documents.values()), tagger, PASS_A_TAGGER, most)
    tagged = list(tag_documents(documents.values(), load))
    about = pd.DataFrame({"id": list(documents)})
    if length:
        tagged, about = _excerpts(tagged, about, Excerpting(length, punctuation, 10**9))

    from grammetry.models.opening import open_model  # takes seconds, so bad input is refused first

    settings = Settings(pooling=pooling, dtype=dtype, windows=windows, allow_pickle=allow_pickle)
    with open_model(
        model, tokenizer=tokenizer, revision=revision, settings=settings, device=device
    ) as extractor:
        cure = "Pass windows=True to read it in overlapping windows, or `words` to cut it."
        values = concat(text_values(tagged, extractor, method, groups, cure, functions, measures))
    table = about.iloc[values.pop("document")].reset_index(drop=True)
    table = table.join(values.drop(columns="missing"))
    table.attrs["words"] = length
    return table


def text_values(
    tagged: Sequence[Tagged],
    extractor: Any,
    method: Method,
    groups: Mapping[str, Grouping],
    cure: str,
    names: Iterable[str] = (),
    measures: Iterable[str | OfWords] = (),
) -> Iterator[pd.DataFrame]:
    """The long table of values, in batches. `cure` is the advice for a text that does not fit."""
    lengths = [extractor.count_pieces(document.text) for document, _ in tagged]
    longest, _ = tagged[lengths.index(max(lengths))]
    if not extractor.settings.windows:
        extractor.split(longest.text).check_fits(extractor.card.context, longest.id, cure)
    extractor.make_room(max(lengths))
    estimator = Estimator(
        **method.model_dump(include=set(Estimator.model_fields)), measures=dict.fromkeys(names, "")
    )
    done = measure_documents(tagged, extractor, estimator, list(measures))
    done = tqdm(done, "Measuring", len(tagged), unit="text")
    return in_batches(document_values(each, groups) for each in _measured(tagged, done))


def _measured(tagged: Sequence[Tagged], done: Iterable[Any]) -> Iterator[Measured]:
    """The documents that had enough words. Once all are done, say what was left out."""
    short, remarks = [], []
    for number, (rows, notes) in enumerate(done):
        document, words = tagged[number]
        remarks.append((notes["no_piece"], notes["unknown_pieces"]))
        if len(rows):
            geometry, kept = from_rows(rows)
            yield Measured(number, keep_words(words, kept), geometry)
        else:
            short.append(document.id)
    if len(short) == len(tagged):
        raise InputError(f"No document has {MIN_WORDS} words or more. Give longer texts.")
    if short:
        log.warning("Warning: Left out, having under %d words: %s.", MIN_WORDS, some_of(short))
    no_piece, unknown = map(sum, zip(*remarks, strict=True))
    if no_piece:
        log.warning(
            "Warning: %d words are left out, since the model has no piece for them.", no_piece
        )
    if unknown:
        log.warning("Warning: The model reads %d pieces of the text as unknown.", unknown)


def _documents(texts: Any, reading: dict[str, Any]) -> dict[Any, Document]:
    options = checked(ReadingOptions, reading)
    if not isinstance(texts, str | os.PathLike):
        if reading:
            raise InputError(
                f"`{next(iter(reading))}` is for reading a file. Give its path, or leave it out."
            )
        return by_id(texts)
    if not os.path.exists(path := os.path.expanduser(texts)):  # noqa: PTH110, PTH111 (any text)
        raise InputError(
            f"There is no file or folder {path[:80]!r}. If this is a text, give it in a list."
        )
    return {document.id: document for document in read_files([Path(path)], options)}


def _excerpts(
    tagged: list[Tagged], about: pd.DataFrame, how: Excerpting
) -> tuple[list[Tagged], pd.DataFrame]:
    """The excerpts, and for each its text's id, its number and its type-token ratio."""
    excerpts, account = cut_excerpts(tagged, how, Path("texts"))
    if short := [each.id for each in account if not each.excerpts]:
        log.warning("Warning: Left out, having under %d words: %s.", how.words, some_of(short))
    about = about.loc[about.index.repeat([each.excerpts for each in account])]
    ttr = [type_token_ratio([excerpt], how) for excerpt in excerpts]
    return excerpts, about.assign(excerpt=about.groupby(level=0).cumcount() + 1, ttr=ttr)
