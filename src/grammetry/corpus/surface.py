"""The written text of a treebank's sentences, and where each word lies in it."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice, pairwise
from pathlib import Path

import pandas as pd

from grammetry.corpus.conllu import Sentence, Token, Word
from grammetry.corpus.document import WORD_COLUMNS
from grammetry.errors import InputError

_SPACES_AFTER = re.compile(r"(?:^|\|)SpacesAfter=([^|]*)")
_ESCAPE = re.compile(r"\\(r\\n|u[0-9A-Fa-f]{4}|[stnrp\\])")
_ESCAPED = {"s": " ", "t": "\t", "n": "\n", "r": "\n", r"r\n": "\n", "p": "|", "\\": "\\"}


def lay_out(sentences: Sequence[Sentence], file: Path) -> tuple[str, pd.DataFrame]:
    """The text of consecutive sentences, and their words with `WORD_COLUMNS`."""
    parts: list[str] = []
    rows: list[tuple[str, str, int, int, int, int, str, str, str]] = []
    position, gap = 0, ""
    for number, sentence in enumerate(sentences):
        if number and "newpar" in sentence.comments and gap.count("\n") < 2:
            gap = "\n\n"
        first, remaining = len(rows), iter(sentence.words)
        for token, after in zip(sentence.tokens, _gaps(sentence, file), strict=True):
            position += len(gap)
            words = list(islice(remaining, token.size))
            for word, (start, end) in zip(words, _spans(token, words, position), strict=True):
                head = first + word.head - 1 if word.head else -1
                rows.append(
                    (
                        word.form,
                        word.upos,
                        start,
                        end,
                        number,
                        head,
                        word.deprel,
                        word.feats,
                        word.misc,
                    )
                )
            parts += [gap, token.form]
            position, gap = position + len(token.form), after
    return "".join(parts), pd.DataFrame(rows, columns=list(WORD_COLUMNS))


def _spans(token: Token, words: list[Word], start: int) -> list[tuple[int, int]]:
    """Words that spell their token (do + n't) divide it; others (de + el) each span it all."""
    if "".join(word.form for word in words) != token.form:
        return [(start, start + len(token.form))] * len(words)
    return list(pairwise(accumulate((len(word.form) for word in words), initial=start)))


def _gaps(sentence: Sentence, file: Path) -> list[str]:
    """What follows each token: its `SpacesAfter`, else as in `# text`, else by `SpaceAfter`."""
    gaps = ["" if "SpaceAfter=No" in token.misc.split("|") else " " for token in sentence.tokens]
    if sentence.comments.get("text"):
        gaps[:-1] = _written_gaps(sentence, file)
    for index, token in enumerate(sentence.tokens):
        if spaces := _SPACES_AFTER.search(token.misc):
            gaps[index] = _ESCAPE.sub(_unescape, spaces[1])
    return gaps


def _unescape(escape: re.Match[str]) -> str:
    return _ESCAPED.get(escape[1]) or chr(int(escape[1][1:], 16))


def _written_gaps(sentence: Sentence, file: Path) -> Iterator[str]:
    """The blank space between the tokens in `# text`, which they must spell out in full."""
    rest = unicodedata.normalize("NFD", sentence.comments["text"])
    for token in sentence.tokens:
        form, is_last = unicodedata.normalize("NFD", token.form), token is sentence.tokens[-1]
        if not rest.startswith(form) or (is_last and rest != form):
            raise InputError(
                f"{file}, line {token.line}: the token is {token.form!r} where `# text` goes on "
                f"{rest[:30]!r}. Correct one of them, or delete the `# text` line."
            )
        after = rest[len(form) :]
        rest = after.lstrip()
        if not is_last:
            yield after[: len(after) - len(rest)]
