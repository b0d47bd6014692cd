"""A text as the model's pieces, each with the characters that it covers."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import transformers
from numpy.typing import NDArray

from grammetry.config.limits import MAX_WORDS
from grammetry.errors import InputError, gist
from grammetry.models.files import refuse_own_code

_BORROW = (
    "Save a tokenizer there or, in a study, set `tokenizer` in the model's entry to another "
    "entry or a folder that has it."
)


@dataclass(frozen=True)
class Pieces:
    """The text's own pieces, and the special tokens that the model expects around them."""

    ids: NDArray[np.int64]
    start: NDArray[np.int64]
    end: NDArray[np.int64]
    """Equal to `start` for a piece that is only whitespace, so that it overlaps no word."""
    prefix: list[int]
    suffix: list[int]
    unknown: int
    """How many of the pieces stand for text that the vocabulary lacks."""

    @property
    def length(self) -> int:
        """What the model is given, special tokens included."""
        return len(self.prefix) + len(self.ids) + len(self.suffix)

    def framed(self, ids: list[int]) -> list[int]:
        return [*self.prefix, *ids, *self.suffix]

    def check_fits(self, context: int | None, what: str, cure: str) -> None:
        if context is not None and self.length > context:
            raise InputError(
                f"{what} has {self.length:,} pieces, and the model takes {context:,}. "
                f"Nothing is ever truncated. {cure}"
            )

    def check_few(self, what: str, cure: str) -> None:
        """Refuse more pieces than one cloud can have points."""
        if len(self.ids) > MAX_WORDS:
            raise InputError(
                f"{what} has {len(self.ids):,} pieces, over a cloud's limit of {MAX_WORDS:,} "
                f"points. {cure}"
            )


class Splitter:
    """A model's tokenizer, held to true offsets and never truncating."""

    def __init__(self, tokenizer: Any) -> None:
        """From one that is loaded, or from its folder."""
        self._name = "The tokenizer that was given"
        if isinstance(tokenizer, Path):
            self._name = f"The tokenizer in {tokenizer}"
            refuse_own_code(tokenizer / "tokenizer_config.json")
            try:
                tokenizer = transformers.AutoTokenizer.from_pretrained(
                    tokenizer, trust_remote_code=False
                )
            except Exception as error:  # the tokenizers library raises plain Exception
                raise InputError(
                    f"{self._name} cannot be loaded: {gist(error)}. {_BORROW}"
                ) from None
        if not getattr(tokenizer, "is_fast", False):
            raise InputError(
                f"{self._name} ({type(tokenizer).__name__}) gives no character offsets, so pieces "
                "cannot be matched to words. Choose a model that has a tokenizer.json."
            )
        self._tokenizer, self._backend = tokenizer, tokenizer.backend_tokenizer
        self._unknown = tokenizer.unk_token_id
        self._marks = [
            getattr(self._backend.model, mark, None) or ""
            for mark in ("continuing_subword_prefix", "end_of_word_suffix")
        ]
        special = {i for i, token in tokenizer.added_tokens_decoder.items() if token.special}
        self._special = (special | set(tokenizer.all_special_ids)) - {tokenizer.unk_token_id}
        if len(tokenizer) <= len(self._special) + 2:
            raise InputError(f"{self._name} has no vocabulary. {_BORROW}")
        self._surfaces: dict[int, str] = {}
        self._spells = lru_cache(maxsize=100_000)(self._spells_uncached)

    def vocabulary(self) -> list[int]:
        """The pieces, without special tokens and others that were added by hand."""
        every = set(self._tokenizer.get_vocab().values())
        return sorted(every - set(self._tokenizer.added_tokens_decoder)) or sorted(every)

    def __call__(self, text: str) -> Pieces:
        skipped = self._dropped_at_start(text)
        text = text[skipped:]
        encoding = self._tokenizer(
            text, return_offsets_mapping=True, split_special_tokens=True, verbose=False
        )
        ids, offsets = encoding["input_ids"], encoding["offset_mapping"]
        own = [i for i, sequence in enumerate(encoding.sequence_ids()) if sequence is not None]
        rows = [row for i in own for row in self._ordinary(ids[i], *offsets[i])]
        body, start, end = np.array(rows, dtype=np.int64).reshape(-1, 3).T.copy()
        blank = np.array([not self._surface(piece) for piece in body.tolist()], dtype=bool)
        # A piece of no width, as Llama 3.2 is said to give, runs up to the next piece.
        end = np.where(end > start, end, _next_start(start, start + 1, len(text)))
        self._check_offsets(text, body[~blank], start[~blank], end[~blank])
        prefix, suffix = (ids[: own[0]], ids[own[-1] + 1 :]) if own else (ids, [])
        unknown = body.tolist().count(self._unknown)
        end = np.where(blank, start, end)
        return Pieces(body, start + skipped, end + skipped, prefix, suffix, unknown)

    def _dropped_at_start(self, text: str) -> int:
        """How many characters the tokenizer drops there. They would shift all of T5's offsets."""
        kept = (i for i, c in enumerate(text) if self._normal(c + "a") != self._normal("a"))
        return next(kept, len(text))

    def _ordinary(self, piece: int, start: int, end: int) -> list[tuple[int, int, int]]:
        """Spell out a special token that the vocabulary matched in the text, as XLM-R's does."""
        if piece not in self._special:
            return [(piece, start, end)]
        letters = list(self._tokenizer.convert_ids_to_tokens(piece))
        first = end - len(letters)
        ids = self._tokenizer.convert_tokens_to_ids(letters)
        return [(letter, first + i, first + i + 1) for i, letter in enumerate(ids)]

    def _surface(self, piece: int) -> str:
        if piece not in self._surfaces:
            token = self._tokenizer.convert_ids_to_tokens(piece)
            self._surfaces[piece] = self._tokenizer.convert_tokens_to_string([token]).strip()
        return self._surfaces[piece]

    def _normal(self, text: str) -> str:
        normalizer = self._backend.normalizer
        return normalizer.normalize_str(text) if normalizer else text

    def _check_offsets(self, text: str, ids: Any, start: Any, end: Any) -> None:
        """Each piece must spell the characters that it claims, or a part of what they become.

        Tokenizers are loose about accents and invisible characters. One that was joined to its
        letter lies before the next piece's start, and one that was dropped may be given the end
        of the character before it, such as the 2 of ½.
        """
        reach = _next_start(start, end, len(text))
        for piece, first, stop, far in np.stack([ids, start, end, reach], axis=1).tolist():
            if piece == self._unknown or self._spells(piece, text[first:stop], text[stop:far]):
                continue
            loose = first
            while 0 < loose < len(text) and unicodedata.category(text[loose])[0] in "MC":
                loose -= 1
            if not self._spells(piece, text[loose:stop], text[stop:far]):
                raise InputError(
                    f"{self._name} gives no true offsets: it puts the piece "
                    f"{self._surface(piece)!r} where the text has {text[first:stop][:40]!r}, so "
                    "pieces cannot be matched to words. Try a newer revision of the model, or "
                    "another model."
                )

    def _spells_uncached(self, piece: int, covered: str, gap: str) -> bool:
        """Whether the piece is found in the text that it covers, or in the gap up to the next."""
        token = self._backend.id_to_token(piece)
        if byte := re.fullmatch("<0x([0-9A-F]{2})>", token):  # for a character with no piece
            return int(byte[1], 16) in self._normal(covered + gap).encode()
        token = token.removeprefix(self._marks[0]).removesuffix(self._marks[1])
        if (covered + gap).isascii() and _letters(self._normal(covered)) > _letters(token):
            return False  # it claims its neighbours' letters too
        return _unspaced(token) in _unspaced(self._as_in_vocabulary(covered + gap))

    def _as_in_vocabulary(self, text: str) -> str:
        """Lower-cased, with accents stripped or written as bytes, if the tokenizer does so."""
        text, cutter = self._normal(text), self._backend.pre_tokenizer
        return "".join(part for part, _ in cutter.pre_tokenize_str(text)) if cutter else text


def _next_start(start: NDArray[np.int64], places: NDArray[np.int64], length: int) -> Any:
    """For each place, the first start of a piece from there on, or else the end of the text."""
    starts = np.unique(np.append(start, length))
    return starts[np.searchsorted(starts, np.minimum(places, length))]


def _unspaced(text: str) -> str:
    """Without spaces, or the signs that vocabularies write for them."""
    return re.sub("[ Ġ▁]", "", text)


def _letters(text: str) -> int:
    return sum(map(str.isalnum, text))
