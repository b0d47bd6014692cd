"""Jobs that draw the classifiers' figures and lay out the paper's tables."""

from pathlib import Path

import pandas as pd

from grammetry.analyses.role.confusion import confusion_figure
from grammetry.analyses.role.paper_tables import classification_table, label_table
from grammetry.analyses.style import paper_style, save
from grammetry.analyses.topics import figures as topics
from grammetry.atomic import atomic
from grammetry.config.classes import Classes
from grammetry.tables import concat, keyed, read_csv, write_csv
from grammetry.typeset import Table


def figure2(
    figures: list[Path], summary: Path, titles: dict[str, str], classes: Classes, dpi: int
) -> None:
    probe, rows = _by_row(read_csv(summary), titles)
    with paper_style():
        save(topics.figure2(probe, classes, titles=rows), figures, dpi)


def figure3(
    figures: list[Path],
    summary: Path,
    cii: Path,
    correlations: Path,
    curves_corpus: str,
    titles: dict[str, str],
    classes: Classes,
    dpi: int,
) -> None:
    table = read_csv(summary)
    probe, rows = _by_row(table, titles)
    curves = read_csv(cii).query("corpus == @curves_corpus and grouping == 'upos'")
    curves = table[["corpus", "model"]].drop_duplicates().merge(curves.drop(columns="corpus"))
    others = [_by_row(part, titles)[0] for part in (curves, read_csv(correlations))]
    with paper_style():
        save(topics.figure3(probe, others[0], others[1], classes, titles=rows), figures, dpi)


def confusion(figures: list[Path], counts: Path, titles: dict[str, str], dpi: int) -> None:
    chosen = read_csv(counts).query("task == 'pos' and propn == 'no' and split == 'random'")
    cells, panels = _by_row(chosen, titles | {"all": "All models"})
    with paper_style():
        save(confusion_figure(cells, titles=panels), figures, dpi)


def _by_row(table: pd.DataFrame, titles: dict[str, str]) -> tuple[pd.DataFrame, dict[str, str]]:
    """The table with each corpus and model as a `model` of its own, and a title for each."""
    corpora, keys = table["corpus"].unique(), table["corpus"] + "/" + table["model"]
    rows = {
        f"{corpus}/{model}": title if len(corpora) == 1 else f"{title}, {corpus}"
        for corpus in corpora
        for model, title in titles.items()
        if (keys == f"{corpus}/{model}").any()
    }
    return table.assign(model=keys), rows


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
