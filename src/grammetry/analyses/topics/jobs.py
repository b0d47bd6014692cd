"""The jobs that workflow/rules/topics.smk runs."""

from pathlib import Path

from grammetry.analyses.topics.labels import count_labels, label_tables, read_labels
from grammetry.analyses.topics.probe import Kind, correlate_with_cid, probe
from grammetry.store.means import Means
from grammetry.tables import concat, keyed, read_csv, write_csv, write_parquet
from grammetry.typeset import write_tables


def run(
    summary: Path,
    predictions: Path,
    means: list[Path],
    labels: Path,
    corpus: str,
    model: str,
    kind: Kind,
    seed: int,
) -> None:
    stored = Means(means)
    labelled = read_labels(labels).loc[stored.documents]
    found = probe(stored, labelled, stored.groups, kind=kind, seed=seed)
    write_csv(keyed(found.summary, corpus=corpus, model=model), summary)
    write_parquet(found.predictions, predictions)


def correlate(table: Path, summary: Path, cid: Path, curves_corpus: str) -> None:
    curves = read_csv(cid).query("corpus == @curves_corpus and grouping == 'upos'")
    write_csv(correlate_with_cid(read_csv(summary), curves), table)


def count(table: Path, labels: list[Path], sources: dict[str, str]) -> None:
    """Documents per label. `sources` says, for each corpus in turn, where its labels are from."""
    counts = (
        keyed(count_labels(read_labels(path)), corpus=corpus).assign(source=source)
        for path, (corpus, source) in zip(labels, sources.items(), strict=True)
    )
    write_csv(concat(counts), table)


def typeset(files: list[Path], counts: Path, paper: Path, paper_corpora: list[str]) -> None:
    write_tables(label_tables(read_csv(counts), read_csv(paper), paper_corpora), *files)
