"""The job that draws any declared figure."""

from importlib import import_module
from pathlib import Path

from grammetry.analyses.style import Layout, paper_style, save
from grammetry.tables import read_csv


def draw(figures: list[Path], tables: list[Path], function: str, layout: Layout, dpi: int) -> None:
    module, _, name = function.rpartition(".")
    make = getattr(import_module(f"grammetry.{module}"), name)
    with paper_style():
        save(make(*map(read_csv, tables), layout), figures, dpi)
