"""What decides a word's vector, besides the weights and the text."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class Settings:
    pooling: Literal["mean", "first", "last"] = "mean"
    dtype: Literal["float32", "bfloat16", "float16"] = "float32"
    windows: bool = False
    allow_pickle: bool = False
    control: Literal["untrained", "shuffled_words"] | None = None
    seed: int = 0
