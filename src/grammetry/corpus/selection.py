"""Which of a corpus's documents a study takes, and why it leaves out each of the others."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from grammetry.config.corpus_files import list_corpus
from grammetry.config.entries import ReadingOptions
from grammetry.config.study import Length, Selection
from grammetry.corpus.document import Document, cut, gold_words
from grammetry.corpus.rows import read_labels
from grammetry.corpus.source import JOIN, Chosen, Source
from grammetry.corpus.tagger import Tagger
from grammetry.errors import InputError
from grammetry.progress import log
from grammetry.tables import write_csv

WITHHELD = (
    "The treebank has `_` in place of its words, usually for reasons of copyright. Restore them "
    "as its README says, or choose another treebank."
)

REASONS = {
    "kept": "kept",
    "filtered_out": "not chosen by `where` or `unless`",
    "several_labels": "with several labels",
    "empty": "empty",
    "text_withheld": "with their words withheld",
    "repeated": "repeated",
    "unlabelled": "without a label",
    "too_short": "too short",
    "too_long": "too long",
    "over_max_documents": "suitable but not needed",
}
"""What the console calls each reason of the tables."""


class LeftOut(NamedTuple):
    """A document that is not taken."""

    id: str
    reason: str
    repeats: str = ""
    """For the reason `repeated`, the id of the earlier document with the same text."""


@dataclass
class Selected:
    """Streams the kept documents, once. Afterwards it accounts for all that the corpus holds.

    `tagger` is called at most once, and only to count words its way or to cut a long text.
    Without one, every document must have gold words. If `labelled`, a document needs one label.
    With `repeats`, a text is kept however often it comes.
    """

    path: Path
    reading: ReadingOptions
    selection: Selection
    length: Length
    labelled: bool
    tagger: Callable[[], Tagger] | None
    repeats: bool = False
    kept: int = 0
    left_out: list[LeftOut] = field(default_factory=list)
    _lengths: set[int] = field(default_factory=set)
    _kinds: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.tagger = self.tagger and cache(self.tagger)

    def __iter__(self) -> Iterator[Document]:
        parts = (part for document in self._wanted() for part in self._parts(document))
        how = (self._count, self.labelled, self.repeats)
        for document in sift(parts, self.selection, self.left_out, *how):
            if not self.tagger:
                gold_words(document)
            self.kept += 1
            yield document
        tally = self.tally
        found = ", ".join(f"{tally[r]:,} {REASONS[r]}" for r in REASONS if tally[r]) or "none"
        if not self.kept:
            if self._lengths:
                least, most = min(self._lengths), max(self._lengths)
                found += f"; their lengths run from {least:,} to {most:,}"
            raise InputError(
                f"{self.path} has no document of {self.selection.min_words} to "
                f"{self.selection.max_words} words that can be used (found: {found}). "
                + self._cure()
            )
        log.info("Documents: %s.", found)

    @property
    def tally(self) -> Counter[str]:
        """How many documents were `kept`, and how many were left out for each reason."""
        counts = Counter(row.reason for row in self.left_out) + Counter(kept=self.kept)
        return Counter(dict(sorted(counts.items())))

    def write(self, accounting: Path, left_out: Path) -> None:
        """Write the tally, and the list of the documents and files that were left out."""
        rows = [("document", reason, count) for reason, count in self.tally.items()]
        write_csv(pd.DataFrame(rows, columns=["unit", "reason", "count"]), accounting)
        unread = list_corpus(self.path, self.reading.metadata)[1]
        files = [LeftOut(name, "file_not_read") for name in unread]
        write_csv(pd.DataFrame(self.left_out + files, columns=list(LeftOut._fields)), left_out)

    @cached_property
    def _source(self) -> Source:
        return Source(self.path, self.reading)

    def _wanted(self) -> Iterator[Document]:
        """The documents that match `where`, but for texts that are filed under several labels."""
        reading = self.reading
        every = (document for document, _ in self._with_labels())
        ambiguous = _under_several_labels(every) if self.labelled else set()
        for document, chosen in self._with_labels():
            if not chosen:
                self.left_out.append(LeftOut(document.id, "filtered_out"))
            elif ambiguous and document.text.strip() and text_digest(document.text) in ambiguous:
                self.left_out.append(LeftOut(document.id, "several_labels"))
            elif reading.label_names:
                yield replace(document, label=reading.label_names.get(document.label or ""))
            else:
                yield document

    def _with_labels(self) -> Iterator[Chosen]:
        file = self.reading.labels_file
        labels = read_labels(Path(file).expanduser()) if file else {}
        for document, chosen in self._source:
            if file:
                document = replace(document, label=labels.get(document.id))
            elif self.reading.label_pattern:
                match = re.search(self.reading.label_pattern, document.label or "")
                document = replace(document, label=match[1] if match else None)
            yield document, chosen

    def _parts(self, document: Document) -> Iterable[Document]:
        """The document, or with `cut` the parts of one that is too long."""
        if document.words is not None:
            self._kinds.add("packed" if document.packed else "treebank")
        if not self.reading.cut or self._count(document) <= self.selection.max_words:
            return [document]
        if self.tagger and document.words is None:
            ends = self.tagger().sentence_ends(document.text)
        else:
            ends = gold_words(document).groupby("sentence")["end"].max().tolist()
        starts = self._word_starts(document)
        return cut(document, self.selection.max_words, sentence_ends=ends, word_starts=starts)

    def _count(self, document: Document) -> int:
        spaced = self.length == "whitespace"
        count = len(document.text.split() if spaced else self._word_starts(document))
        self._lengths.add(count)
        return count

    def _word_starts(self, document: Document) -> list[int]:
        if self.length == "whitespace":
            return [match.start() for match in re.finditer(r"\S+", document.text)]
        if self.tagger:
            return self.tagger().word_starts(document.text)
        return gold_words(document)["start"].tolist()

    def _cure(self) -> str:
        """What to change, judged by the furthest that any document got."""
        tally, bounds = self.tally, "Change min_words and max_words"
        if tally["too_short"] and not tally["too_long"] and self._source.has_utterances:
            return JOIN
        if tally["too_short"] or tally["too_long"]:
            if "packed" in self._kinds:
                return f"{bounds}, or `pack_words`, which counts punctuation marks as words too."
            if self.reading.pack_words and not tally["too_long"]:
                return (
                    "`pack_words` packed nothing, since it leaves whole the documents that "
                    f"`# newdoc` lines mark. {bounds}, or delete those lines."
                )
            if tally["too_long"] and not self.reading.cut:
                return f"{bounds}, or set `cut: true` in the corpus's entry."
            if self._kinds and not tally["too_long"]:
                return f"{bounds}, or gather loose sentences with `pack_words` in the entry."
            return f"{bounds}."
        if tally["text_withheld"]:
            return WITHHELD
        if tally["unlabelled"] or tally["several_labels"]:
            return "Check the entry's label_column, label_pattern, label_names or labels_file."
        if tally["filtered_out"] and not tally["empty"]:
            return f"Check the entry's `where` and `unless`: {self._source.offered}"
        return "Check that its files hold text and, for a table, the entry's text_column."


def sift(
    documents: Iterable[Document],
    selection: Selection,
    left_out: list[LeftOut],
    count_words: Callable[[Document], int] = lambda document: len(document.text.split()),
    labelled: bool = False,
    repeats: bool = False,
) -> Iterator[Document]:
    """The first `max_documents` distinct documents of the right length.

    Each of the others is added to `left_out`, with the first reason that rules it out.
    """
    first_with: dict[str, str] = {}
    kept = 0
    for document in documents:
        digest = text_digest(document.text)
        if not document.text.strip():
            left_out.append(LeftOut(document.id, "empty"))
        elif _is_withheld(document):
            left_out.append(LeftOut(document.id, "text_withheld"))
        elif digest in first_with and not repeats:
            left_out.append(LeftOut(document.id, "repeated", first_with[digest]))
        elif labelled and document.label is None:
            left_out.append(LeftOut(document.id, "unlabelled"))
        else:
            first_with[digest] = document.id
            if (n_words := count_words(document)) < selection.min_words:
                left_out.append(LeftOut(document.id, "too_short"))
            elif n_words > selection.max_words:
                left_out.append(LeftOut(document.id, "too_long"))
            elif kept == selection.max_documents:
                left_out.append(LeftOut(document.id, "over_max_documents"))
            else:
                kept += 1
                yield document


def _is_withheld(document: Document) -> bool:
    """Whether most of a treebank's forms are underscores. Punctuation is sometimes left in."""
    forms = [] if document.words is None else document.words["form"].tolist()
    return 2 * sum(not form.strip("_") for form in forms) > len(forms)


def _under_several_labels(documents: Iterable[Document]) -> set[str]:
    pairs = {(text_digest(d.text), d.label) for d in documents if d.label is not None}
    return {digest for digest, n in Counter(digest for digest, _ in pairs).items() if n > 1}


def text_digest(text: str) -> str:
    """The same for texts that differ only in their whitespace."""
    return hashlib.blake2b(" ".join(text.split()).encode(), digest_size=12).hexdigest()
