"""The report's page, from its templates, scripts and data."""

import base64
import hashlib
import re
from importlib.resources import files
from pathlib import Path

import pandas as pd
import yaml
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from grammetry.analyses.claims.page import VERDICT_RULE
from grammetry.report import comparison, controls, losses, scorecard
from grammetry.report.absent import absent_parts
from grammetry.report.curves import packed_curves
from grammetry.report.examples import packed_examples
from grammetry.report.images import embed_pictures
from grammetry.report.methods import methods
from grammetry.report.packing import pack
from grammetry.report.phrases import counted, listed, number
from grammetry.report.privacy import without_text
from grammetry.report.results import Results

ROOM = {"images": 2_800_000, "examples": 3_200_000, "curves": 900_000}
"""In bytes. With Plotly's 2 MB, that leaves 1 MB of 10 for the text and tables."""

_FOLDER = Path(__file__).parent
_SCRIPTS = ("common.js", "curves.js", "document.js", "word.js", "main.js")
_NUMBER = re.compile(r"([−+-]?\d[\d.,%e+-]*( ± [\d.]+| \(.* to .*\))?)?")


def report_page(results: Results, *, text: bool) -> str:
    """One HTML file that needs no other. Without `text`, it holds nothing of the corpus."""
    if not text:
        results = without_text(results)
    plotly = (files("plotly") / "package_data" / "plotly.min.js").read_text(encoding="utf-8")
    script = "\n".join(_read(f"scripts/{name}") for name in _SCRIPTS)
    pictures = [
        p for p in results.pictures if results.probed or p.kind not in ("figure2", "figure3")
    ]
    return (
        _templates()
        .get_template("page.html")
        .render(
            results=results,
            study=results.study,
            text=text,
            rule=VERDICT_RULE,
            absent=absent_parts(results),
            methods=methods(results),
            config=yaml.safe_dump(
                results.provenance["config"], sort_keys=False, allow_unicode=True
            ),
            scorecard=scorecard,
            comparison=comparison,
            controls=controls,
            losses=losses,
            images=embed_pictures(pictures, room=ROOM["images"]),
            curves=packed_curves(results, room=ROOM["curves"]),
            examples=packed_examples(results.examples, room=ROOM["examples"]),
            plotly=pack(plotly),
            script=Markup(script),
            style=Markup(_read("style.css")),
            allowed_scripts=Markup(" ".join(map(_policy_hash, (script, plotly)))),
        )
    )


def _templates() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_FOLDER / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"counted": counted, "listed": listed, "number": number}
    environment.filters |= {"bold": _bold, "numeric_columns": _numeric_columns}
    return environment


def _read(name: str) -> str:
    return (_FOLDER / name).read_text(encoding="utf-8")


def _policy_hash(script: str) -> str:
    """The name by which the page's content security policy lets a script run."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"


def _bold(markdown: str) -> Markup:
    return Markup(re.sub(r"\*\*(.+?)\*\*", r"<strong>\1</strong>", str(escape(markdown))))


def _numeric_columns(cells: pd.DataFrame) -> list[bool]:
    return [any(column) and all(map(_NUMBER.fullmatch, column)) for column in cells.to_numpy().T]
