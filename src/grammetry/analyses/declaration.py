"""How an analysis states what it makes.

Each package here has `declare(study) -> Analysis` in its `__init__.py`. The default target, the
figures' rules, index.json, provenance.json and both reports are made from these declarations.
The Snakefile reads them at every start, so they import neither pandas nor matplotlib.
"""

import pkgutil
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import Any

from grammetry.config.study import Study


@dataclass(frozen=True)
class Table:
    """A table that a rule of the analysis writes. Paths start in the study's folder."""

    name: str
    caption: str
    _: KW_ONLY
    asked: bool = True
    """Whether the config asks for it, given that it asks for the analysis."""
    formats: Sequence[str] = ("csv",)
    folder: str = "tables"
    in_report: bool = True
    """Whether the report's sections are given it."""
    may_lack: bool = False
    """Whether studies of an earlier release lack it, so that its section must do without. A
    figure that reads it is then not drawn."""

    @property
    def path(self) -> str:
        return f"{self.folder}/{self.name}.csv"

    @property
    def paths(self) -> list[str]:
        return [f"{self.folder}/{self.name}.{suffix}" for suffix in self.formats]


@dataclass(frozen=True)
class Figure:
    """A figure, drawn from declared tables. The workflow makes its rule."""

    name: str
    """Of its files. With `each`, it ends in a wildcard, as in `neighbours_{corpus}`."""
    caption: str
    """Its first sentence is the figure's title."""
    _: KW_ONLY
    draw: str
    """The function in the analysis's package that returns it, given `reads` and a `Layout`."""
    reads: Sequence[str]
    label: str = ""
    """Its number in the paper, as in "Figure 1"."""
    rule: str = ""
    """The name of its rule, if not the figure's own."""
    each: Mapping[str, str] | None = None
    """Draws one for each value of the wildcard, which is mapped to that figure's subject."""

    @property
    def wildcard(self) -> str:
        return self.name.partition("{")[2].removesuffix("}")

    @property
    def subjects(self) -> dict[str, str]:
        """The name of each figure that is drawn, and its subject."""
        if self.each is None:
            return {self.name: ""}
        return {self.name.format_map({self.wildcard: key}): of for key, of in self.each.items()}


@dataclass(frozen=True)
class Section:
    """A section of report.html. Its template is `<id>.html` in the analysis's package."""

    id: str
    title: str
    _: KW_ONLY
    opens_report: bool = False
    scripts: Sequence[str] = ()
    """JavaScript files in the package, in the order in which they run."""


@dataclass(frozen=True, kw_only=True)
class Analysis:
    title: str
    order: int
    """Its place in the workflow and the report. It may use only the analyses that come earlier."""
    asked: bool = True
    """Whether the config asks for it. If not, only its sections are shown, to say so."""
    needs_curves: bool = True
    """If so, a study that only compares groups has nothing of it, not even its sections."""
    tables: Sequence[Table] = ()
    figures: Sequence[Figure] = ()
    sections: Sequence[Section] = ()

    @property
    def asked_tables(self) -> list[Table]:
        return [table for table in self.tables if self.asked and table.asked]

    @property
    def asked_figures(self) -> list[Figure]:
        return list(self.figures) if self.asked else []


def figure_layout(study: Study) -> dict[str, Any]:
    """The arguments of the `Layout` that all of a study's figures share."""
    models = {name: study.define.models[name] for name in study.models}
    return {
        "titles": {name: model.title or name for name, model in models.items()},
        "nulls": {name: model.like for name, model in models.items() if model.control},
        "corpora": study.curves.corpora,
        "classes": study.classes,
        "by": study.compare.by,
        "depth": study.figures.depth,
    }


class Outputs:
    """What all the analyses declare for one study."""

    def __init__(self, study: Study) -> None:
        found = {
            name: import_module(f"grammetry.analyses.{name}").declare(study)
            for _, name, is_package in pkgutil.iter_modules([str(Path(__file__).parent)])
            if is_package
        }
        for name, analysis in found.items():
            if analysis.needs_curves and not study.curves.corpora:
                found[name] = replace(analysis, asked=False, sections=())
        self.analyses: dict[str, Analysis] = dict(sorted(found.items(), key=lambda a: a[1].order))
        """By the name of their package."""

    @property
    def tables(self) -> list[Table]:
        """Those that the config asks for."""
        return [table for analysis in self.analyses.values() for table in analysis.asked_tables]

    @property
    def figures(self) -> list[str]:
        """The names of those that the config asks for."""
        asked = (figure for a in self.analyses.values() for figure in a.asked_figures)
        return [name for figure in asked for name in figure.subjects]

    @property
    def paths(self) -> list[str]:
        """Every file that the config asks of the analyses."""
        drawn = [f"figures/{name}.{suffix}" for name in self.figures for suffix in ("pdf", "png")]
        return [*(path for table in self.tables for path in table.paths), *drawn]
