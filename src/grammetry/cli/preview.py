"""`grammetry preview`: what would be measured, in seconds and with no model."""

import logging
import re
import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import fill, indent

import numpy as np
import yaml
from tabulate import tabulate

from grammetry.cli.measure import from_options
from grammetry.config.corpus_files import TABLES
from grammetry.config.entries import ReadingOptions
from grammetry.config.limits import MAX_WORDS, MIN_WORDS
from grammetry.config.load import check_nesting, load_study
from grammetry.config.plan import Plan, Sample
from grammetry.config.study import Selection, Study
from grammetry.corpus.columns import loosely
from grammetry.corpus.document import Document
from grammetry.corpus.selection import REASONS, Selected
from grammetry.corpus.source import Source
from grammetry.corpus.tagger import Tagger
from grammetry.errors import InputError, some_of
from grammetry.pipeline.words import select
from grammetry.progress import log

_MOST_ROWS = 30
_TEXTS, _START = 3, 300  # how many texts are shown, and how many characters of each


class _RoughTagger(Tagger):
    """Finds words and sentences by their punctuation, since spaCy takes seconds to start."""

    def __init__(self) -> None:
        pass

    def word_starts(self, text: str) -> list[int]:
        return [word.start() for word in re.finditer(r"['’]?\w+|\S", text)]

    def sentence_ends(self, text: str) -> list[int]:
        return [end.end() for end in re.finditer(r"[.?!][\"'”’)]*(?=\s|$)|[。？！]", text)]


def preview(arguments: Namespace) -> None:
    """Each path is a study's folder or config, or else a corpus as `measure` would read it."""
    log.setLevel(logging.WARNING)  # all that a run would merely mention is printed here in full
    reading = from_options(ReadingOptions, arguments)
    for path in arguments.files:
        config = path / "config.yaml" if path.is_dir() else path
        if config.suffix.lower() in (".yaml", ".yml") and config.is_file():
            if reading != ReadingOptions():
                raise InputError(f"{path} is a study. Put the reading options in {config}.")
            _preview_study(config)
        else:
            print(f"== {path}\n")
            _show_speakers(Source(path, reading))
            selection = Selection(
                min_words=MIN_WORDS, max_words=MAX_WORDS, max_documents=sys.maxsize
            )
            _show_documents(Selected(path, reading, selection, "whitespace", False, _RoughTagger))


def _preview_study(config: Path) -> None:
    """Paths in a config start where Snakemake does: beside the Snakefile, if it has its own."""
    plan = Plan(study := _read_study(config))
    folder = config.parent if config.with_name("Snakefile").exists() else Path()
    with chdir(folder), TemporaryDirectory() as scratch:
        for name, entry in plan.corpora.items():
            path = Path(entry.path).expanduser() if entry.path else Path(scratch, name)
            print(f"== {name}: {entry.path or entry.hub or entry.url or entry.wheel}\n")
            if not entry.path:
                from grammetry.corpus.fetch import fetch_corpus  # slow to import

                fetch_corpus(entry.source, path, study.local_folder)
            _show_speakers(Source(path, entry.reading))
            for sample in (each for each in plan.samples.values() if each.corpus == name):
                print(f"For `{sample.purpose}`:", end=" ")
                _show_documents(_selected(path, plan, sample))


def _read_study(config: Path) -> Study:
    check_nesting(config)
    try:
        settings = yaml.safe_load(config.read_bytes())
    except yaml.YAMLError as error:
        raise InputError(f"{config} is not YAML. Correct it: {error}") from None
    if not isinstance(settings, dict):
        raise InputError(f"{config} is no study's config. Start one with `grammetry init`.")
    return load_study(settings, str(config))


def _selected(path: Path, plan: Plan, sample: Sample) -> Selected:
    tagger = None if plan.corpora[sample.corpus].tagger == "gold" else _RoughTagger
    selected, words = replace(select(plan, sample, tagger), path=path), plan.study.compare.words
    if sample.purpose != "compare" or words == "auto":
        return selected
    long_enough = selected.selection.model_copy(update={"min_words": words})
    return replace(selected, selection=long_enough, length="tagger")


def _show_speakers(source: Source) -> None:
    """This comes first, so that it is seen even if the reading then stops for want of a choice."""
    turns, words, read = Counter[str](), Counter[str](), Counter[str]()
    spelling: dict[str, str] = {}
    for row, chosen in source.rows() if source.kind != "conllu" else ():
        if source.kind in TABLES and "speaker" not in row.metadata:
            break
        if speaker := row.metadata.get("speaker"):
            speaker, count = spelling.setdefault(loosely(speaker), speaker), len(row.text.split())
            turns[speaker] += 1
            words[speaker] += count
            read[speaker] += count * chosen
    total = max(words.total(), 1)
    rows = [
        (speaker, turns[speaker], count, f"{count / total:.0%}", read[speaker])
        for speaker, count in words.most_common()
    ]
    if rows:
        _show_table(rows, ["Speaker", "Turns", "Words", "Share", "Words chosen"])


def _show_documents(selected: Selected) -> None:
    rows, first = [], list[Document]()
    for document in selected:
        known = ", ".join(f"{name}: {value}" for name, value in document.metadata.items())
        rows.append((document.id, len(document.text.split()), known))
        first += [document] if len(first) < _TEXTS else []
    least, low, middle, high, most = np.percentile([row[1] for row in rows], [0, 25, 50, 75, 100])
    print(
        f"{len(rows):,} document{'s' * (len(rows) > 1)} would be measured.\n"
        f"Between spaces, they have from {least:,.0f} to {most:,.0f} words. The median is "
        f"{middle:,.0f}, and the middle half have {low:,.0f} to {high:,.0f}.\n"
    )
    _show_table(rows, ["Document", "Words", "Metadata"])
    for reason, wording in REASONS.items():
        if ids := [row.id for row in selected.left_out if row.reason == reason]:
            _show_text(f"Left out, {wording} ({len(ids):,}): {some_of(ids, 10)}.\n")
    for document in first:
        _show_text(f"{document.id} starts:")
        _show_text(document.text[:_START] + " [...]" * (len(document.text) > _START), "  | ")
        print()


def _show_table(rows: Sequence[Iterable[str | int]], header: list[str]) -> None:
    cells = [
        [f"{cell:,}" if isinstance(cell, int) else _printable(cell, 100) for cell in row]
        for row in rows[:_MOST_ROWS]
    ]
    print(tabulate(cells, header, disable_numparse=True))
    print(f"and {len(rows) - _MOST_ROWS:,} more\n" if rows[_MOST_ROWS:] else "")


def _show_text(text: str, margin: str = "") -> None:
    for line in text.split("\n"):
        print(indent(fill(_printable(line), 96), margin))


def _printable(text: str, most: int = sys.maxsize) -> str:
    """A control character is shown by its code, so that it is seen and the terminal ignores it."""
    shown = re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], text[:most])
    return shown + "..." * (len(text) > most)
