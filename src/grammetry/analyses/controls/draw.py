"""The job that draws where words find their nearest neighbours."""

from pathlib import Path

from grammetry.analyses.controls.figures import neighbours_figure
from grammetry.analyses.controls.neighbours import NeighbourTables
from grammetry.analyses.style import paper_style, save
from grammetry.config.classes import Classes
from grammetry.tables import read_csv

_LAYER = 16
"""Where the paper sees ModernBERT's determiners change their neighbours."""


def neighbours(
    figures: list[Path],
    tables: list[Path],
    corpus: str,
    titles: dict[str, str],
    classes: Classes,
    dpi: int,
) -> None:
    found = NeighbourTables(*(table[table["corpus"] == corpus] for table in map(read_csv, tables)))
    with paper_style():
        figure = neighbours_figure(
            found, titles=titles, classes=classes, group=classes.function[0], layer=_LAYER
        )
        save(figure, figures, dpi)
