"""Jobs that draw the classifiers' figures and lay out the paper's tables."""

from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from grammetry.analyses.role.paper_tables import classification_table, label_table
from grammetry.analyses.style import Layout, by_row
from grammetry.analyses.topics import figures as topics
from grammetry.atomic import atomic
from grammetry.tables import concat, keyed, read_csv, write_csv
from grammetry.typeset import Table


def figure2(summary: pd.DataFrame, layout: Layout) -> Figure:
    probe, rows = by_row(summary, layout.trained)
    return topics.figure2(probe, layout.classes, titles=rows)


def figure3(
    summary: pd.DataFrame, cii: pd.DataFrame, correlations: pd.DataFrame, layout: Layout
) -> Figure:
    probe, rows = by_row(summary, layout.trained)
    curves = cii[(cii["corpus"] == layout.corpora[0]) & (cii["grouping"] == "upos")]
    curves = summary[["corpus", "model"]].drop_duplicates().merge(curves.drop(columns="corpus"))
    others = [by_row(part, layout.trained)[0] for part in (curves, correlations)]
    return topics.figure3(probe, others[0], others[1], layout.classes, titles=rows)


def role_table(
    files: list[Path],
    scores: Path,
    paper: Path,
    number: int,
    titles: dict[str, str],
    paper_keys: dict[str, str],
) -> None:
    theirs = read_csv(paper)
    tables = {
        str(corpus): classification_table(
            number, rows, theirs, titles=titles, paper_keys=paper_keys
        )
        for corpus, rows in read_csv(scores).groupby("corpus", sort=False)
    }
    _write(tables, files)


def topic_table(files: list[Path], counts: Path, paper: Path, paper_corpora: list[str]) -> None:
    tables = {
        str(corpus): label_table(
            rows,
            read_csv(paper) if corpus in paper_corpora else None,
            source=rows["source"].iloc[0],
        )
        for corpus, rows in read_csv(counts).groupby("corpus", sort=False)
    }
    _write(tables, files)


def _write(tables: dict[str, Table], files: list[Path]) -> None:
    """One table for each corpus, to the CSV, Markdown and LaTeX files."""
    csv, markdown, latex = files
    write_csv(concat(keyed(table.data, corpus=corpus) for corpus, table in tables.items()), csv)
    named = [table.of_corpus(corpus) for corpus, table in tables.items()]
    for path, render in ((markdown, Table.markdown), (latex, Table.latex)):
        with atomic(path) as scratch:
            scratch.write_text("\n".join(map(render, named)), encoding="utf-8")
