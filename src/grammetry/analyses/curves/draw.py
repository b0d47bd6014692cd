"""Jobs that draw the curves."""

from pathlib import Path

from grammetry.analyses.curves import figures as curves
from grammetry.analyses.curves.figures import Layout
from grammetry.analyses.style import paper_style, save
from grammetry.tables import read_csv


def figure1(
    figures: list[Path], cid: Path, cii: Path, correlations: Path, layout: Layout, dpi: int
) -> None:
    with paper_style():
        figure = curves.figure1(read_csv(cid), read_csv(cii), read_csv(correlations), layout)
        save(figure, figures, dpi)


def figure4(figures: list[Path], cid: Path, layout: Layout, dpi: int) -> None:
    with paper_style():
        save(curves.figure4(read_csv(cid), layout), figures, dpi)
