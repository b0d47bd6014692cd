"""Every control in plain words, for the report and the scorecard."""

from typing import NamedTuple


class Control(NamedTuple):
    """The phrases that describe one control."""

    when: str
    """Completes "the claim fails ..."."""
    doing: str
    """Completes "the claim must survive ..."."""
    cause: str
    """Completes "if it fails, it may come from ..."."""


CONTROLS = {
    "once_each": Control(
        "with each word taken only once",
        "taking only one occurrence of each word form in a document",
        "how often words repeat",
    ),
    "pooled": Control(
        "in pooled clouds",
        "pooling words across documents, so that both classes repeat equally often",
        "how often words repeat",
    ),
    "without_outliers": Control(
        "without the words that have huge vectors",
        "leaving out the few words that have huge vectors, and measuring the rest again",
        "a few words with huge vectors",
    ),
    "surface": Control(
        "beside a word's count, pieces and position",
        "allowing for a word's count, pieces and position",
        "a word's count, pieces and position",
    ),
    "document_split": Control(
        "on unseen documents",
        "testing the classifier on documents that it never saw",
        "the classifier's memory of particular documents",
    ),
    "word_type_split": Control(
        "on unseen word types",
        "testing the classifier on word types that it never saw",
        "the classifier's memory of particular words",
    ),
    "standardised": Control(
        "with a standardised probe",
        "standardising the topic probe and letting it converge",
        "a probe that stops before it has converged",
    ),
    "layer_order": Control(
        "once the order of layers is allowed for",
        "allowing for the order of layers in the p-values",
        "the chance likeness of two smooth curves",
    ),
    "without_last": Control(
        "without the last layer",
        "leaving out the last layer (where to-last cII is fixed)",
        "the last layer, where to-last cII is fixed",
    ),
    "untrained": Control(
        "against a model with random weights",
        "checking that it fails in the same model with random weights",
        "the model's architecture, with no training",
    ),
    "shuffled_words": Control(
        "against words in random order",
        "checking that it fails when each document's words are shuffled",
        "the words themselves, whatever their order",
    ),
}
"""By their names in the tables."""

CONTROLS |= {
    "count_matched": Control(
        "among words that repeat equally often",
        "comparing words that repeat about equally often",
        "how often words repeat",
    ),
    "permuted_tags": Control(
        "against shuffled tags",
        "shuffling the tags among words that repeat about equally often",
        "how often words repeat",
    ),
    "barred": Control(
        "with a word's own repeats set aside",
        "setting a word's own repeats aside as its neighbours",
        "a word's neighbour being another copy of itself",
    ),
}
"""No claim faces these three, but the stored studies of formats 1 and 2 name them."""
