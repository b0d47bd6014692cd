"""How every figure is drawn and saved, in one look: a colour a tag, and a line style a class."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from itertools import cycle
from pathlib import Path

import matplotlib as mpl
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from grammetry.atomic import atomic
from grammetry.config.study import Classes, Depth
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


@dataclass(frozen=True, kw_only=True)
class Layout:
    """What a figure is told of its study."""

    titles: Mapping[str, str]
    """Each model's title, in the config's order."""
    corpora: Sequence[str]
    """Those of the curves."""
    classes: Classes
    nulls: Sequence[str] = ()
    """The null models."""
    depth: Depth = "absolute"
    subject: str = ""
    """The grouping or corpus of a figure that is drawn once for each."""

    @property
    def trained(self) -> dict[str, str]:
        return {model: title for model, title in self.titles.items() if model not in self.nulls}


@contextmanager
def paper_style() -> Iterator[None]:
    """Build and save figures inside this. Labels are plain text, never TeX."""
    settings = {
        **sns.axes_style("ticks"),
        **sns.plotting_context("paper"),
        "font.sans-serif": ["DejaVu Sans"],
        "axes.spines.top": False,
        "axes.spines.right": False,
        "legend.frameon": False,
        "pdf.fonttype": 42,
        "text.parse_math": False,
    }
    with mpl.rc_context(settings):  # type: ignore[arg-type]
        yield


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
    """Draw `mean` against `x` for each of the groups, in a band of one `se`."""
    for group, colour in colours(groups).items():
        curve = curves.loc[curves.group == group, [x, "mean", "se"]].astype(float).sort_values(x)
        mean, se = curve["mean"], curve["se"]
        axes.plot(curve[x], mean, line_style(group, classes), color=colour, label=group)
        axes.fill_between(curve[x], mean - se, mean + se, color=colour, alpha=0.18, linewidth=0)
    axes.xaxis.set_major_locator(MaxNLocator(nbins=6, integer=x == "layer", steps=[1, 2, 5, 10]))


def save(figure: Figure, paths: Sequence[Path], dpi: int) -> None:
    """Write the figure in the format of each path's suffix, with no date in the file."""
    for path in paths:
        metadata = {"CreationDate": None} if path.suffix == ".pdf" else {}
        with atomic(path) as scratch:
            figure.savefig(scratch, dpi=dpi, metadata=metadata)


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
