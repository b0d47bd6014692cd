"""Tables laid out for reading, in Markdown and LaTeX, in which users' text stays text."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

_MARKDOWN = {c: "\\" + c for c in "\\`*[]|"} | {c: f"&#{ord(c)};" for c in "&<>~$"}
_LATEX = {c: "\\" + c for c in "&%$#_{}"} | {c: "{" + c + "}" for c in "[]*"}
_LATEX |= {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "±": r"$\pm$",
    "−": "$-$",
}


@dataclass(frozen=True)
class Table:
    data: pd.DataFrame
    """The numbers, for a CSV file."""
    cells: pd.DataFrame
    """The same, laid out for reading, as plain text."""
    caption: str

    def of_corpus(self, corpus: object) -> "Table":
        """The same table, with its corpus named in the caption."""
        return Table(self.data, self.cells, f"{self.caption} Corpus: {corpus}.")

    def markdown(self) -> str:
        table = markdown_table(list(self.cells.columns), self.cells.to_numpy().tolist())
        return f"{markdown_text(self.caption)}\n\n{table}\n"

    def latex(self) -> str:
        """A float that shrinks to fit the page. It needs `booktabs` and `graphicx`."""
        rows = [list(self.cells.columns), *self.cells.to_numpy().tolist()]
        header, *body = (" & ".join(_escape(c, _LATEX) for c in row) + r" \\" for row in rows)
        lines = [
            r"\begin{table*}\centering\small\setlength{\tabcolsep}{4pt}",
            r"\caption{" + _escape(self.caption, _LATEX) + r"}\smallskip",
            r"\resizebox*{!}{\ifdim\totalheight>.9\textheight.9\textheight\else\totalheight\fi}{%",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            r"\begin{tabular}{" + "l" * self.cells.shape[1] + "}",
            *(r"\toprule", header, r"\midrule", *body, r"\bottomrule"),
            *(r"\end{tabular}}}", r"\end{table*}", ""),
        ]
        return "\n".join(lines)


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    head, *body = (f"| {' | '.join(map(markdown_text, row))} |" for row in (header, *rows))
    return "\n".join([head, "|---" * len(header) + "|", *body])


def markdown_text(value: Any) -> str:
    """A value as one line that Markdown leaves alone. An underscore inside a word is no markup."""
    return re.sub(r"(?<![^\W_])_|_(?![^\W_])", r"\\_", _escape(value, _MARKDOWN))


def _escape(value: Any, escapes: Mapping[str, str]) -> str:
    text = "" if pd.isna(value) else str(value)
    return "".join(escapes.get(c, c) if c.isprintable() else " " for c in text)
