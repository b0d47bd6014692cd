"""What the paper itself used, so that a result can say whether it rests on the same."""

from typing import NamedTuple

from grammetry.config.entries import Corpus, Model


class PaperModel(NamedTuple):
    id: str
    name: str
    layers: int


MODELS = {
    "modernbert": PaperModel("answerdotai/ModernBERT-base", "ModernBERT", 22),
    "bigbird": PaperModel("google/bigbird-roberta-large", "BigBird", 24),
    "gemma": PaperModel("google/gemma-2-2b", "Gemma", 26),
    "llama": PaperModel("meta-llama/Llama-3.2-3B", "Llama", 28),
}

COUNTS = {"documents": 539, "words_between_spaces": 1218, "share_in_reported_tags": 0.83}
"""Of its long documents. The share leaves punctuation out."""


def paper_model(model: Model) -> str | None:
    """The paper's key for this model, if it is one of the paper's four."""
    keys = {entry.id.lower(): key for key, entry in MODELS.items()}
    return None if model.control else keys.get(model.id.lower())


def is_paper_corpus(corpus: Corpus) -> bool:
    return (corpus.hub or "").lower() == "neelnanda/pile-10k"
