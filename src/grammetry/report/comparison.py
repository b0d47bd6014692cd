"""The paper's counts and tables, with this study's values beside its own."""

from grammetry.analyses.role.paper_tables import classification_table, label_table
from grammetry.config.paper import COUNTS, is_paper_corpus, paper_model
from grammetry.report.phrases import laid_out, number
from grammetry.report.results import Results
from grammetry.typeset import Table

_QUANTITIES = {
    "documents": ("Documents", ",.0f"),
    "words_per_document": ("Words in a document, on average", ",.0f"),
    "share_in_reported_tags": ("Share of words in the reported tags, without punctuation", ".0%"),
    "packed_documents": ("Documents packed from loose sentences", ",.0f"),
}


def count_table(results: Results) -> Table:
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


def role_tables(results: Results, table: int) -> list[Table]:
    """Table 1, 3, 4, 5 or 6, for each corpus of the classifiers."""
    entries = results.study.define.models
    keys = {name: key for name in results.trained if (key := paper_model(entries[name]))}
    paper = results.tables["paper/classification"]
    tables = []
    for corpus, rows in results.tables["classification"].groupby("corpus", sort=False):
        made = classification_table(table, rows, paper, titles=results.trained, paper_keys=keys)
        tables.append(made.of_corpus(corpus))
    return tables


def label_tables(results: Results) -> list[Table]:
    """Table 2, for each corpus of the topic probe."""
    tables = []
    for corpus, rows in results.tables["label_counts"].groupby("corpus", sort=False):
        same = is_paper_corpus(results.study.define.corpora[str(corpus)])
        paper = results.tables["paper/specialties"] if same else None
        tables.append(label_table(rows, paper, source=rows["source"].iloc[0]).of_corpus(corpus))
    return tables
