"""How every figure is drawn and saved, in one look: a colour a tag, and a line style a class."""

import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from importlib import import_module
from itertools import cycle
from math import ceil, sqrt
from pathlib import Path
from typing import Any
from unicodedata import east_asian_width

import matplotlib as mpl
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator

from grammetry.atomic import atomic
from grammetry.config.study import Classes, Depth
from grammetry.progress import log
from grammetry.tables import read_csv

# Okabe and Ito's colour-blind-safe palette, with wine for its yellow, which is faint on white.
COLOURS = {
    "NOUN": "#0072B2",
    "VERB": "#009E73",
    "ADJ": "#56B4E9",
    "ADV": "#CC79A7",
    "PROPN": "#222222",
    "DET": "#D55E00",
    "PRON": "#E69F00",
    "ADP": "#882255",
    "content": "#0072B2",
    "function": "#D55E00",
    "all": "#222222",
}
_SPARE = ("#332288", "#44AA99", "#999933", "#AA4499", "#888888", "#117733", "#CC6677", "#DDCC77")

_FONT = "DejaVu Sans"
_SETTINGS: dict[Any, Any] = {
    "font.family": _FONT,
    "patch.force_edgecolor": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titley": 1,  # which saves measuring the axes to place each title
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "text.parse_math": False,
}
_WIDTH = 14
"""In inches: panels wrap beyond it, unless the figure would grow much taller than a page."""


@dataclass(frozen=True, kw_only=True)
class Layout:
    """What a figure is told of its study."""

    titles: Mapping[str, str]
    """Each model's title, in the config's order."""
    corpora: Sequence[str]
    """Those of the curves."""
    classes: Classes
    nulls: Mapping[str, str] = field(default_factory=dict)
    """Each null model, and the model that it is made from."""
    depth: Depth = "absolute"
    by: str = ""
    """The column that a comparison is about."""
    subject: str = ""
    """The grouping or corpus of a figure that is drawn once for each."""

    @property
    def trained(self) -> dict[str, str]:
        return {model: title for model, title in self.titles.items() if model not in self.nulls}


@contextmanager
def paper_style() -> Iterator[None]:
    """Build and save figures inside this. Labels are plain text, never TeX."""
    with sns.axes_style("ticks"), sns.plotting_context("paper"), mpl.rc_context(_SETTINGS):
        yield


def grid(
    count: int, size: tuple[float, float], shape: tuple[int, int] = (1, 1)
) -> tuple[Figure, np.ndarray]:
    """A figure of `count` blocks, such as one a model, wrapped into rows.

    A block is `size` inches wide and high, and has (rows, columns) panels. The axes are returned
    as an array of (blocks, panels).
    """
    (width, height), (rows, columns) = size, shape
    most = max(_WIDTH // width, ceil(sqrt(count * height / width / 1.5)), 1)
    down = max(ceil(count / most), 1)
    across = max(ceil(count / down), 1)
    figure = Figure(figsize=(max(across * width, 4.8), down * height + 0.5), layout="constrained")
    cells = figure.add_gridspec(down * rows, across * columns)
    axes = np.empty((count, rows * columns), dtype=object)
    for block, panel in np.ndindex(axes.shape):
        (top, left), (row, column) = divmod(block, across), divmod(panel, columns)
        axes[block, panel] = figure.add_subplot(cells[top * rows + row, left * columns + column])
    return figure, axes


def same_scale(panels: Iterable[Axes], *, from_zero: bool = False) -> None:
    """Give panels that invite comparison one y-axis, which holds all that they show."""
    every = list(panels)
    if limits := [axes.get_ylim() for axes in every if np.isfinite(axes.dataLim.y0)]:
        low, high = np.min(limits), np.max(limits)
        for axes in every:
            axes.set_ylim(-0.03 * high if from_zero else low, high)


def legend(figure: Figure, handles: Sequence[Artist], where: Any = "outside lower center") -> None:
    """A legend of the handles' labels, whole, in as many columns as the figure has room for."""
    labels = [wrapped(str(handle.get_label()), 40) for handle in handles]
    inches = np.array([0.5 + 0.075 * max(map(_length, text.split("\n"))) for text in labels])
    for rows in range(1, len(labels) + 1):
        columns = np.array_split(inches, ceil(len(labels) / rows))
        if sum(map(np.max, columns)) < figure.get_figwidth() or len(columns) == 1:
            # Labels are given apart, or one that starts with an underscore would be left out.
            figure.legend(handles, labels, loc=where, ncols=len(columns), columnspacing=1)
            return


def wrapped(text: str, width: int) -> str:
    """A name in lines as wide as so many Latin letters."""
    return textwrap.fill(text, width * len(text) // _length(text)) if text else text


def _length(text: str) -> int:
    return sum(2 if east_asian_width(letter) in "WF" else 1 for letter in text)


def colours(groups: Sequence[str]) -> dict[str, str]:
    """A colour for each group. The paper's tags and classes always get their own."""
    spare = cycle(_SPARE)
    return {group: COLOURS.get(group) or next(spare) for group in groups}


def line_style(group: str, classes: Classes) -> str:
    """Function words are dashed, and the tags of neither class dotted."""
    if group == "function" or group in classes.function:
        return "--"
    return ":" if group in classes.other else "-"


def draw_curves(
    axes: Axes, curves: pd.DataFrame, groups: Sequence[str], classes: Classes, x: str = "layer"
) -> None:
    """Draw `mean` against `x` for each of the groups, in a band of one `se`.

    seaborn's `lineplot` would compute a band of its own, and draw across a layer with no value.
    """
    ordered = curves.sort_values(x)
    names, values = ordered["group"].to_numpy(), ordered[[x, "mean", "se"]].to_numpy(float)
    for group, colour in colours(groups).items():
        at, mean, se = values[names == group].T
        axes.plot(at, mean, line_style(group, classes), color=colour, label=group)
        axes.fill_between(at, mean - se, mean + se, color=colour, alpha=0.18, linewidth=0)
    axes.xaxis.set_major_locator(MaxNLocator(nbins=6, integer=x == "layer", steps=[1, 2, 5, 10]))


def say_in_panel(axes: Axes, text: str) -> None:
    """Say, in the middle of a panel, why it is empty."""
    axes.text(0.5, 0.5, text, ha="center", transform=axes.transAxes)


def save(figure: Figure, paths: Sequence[Path], dpi: int) -> None:
    """Write the figure in the format of each path's suffix, with no date in the file."""
    # Fonts for other alphabets are seldom TrueType, which alone can be embedded as Type 42.
    with mpl.rc_context({"pdf.fonttype": 3} if _borrow_fonts(figure, paths[0]) else {}):
        if engine := figure.get_layout_engine():  # once, for all formats
            engine.execute(figure)
            figure.set_layout_engine(None)
        for path in paths:
            metadata = {"CreationDate": None} if path.suffix == ".pdf" else {}
            with atomic(path) as scratch:
                figure.savefig(scratch, dpi=dpi, metadata=metadata)


def _borrow_fonts(figure: Figure, path: Path) -> bool:
    """Let the system's fonts supply the letters that ours lacks. Say whether any had to."""
    texts = [text for text in figure.findobj(Text) if not text.get_text().isascii()]
    letters = {letter for text in texts for letter in text.get_text() if letter.isprintable()}
    lacking = _lacking(letters, font_manager.findfont(_FONT))
    families = [_FONT]
    files = font_manager.findSystemFonts() if lacking else []
    for file in sorted(files, key=lambda name: ("Sans" not in name, "Regular" not in name, name)):
        with suppress(RuntimeError, OSError):  # a font that cannot be read, or scaled
            if lacking and (left := _lacking(lacking, file)) != lacking:
                font_manager.fontManager.addfont(file)
                families.append(font_manager.get_font(file).family_name)
                lacking = left
    for text in texts:
        text.set_fontfamily(families)
    if lacking:
        log.warning(
            "Warning: %s shows a box in place of %s, since no font here has them. Install one that "
            "does (on Debian, fonts-noto), and draw the figure again.",
            path.stem,
            " ".join(sorted(lacking)[:10]),
        )
    return len(families) > 1


def _lacking(letters: set[str], file: str) -> set[str]:
    font = font_manager.get_font(file)
    return {letter for letter in letters if not font.get_char_index(ord(letter))}


def panels(table: pd.DataFrame, titles: Mapping[str, str]) -> list[tuple[str, pd.DataFrame]]:
    """A title and the rows for each corpus and model that the table has, in `titles`' order."""
    corpora = table["corpus"].unique()
    return [
        (title if len(corpora) == 1 else f"{title}, {corpus}", rows)
        for corpus in corpora
        for model, title in titles.items()
        if len(rows := table[(table["corpus"] == corpus) & (table["model"] == model)])
    ]


def draw(figures: list[Path], tables: list[Path], function: str, layout: Layout, dpi: int) -> None:
    """The job that draws any declared figure."""
    module, _, name = function.rpartition(".")
    make = getattr(import_module(f"grammetry.{module}"), name)
    with paper_style():
        save(make(*map(read_csv, tables), layout), figures, dpi)
