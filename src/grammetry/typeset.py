"""Tables laid out for reading, in Markdown and LaTeX, in which users' text stays text."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import pandas as pd
from tabulate import tabulate

from grammetry.atomic import write_text
from grammetry.tables import concat, keyed, write_csv

# The libraries lay a table out, but the escapes are ours. In Markdown, tabulate 0.10 escapes
# nothing. In LaTeX, both it and pandas 3.1 leave | and the minus sign alone, and also a [ or *
# at the start of a row, which LaTeX reads as part of the line break before it.
_MARKDOWN = {c: "\\" + c for c in "\\`*[]|"} | {c: f"&#{ord(c)};" for c in "&<>~$"}
_LATEX = {c: "\\" + c for c in "&%$#_{}"} | {c: "{" + c + "}" for c in "[]*"}
_LATEX |= {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
_LATEX |= {"±": r"$\pm$", "−": "$-$"}


@dataclass(frozen=True)
class ShownTable:
    data: pd.DataFrame
    """The numbers, for a CSV file."""
    cells: pd.DataFrame
    """The same, laid out for reading, as plain text."""
    caption: str

    def of_corpus(self, corpus: object) -> Self:
        """The same table, with its corpus named in the caption."""
        return replace(self, caption=f"{self.caption} Corpus: {corpus}.")

    def markdown(self) -> str:
        table = markdown_table(list(self.cells.columns), self.cells.to_numpy().tolist())
        return f"{markdown_text(self.caption)}\n\n{table}\n"

    def latex(self, label: str) -> str:
        """A float that shrinks to fit the page. It needs `booktabs` and `graphicx`."""
        cells = self.cells.map(_latex_text).rename(columns=_latex_text)
        lines = [
            r"\begin{table*}\centering\small\setlength{\tabcolsep}{4pt}",
            r"\caption{" + _latex_text(self.caption) + r"}\label{" + label + r"}\smallskip",
            r"\resizebox*{!}{\ifdim\totalheight>.9\textheight.9\textheight\else\totalheight\fi}{%",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            cells.style.hide().to_latex(hrules=True).rstrip() + "}}",
            r"\end{table*}",
        ]
        return "\n".join(lines) + "\n"


def write_tables(tables: Mapping[str, ShownTable], csv: Path, markdown: Path, latex: Path) -> None:
    """Write each corpus's table, one after another, in the three formats.

    LaTeX's labels are of the form `tab:table1-news`.
    """
    write_csv(concat(keyed(table.data, corpus=corpus) for corpus, table in tables.items()), csv)
    write_text(markdown, "\n".join(table.markdown() for table in tables.values()))
    floats = (table.latex(f"tab:{latex.stem}-{corpus}") for corpus, table in tables.items())
    write_text(latex, "\n".join(floats))


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    head, *body = ([markdown_text(cell) for cell in row] for row in (header, *rows))
    return tabulate(body, head, tablefmt="github", disable_numparse=True)


def markdown_text(value: Any) -> str:
    """A value as one line that Markdown leaves alone. An underscore inside a word is no markup."""
    return re.sub(r"(?<![^\W_])_|_(?![^\W_])", r"\\_", _escape(value, _MARKDOWN))


def _latex_text(value: Any) -> str:
    return _escape(value, _LATEX)


def _escape(value: Any, escapes: Mapping[str, str]) -> str:
    text = "" if pd.isna(value) else str(value)
    return "".join(escapes.get(c, c) if c.isprintable() else " " for c in text)
