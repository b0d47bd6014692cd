"""The documents, words and values that a study left out, by reason."""

import pandas as pd

from grammetry.analyses.reporting import Results, laid_out, number
from grammetry.config.paper import COUNTS
from grammetry.typeset import ShownTable

_QUANTITIES = {
    "documents": ("Documents", ",.0f"),
    "words_between_spaces": ("Words in a document, counted between spaces", ",.0f"),
    "words_per_document": ("Words in a document, as the tagger counts them", ",.0f"),
    "share_in_reported_tags": ("Share of words in the reported tags, without punctuation", ".0%"),
    "packed_documents": ("Documents packed from loose sentences", ",.0f"),
}
_PARTS = {"compare": "comparison, with each excerpt as a document"}
_UNITS = {
    "document": "Documents",
    "document_note": "Of these documents",
    "word": "Words",
    "word_note": "Of these words",
    "point": "Points (pieces or sentences)",
    "point_note": "Of these points",
    "piece": "Pieces that the model read",
    "cid": "cID values",
    "cid_note": "Of the cID values that were kept",
    "cii": "cII values",
    "local_id": "Local ID values",
}
_REASONS = {
    "kept": "kept",
    "filtered_out": "not matched by the corpus's filter",
    "several_labels": "the same text has several labels",
    "empty": "empty",
    "text_withheld": "the treebank does not include its text",
    "repeated": "the same text as an earlier document",
    "unlabelled": "no label",
    "too_short": "too short",
    "too_long": "too long",
    "over_max_documents": "suitable, but the study had enough documents already",
    "too_few_words": "too few words in the document to measure",
    "read_in_windows": "read in overlapping windows",
    "attention_block_sparse": "read with block-sparse attention",
    "attention_original_full": "read with full attention",
    "other_tag": "of a tag that is not reported; still neighbours",
    "no_piece": "dropped by the model's tokenizer",
    "punctuation": "punctuation, taken out of the cloud",
    "tag_not_chosen": "not of the chosen tags, so taken out of the cloud",
    "repeat": "another occurrence of the form was drawn",
    "in_a_point": "read as pieces or in sentences, which are counted below",
    "shares_a_piece": "share a piece with another word",
    "known": "in the model's vocabulary",
    "unknown": "not in its vocabulary, so read as the one “unknown” piece",
    "small_group": "under 10 words or distinct points in the group",
    "no_layer_estimate": "the layer has no estimate",
    "at_the_limit": "the highest or lowest cID that so few words can show",
    "too_few_distinct_distances": "too few distinct distances",
    # Studies that version 0.1.0 stored may have these two.
    "empty_inner_ball": "no neighbour within the inner radius",
    "full_inner_ball": "every neighbour within the inner radius",
}


def count_table(results: Results) -> ShownTable:
    counts = results.tables["counts"]
    ours = counts.set_index(["quantity", "corpus"])["value"]
    corpora = list(counts["corpus"].unique())
    rows = [
        [name, *(number(ours.get((key, c)), form) for c in corpora), number(COUNTS.get(key), form)]
        for key, (name, form) in _QUANTITIES.items()
        if key in COUNTS or ours[key].any()
    ]
    header = ["Quantity", *corpora, "Paper (Pile-10k)"]
    return laid_out(counts, header, rows, "The documents behind the curves.")


def selection_table(results: Results) -> ShownTable:
    """A comparison's documents are left to its own flow, which follows them further."""
    rows = results.tables["accounting"].query("model == 'all'")
    if "comparison_flow" in results.tables:
        rows = rows[rows["selection"] != "compare"]
    columns = rows["corpus"] + " (" + rows["selection"] + ")"
    caption = "Every document of each corpus, under the first reason that ruled it out."
    return _by_reason(rows.assign(column=columns), caption)


def measurement_tables(results: Results) -> list[ShownTable]:
    measured = results.tables["accounting"].query("model != 'all'")
    return [
        _by_reason(
            rows.assign(column=rows["model"].map(results.titles)),
            f"What was measured of {corpus} for the {_PARTS.get(selection, selection)}. A cID or "
            "cII value is that of one document, layer and tag, and a local ID that of one word "
            "and layer.",
        )
        for (selection, corpus), rows in measured.groupby(["selection", "corpus"], sort=False)
    ]


def _by_reason(table: pd.DataFrame, caption: str) -> ShownTable:
    counts = table.set_index(["unit", "reason", "column"])["count"].to_dict()
    columns = list(table["column"].unique())
    units, reasons = (
        dict.fromkeys([*known, *table[name]])
        for known, name in ((_UNITS, "unit"), (_REASONS, "reason"))
    )
    rows = [
        [
            _UNITS.get(unit, unit),
            _REASONS.get(reason, reason.replace("_", " ")),
            *(number(counts.get((unit, reason, column), 0)) for column in columns),
        ]
        for unit in units
        for reason in reasons
        if any((unit, reason, column) in counts for column in columns)
    ]
    return laid_out(table, ["Counted", "Fate", *columns], rows, caption)
