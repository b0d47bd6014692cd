"""What a forward pass is told, and what it gives back. Nothing here needs torch."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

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


@dataclass(frozen=True, kw_only=True)
class Settings:
    """What decides a word's vector, besides the model's files and the text."""

    pooling: Literal["mean", "first", "last"] = "mean"
    dtype: Literal["float32", "bfloat16", "float16"] = "float32"
    windows: bool = False
    allow_pickle: bool = False
    control: Literal["untrained", "shuffled_words"] | None = None
    seed: int = 0


@dataclass(frozen=True)
class Vectors:
    """A document's word vectors, whether fresh from a model or read from a store."""

    states: Any
    """Float32, (states, words, width): a tensor on the model's device, or a lazy array."""
    words: "pd.DataFrame"
    """A row for each word that has a vector: its index `word`, its number of `pieces`, and
    whether one of them is `shared` with another word."""
    notes: dict[str, Any]
    """How the model read the document: the number of `windows`, BigBird's `attention`, and the
    number of `pieces`, of which `unknown_pieces` stand for text that the vocabulary lacks."""

    @property
    def array(self) -> Any:
        """The states in memory, as a NumPy array."""
        return self.states.cpu().numpy() if hasattr(self.states, "cpu") else self.states.__array__()
