"""What the paper itself used, so that a result can say whether it rests on the same."""

from grammetry.config.entries import Corpus, Model

_MODELS = {
    "answerdotai/modernbert-base": "modernbert",
    "google/bigbird-roberta-large": "bigbird",
    "google/gemma-2-2b": "gemma",
    "meta-llama/llama-3.2-3b": "llama",
}

COUNTS = {"documents": 539, "words_per_document": 1218, "share_in_reported_tags": 0.83}
"""Of its long documents. The share leaves punctuation out."""


def paper_model(model: Model) -> str | None:
    """The paper's key for this model, if it is one of the paper's four."""
    return None if model.control else _MODELS.get(model.id.lower())


def is_paper_corpus(corpus: Corpus) -> bool:
    return (corpus.hub or "").lower() == "neelnanda/pile-10k"
