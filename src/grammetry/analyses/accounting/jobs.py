"""The job that sets the size of each corpus's long documents beside the paper's."""

from collections import Counter
from pathlib import Path

import pandas as pd

from grammetry.config.paper import COUNTS
from grammetry.config.study import Classes
from grammetry.store.formats import DocumentReader
from grammetry.tables import write_csv


def count(
    table: Path,
    documents: list[Path],
    words: list[Path],
    corpora: dict[str, bool],
    classes: Classes,
) -> None:
    """`corpora` says, for each corpus in turn, whether it is the paper's."""
    rows = [
        (corpus, quantity, value, COUNTS.get(quantity) if is_papers else None)
        for (corpus, is_papers), *sample in zip(corpora.items(), documents, words, strict=True)
        for quantity, value in _counts(sample[0], sample[1], classes).items()
    ]
    write_csv(pd.DataFrame(rows, columns=["corpus", "quantity", "value", "paper"]), table)


def _counts(documents: Path, words: Path, classes: Classes) -> dict[str, float]:
    texts = DocumentReader(documents, "documents")
    sample = texts.read_all(["packed", "n_words"])
    spaced = sum(len(texts.table(n)["text"][0].as_py().split()) for n in texts.documents)
    tagged, tags = DocumentReader(words, "words"), Counter[str]()
    for document in tagged.documents:
        tags.update(tagged.table(document)["upos"].to_pylist())
    del tags["PUNCT"]
    return {
        "documents": len(sample),
        "words_per_document": sample["n_words"].mean(),
        "words_between_spaces": spaced / max(len(sample), 1),
        "share_in_reported_tags": sum(tags[tag] for tag in classes.tags) / max(tags.total(), 1),
        "packed_documents": sample["packed"].sum(),
    }
