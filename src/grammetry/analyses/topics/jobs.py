"""Jobs of the topic probe."""

from pathlib import Path

import pandas as pd

from grammetry.analyses.topics import topic
from grammetry.analyses.topics.folds import Probe
from grammetry.analyses.topics.topic_tables import correlate_with_cid, count_labels
from grammetry.atomic import atomic
from grammetry.store.formats import DocumentReader
from grammetry.store.means import Means
from grammetry.tables import concat, keyed, read_csv, write_csv


def probe(
    summary: Path,
    predictions: Path,
    means: list[Path],
    labels: Path,
    corpus: str,
    model: str,
    kind: Probe,
    seed: int,
) -> None:
    blocks = Means(means)
    chosen = _labels(labels)[blocks.documents].tolist()
    found = topic.probe(
        blocks, chosen, blocks.groups, probe=kind, seed=seed, documents=blocks.documents
    )
    write_csv(keyed(found.summary, corpus=corpus, model=model), summary)
    with atomic(predictions) as scratch:
        found.predictions.to_parquet(scratch, index=False)


def count(table: Path, labels: list[Path], sources: dict[str, str]) -> None:
    """Documents per label. `sources` says, for each corpus in turn, where its labels are from."""
    counts = (
        keyed(count_labels(_labels(path).tolist()), corpus=corpus).assign(source=source)
        for path, (corpus, source) in zip(labels, sources.items(), strict=True)
    )
    write_csv(concat(counts), table)


def correlate(table: Path, summary: Path, cid: Path, curves_corpus: str) -> None:
    curves = read_csv(cid).query("corpus == @curves_corpus and grouping == 'upos'")
    parts = [
        keyed(
            correlate_with_cid(rows, curves[curves["model"] == model]), corpus=corpus, model=model
        )
        for (corpus, model), rows in read_csv(summary).groupby(["corpus", "model"])
    ]
    empty = pd.DataFrame(columns=["corpus", "model", "group", "method", "r", "p", "n_layers"])
    write_csv(concat([empty, *parts]), table)


def _labels(path: Path) -> pd.Series:
    """Each document's label, from a labeller's table or from the sample itself."""
    if path.suffix == ".csv":
        return read_csv(path).set_index("document")["label"]
    rows = DocumentReader(path, "documents").read_all(["document", "label"])
    return rows.set_index("document")["label"]
