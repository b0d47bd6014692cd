"""What a forward pass is told, and what it gives back. Nothing here needs torch."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from grammetry.errors import InputError

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Card:
    """What `inspect_model` found out about a model."""

    family: Literal["encoder", "decoder"]
    """In a decoder, no piece is affected by the pieces after it."""
    layers: int
    width: int
    parameters: float
    """In millions."""
    context: int | None
    """The most pieces that the model takes, special tokens included; None if it states no limit."""
    stack: str
    """The name of the list of layers inside the model, such as `encoder.layer`."""

    def check_surprisal(self, asked: bool, name: str) -> None:
        if asked and self.family == "encoder":
            raise InputError(
                f"The model {name} is an encoder. It sees each word that it would have to predict, "
                "so it has no surprisal. Leave surprisal out, or choose a decoder such as GPT-2."
            )


@dataclass(frozen=True, kw_only=True)
class Settings:
    """What decides a point's vector, besides the model's files and the text."""

    pooling: Literal["mean", "first", "last"] = "mean"
    dtype: Literal["float32", "bfloat16", "float16"] = "float32"
    windows: bool = False
    allow_pickle: bool = False
    control: Literal["untrained", "shuffled_words"] | None = None
    seed: int = 0
    points: Literal["words", "pieces", "sentences"] = "words"
    final_norm: bool = True
    modules: tuple[str, ...] = ()
    """Patterns of names. If there are any, these modules' outputs are the states."""
    surprisal: bool = False


@dataclass(frozen=True)
class Vectors:
    """The vectors of a document's points, whether fresh from a model or read from a store."""

    states: Any
    """Float32, (states, words, width): a tensor on the model's device, or a lazy array."""
    words: "pd.DataFrame"
    """A row for each point that has a vector, as `models/points.py` describes it, and its
    `surprisal` if that was asked for."""
    notes: dict[str, Any]
    """How the model read the document: the number of `windows`, BigBird's `attention`, and the
    number of `pieces`, of which `unknown_pieces` stand for text that the vocabulary lacks."""

    def without_piece(self, n_words: int) -> list[int]:
        """The words that the tokenizer gave no piece. Other points than words note them."""
        if "without_piece" in self.notes:
            return list(self.notes["without_piece"])
        return sorted(set(range(n_words)).difference(self.words["word"]))

    @property
    def array(self) -> Any:
        """The states in memory, as a NumPy array."""
        return self.states.cpu().numpy() if hasattr(self.states, "cpu") else self.states.__array__()
