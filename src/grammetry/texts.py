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
from grammetry.config.study import SURPRISAL, Classes, Compare, Curves, Method, Points, Repeats
from grammetry.corpus.document import Document
from grammetry.corpus.excerpts import Excerpting, Tagged, cut_excerpts
from grammetry.corpus.given import by_id, read_files
from grammetry.corpus.groupings import Grouping, grouping
from grammetry.corpus.tagger import is_doc
from grammetry.engine.cloud import UNEQUAL_CLOUDS, asked_method
from grammetry.engine.measure import measure_documents, measure_names
from grammetry.engine.words import (
    PASS_A_TAGGER,
    check_tagged,
    tag_documents,
    tagger_for,
    with_own_words,
)
from grammetry.errors import InputError, some_of
from grammetry.geometry.measures import OfWords
from grammetry.geometry.plain import Metric
from grammetry.geometry.result import Measured
from grammetry.models.points import with_tags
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
    tagger: str | Path | None = "auto",
    tokenizer: Any = None,
    revision: str = "main",
    points: Points = "words",
    tags: Sequence[str] = (),
    repeats: Repeats = "all",
    seed: int = 0,
    pooling: Literal["mean", "first", "last"] = "mean",
    final_norm: bool = True,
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
        texts: A list of strings or of spaCy `Doc`s, a dict or Series of them by id, or the path of
            a file or folder.
        model: A Hugging Face id, a folder, or a loaded model with its `tokenizer`, as for `embed`.
        words: Cut each text into excerpts of this many words, so that texts of unequal length can
            be compared. Each row then has its `excerpt`, from 1, that excerpt's cheap features
            (`ttr`, `mattr` and `word_length`), and the whole text's `length` in words.
        measures: Further measures, as for `measure`, and for a decoder "surprisal". That has no
            layer of its own, and stands at the last one, from which the model predicts.
        groupings: Further ways to group words, such as `deprel`.
        classes: Which tags are `function`, `content` and `other` words.
        tagger, tokenizer, points, tags, repeats, seed, final_norm: As for `embed`.
        windows: Read a text that is over the model's context in overlapping windows, and do not
            refuse it. In a model with learnt positions this lowers the early layers' cID.
        reading: For a path, the keys of a corpus's entry, such as `where={"speaker": "PAR"}`.
    """
    choices: dict[str, Any] = {
        "punctuation": punctuation,
        "alpha": alpha,
        "first_state": first_state,
    }
    choices |= {"points": points, "repeats": repeats, "pooling": pooling, "final_norm": final_norm}
    choices |= {"metric": metric, "cii_metric": cii_metric}
    method = asked_method(choices, tags, seed)
    names = ["upos", "class", "all", *checked(Curves, {"groupings": groupings}).groupings]
    if points == "sentences" and names[3:]:
        raise InputError("`groupings` group words, and the points are sentences. Leave them out.")
    of_tags = checked(Classes, classes or {})
    groups = {name: grouping(name, of_tags) for name in names}
    functions = measure_names(measures := measures if isinstance(measures, str) else [*measures])
    length = words if words is None else checked(Compare, {"words": words}).longest

    documents = _documents(texts, reading, tagger)
    most = MAX_EXCERPTED_WORDS if length else MAX_WORDS
    load = tagger_for(list(documents.values()), tagger, PASS_A_TAGGER, most)
    tagged = list(tag_documents(documents.values(), load))
    for document, its_words in tagged:
        check_tagged(its_words, method, f"Text {document.id!r}")
    about = pd.DataFrame({"id": list(documents)})
    if length and method.changes_size:
        log.warning("Warning: %s", UNEQUAL_CLOUDS)
    if length:
        tagged, about = _excerpts(tagged, about, Excerpting(length, punctuation, 10**9))

    from grammetry.models.opening import open_model  # takes seconds, so bad input is refused first

    settings = Settings(
        **method.of_states,
        surprisal=SURPRISAL in functions,
        dtype=dtype,
        windows=windows,
        allow_pickle=allow_pickle,
    )
    with open_model(
        model, tokenizer=tokenizer, revision=revision, settings=settings, device=device
    ) as extractor:
        cure = "Pass windows=True to read it in overlapping windows, or `words` to cut it."
        values = concat(
            text_values(tagged, extractor, method, groups, cure, measures, of_tags, int(seed))
        )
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
    measures: Iterable[str | OfWords] = (),
    classes: Classes | None = None,
    seed: int = 0,
) -> Iterator[pd.DataFrame]:
    """The long table of values, in batches. `cure` is the advice for a text that does not fit."""
    lengths = [extractor.count_pieces(document.text) for document, _ in tagged]
    longest, _ = tagged[lengths.index(max(lengths))]
    if not extractor.settings.windows:
        extractor.split(longest.text).check_fits(extractor.card.context, longest.id, cure)
    if method.points == "pieces":
        extractor.split(longest.text).check_few(longest.id, "Split it.")
    extractor.make_room(max(lengths))
    names = dict.fromkeys(measure_names(measures), "")
    estimator = method.estimator(classes or Classes(), seed, measures=names)
    done = measure_documents(tagged, extractor, estimator, list(measures))
    done = tqdm(done, "Measuring", len(tagged), unit="text")
    return in_batches(document_values(each, groups) for each in _measured(tagged, done, method))


def _measured(tagged: Sequence[Tagged], done: Iterable[Any], method: Method) -> Iterator[Measured]:
    """The documents that had enough words. Once all are done, say what was left out."""
    short, remarks = [], []
    for number, (rows, notes) in enumerate(done):
        document, words = tagged[number]
        remarks.append((notes["no_piece"], notes["unknown_pieces"]))
        if len(rows):
            geometry, kept = from_rows(rows)
            yield Measured(number, with_tags(kept, words), geometry)
        else:
            short.append(document.id)
    least = f"{MIN_WORDS} {method.points}"
    least += " of the chosen kind" if method.tags or method.repeats == "once" else ""
    if len(short) == len(tagged):
        raise InputError(f"No document has {least} or more. Give longer texts.")
    if short:
        log.warning("Warning: Left out, having under %s: %s.", least, some_of(short))
    no_piece, unknown = map(sum, zip(*remarks, strict=True))
    if no_piece:
        log.warning(
            "Warning: %d words are left out, since the model has no piece for them.", no_piece
        )
    if unknown:
        log.warning("Warning: The model reads %d pieces of the text as unknown.", unknown)


def _documents(texts: Any, reading: dict[str, Any], tagger: Any) -> dict[Any, Document]:
    options = checked(ReadingOptions, reading)
    if not isinstance(texts, str | os.PathLike):
        if reading:
            raise InputError(
                f"`{next(iter(reading))}` is for reading a file. Give its path, or leave it out."
            )
        return _in_memory(texts, tagger)
    if not os.path.exists(path := os.path.expanduser(texts)):  # noqa: PTH110, PTH111 (any text)
        raise InputError(
            f"There is no file or folder {path[:80]!r}. If this is a text, give it in a list."
        )
    return {document.id: document for document in read_files([Path(path)], options)}


def _in_memory(texts: Any, tagger: Any) -> dict[Any, Document]:
    """Strings, or else spaCy's `Doc`s, which keep their own words."""
    if is_doc(texts):
        raise InputError("This is one spaCy Doc. Give it in a list.")
    if isinstance(texts, pd.DataFrame | bytes) or not isinstance(texts, Iterable):
        return by_id(texts)  # which refuses it
    pairs = list(texts.items() if isinstance(texts, Mapping | pd.Series) else enumerate(texts))
    docs = [text for _, text in pairs if is_doc(text)]
    if not docs:
        return by_id(texts if isinstance(texts, Mapping | pd.Series) else dict(pairs))
    if len(docs) < len(pairs):
        raise InputError("Some texts are spaCy Docs and some are not. Give all in one form.")
    index = pd.Index([name for name, _ in pairs], dtype=object, tupleize_cols=False)
    documents = by_id(pd.Series([doc.text for doc in docs], index))
    return {name: with_own_words(documents[name], doc, tagger) for name, doc in pairs}


def _excerpts(
    tagged: list[Tagged], about: pd.DataFrame, how: Excerpting
) -> tuple[list[Tagged], pd.DataFrame]:
    """The excerpts, and for each its text's id, its number and its cheap features."""
    excerpts, account = cut_excerpts(tagged, how, Path("texts"))
    if short := [each.id for each in account if not each.excerpts]:
        log.warning("Warning: Left out, having under %d words: %s.", how.words, some_of(short))
    about = about.loc[about.index.repeat([each.excerpts for each in account])]
    features = [one | {"length": each.words} for each in account for one in each.features]
    about = about.assign(excerpt=about.groupby(level=0).cumcount() + 1).reset_index(drop=True)
    return excerpts, about.join(pd.DataFrame(features))
