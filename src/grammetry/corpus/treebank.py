"""A treebank's sentences, gathered into documents."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from grammetry.corpus.conllu import Sentence, read_sentences
from grammetry.corpus.document import Document
from grammetry.corpus.surface import lay_out


def read_treebank(
    file: Path, name: str, taken: set[str], *, encoding: str | None, pack_words: int | None
) -> Iterator[Document]:
    """The documents of a CoNLL-U file, with their gold words.

    A document's id is its `newdoc id`. If it has none, or the id is among those `taken` (a
    treebank's splits may share a document), it is `name:k` for the file's k-th document. A file
    that is one unmarked document is just `name`.
    """
    runs = _gather(read_sentences(file, encoding), pack_words)
    for number, sentences in enumerate(runs, 1):
        mark = sentences[0].comments.get("newdoc")
        packed = mark is None and pack_words is not None
        if mark and mark not in taken:
            taken.add(mark)
            document = mark
        else:
            document = name if mark is None and not packed else f"{name}:{number}"
        text, words = lay_out(sentences, file)
        yield Document(document, text, words=words, packed=packed)


def _gather(sentences: Iterable[Sentence], pack_words: int | None) -> Iterator[list[Sentence]]:
    """Runs of sentences that end before a `newdoc` or, if unmarked, on reaching `pack_words`."""
    run: list[Sentence] = []
    size = 0
    for sentence in sentences:
        is_full = pack_words is not None and size >= pack_words
        if run and ("newdoc" in sentence.comments or (is_full and "newdoc" not in run[0].comments)):
            yield run
            run, size = [], 0
        run.append(sentence)
        size += len(sentence.words)
    if run:
        yield run
