"""A text as the model's pieces, each with the characters that it covers."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import transformers
from numpy.typing import NDArray

from grammetry.errors import InputError
from grammetry.models.files import refuse_own_code
from grammetry.models.network import first_line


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


class Splitter:
    """A model's tokenizer, held to true offsets and never truncating."""

    def __init__(self, folder: Path) -> None:
        self._name = f"The tokenizer in {folder}"
        refuse_own_code(folder / "tokenizer_config.json")
        try:
            tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        except Exception as error:  # the tokenizers library raises plain Exception
            raise InputError(f"{self._name} cannot be loaded: {first_line(error)}") from None
        if not getattr(tokenizer, "is_fast", False):
            raise InputError(
                f"{self._name} ({type(tokenizer).__name__}) gives no character offsets, so pieces "
                "cannot be matched to words. Choose a model that has a tokenizer.json."
            )
        self._tokenizer = tokenizer
        special = {i for i, token in tokenizer.added_tokens_decoder.items() if token.special}
        self._special = (special | set(tokenizer.all_special_ids)) - {tokenizer.unk_token_id}
        if len(tokenizer) <= len(self._special) + 2:
            raise InputError(f"{self._name} has no vocabulary. Save the tokenizer there too.")
        self._surfaces: dict[int, str] = {}

    @property
    def highest_piece(self) -> int:
        """Leaving out tokens that were added by hand, which a text seldom holds."""
        added = self._tokenizer.added_tokens_decoder
        return max(set(self._tokenizer.get_vocab().values()) - set(added), default=0)

    def __call__(self, text: str) -> Pieces:
        encoding = self._tokenizer(
            text, return_offsets_mapping=True, split_special_tokens=True, verbose=False
        )
        ids, offsets = encoding["input_ids"], encoding["offset_mapping"]
        own = [i for i, sequence in enumerate(encoding.sequence_ids()) if sequence is not None]
        rows = [row for i in own for row in self._ordinary(ids[i], *offsets[i])]
        body, start, end = np.array(rows, dtype=np.int64).reshape(-1, 3).T.copy()
        blank = np.array([not self._surface(piece) for piece in body.tolist()], dtype=bool)
        end = self._widened(text, body, start, end, hollow=(end <= start) & ~blank)
        prefix, suffix = (ids[: own[0]], ids[own[-1] + 1 :]) if own else (ids, [])
        unknown = body.tolist().count(self._tokenizer.unk_token_id)
        return Pieces(body, start, np.where(blank, start, end), prefix, suffix, unknown)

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

    def _widened(self, text: str, ids: Any, start: Any, end: Any, *, hollow: Any) -> Any:
        """Run each zero-width piece up to the next one, provided that it then spells itself."""
        starts, end = np.unique(np.append(start, [len(text), len(text) + 1])), end.copy()
        for i in np.flatnonzero(hollow):
            end[i] = starts[np.searchsorted(starts, start[i], side="right")]
            surface, covered = self._surface(int(ids[i])), text[start[i] : end[i]].strip()
            if surface != covered and "\ufffd" not in surface:
                raise InputError(
                    f"{self._name} gives the piece {surface!r} no true offsets, so pieces cannot "
                    "be matched to words. Try a newer revision of the model, or another model."
                )
        return end
