"""The documents' topic labels, and Table 2, which counts them."""

from collections.abc import Collection
from pathlib import Path

import pandas as pd

from grammetry.store.formats import DocumentReader
from grammetry.tables import read_csv
from grammetry.typeset import ShownTable


def read_labels(path: Path) -> pd.Series:
    """Each document's label by its number, from a labeller's table or from the sample itself."""
    if path.suffix == ".csv":
        return read_csv(path).set_index("document")["label"]
    rows = DocumentReader(path, "documents").read_all(["document", "label"])
    return rows.set_index("document")["label"]


def count_labels(labels: pd.Series) -> pd.DataFrame:
    """Label and n_documents, with the largest first."""
    sizes = labels.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    return sizes.rename_axis("label").reset_index(name="n_documents")


def label_tables(
    counts: pd.DataFrame, paper: pd.DataFrame, paper_corpora: Collection[str]
) -> dict[str, ShownTable]:
    """Table 2 for each corpus in `counts`. Those of `paper_corpora` get the paper's counts too."""
    return {
        str(corpus): _table(rows, paper if corpus in paper_corpora else None).of_corpus(corpus)
        for corpus, rows in counts.groupby("corpus", sort=False)
    }


def _table(counts: pd.DataFrame, paper: pd.DataFrame | None) -> ShownTable:
    data = counts[["label", "n_documents"]]
    if paper is not None:
        theirs = paper.set_index("label").n_documents
        absent = pd.DataFrame({"label": theirs.index.difference(data.label), "n_documents": 0})
        data = pd.concat([data, absent], ignore_index=True)
        data["paper"] = data.label.map(theirs).fillna(0).astype(int)
        data["difference"] = data.n_documents - data.paper
    numbers = data.drop(columns="label")
    rows = [*zip(data.label, numbers.to_numpy(), strict=True), ("Total", numbers.sum())]
    lines = [[label, *(f"{n:,.0f}".replace("-", "−") for n in row)] for label, row in rows]
    header = ["Label", "Documents", "Paper", "Difference"][: data.shape[1]]
    caption = f"Documents per label in the topic probe ({counts.source.iloc[0]})."
    return ShownTable(data, pd.DataFrame(lines, columns=header), caption)
