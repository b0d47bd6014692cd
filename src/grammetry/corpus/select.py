"""Which documents a study takes, and why it leaves out the others."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from grammetry.config.study import Selection
from grammetry.corpus.document import Document

KEPT = "kept"


def select(
    documents: Iterable[Document],
    selection: Selection,
    *,
    length: Callable[[Document], int],
    tally: Counter[str],
    labelled: bool = False,
) -> Iterator[Document]:
    """The first `max_documents` distinct documents of the right length.

    Every document adds one to `tally`, under `kept` or the first reason that rules it out.
    """
    seen: set[bytes] = set()
    for document in documents:
        key = fingerprint(document.text)
        if not document.text.strip():
            reason = "empty"
        elif key in seen:
            reason = "repeated"
        elif labelled and document.label is None:
            reason = "unlabelled"
        elif (n_words := length(document)) < selection.min_words:
            reason = "too_short"
        elif n_words > selection.max_words:
            reason = "too_long"
        else:
            reason = KEPT if tally[KEPT] < selection.max_documents else "over_max_documents"
        if reason != "unlabelled":
            seen.add(key)
        tally[reason] += 1
        if reason == KEPT:
            yield document


def fingerprint(text: str) -> bytes:
    """The same for texts that differ only in their whitespace."""
    return hashlib.blake2b(" ".join(text.split()).encode(), digest_size=12).digest()
