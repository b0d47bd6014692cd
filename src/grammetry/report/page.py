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

from grammetry.analyses.declaration import Outputs
from grammetry.analyses.reporting import Results, counted, listed, number, pack, section_code
from grammetry.report.images import embed_images
from grammetry.report.methods import methods
from grammetry.report.privacy import without_text

IMAGES_ROOM = 2_800_000
"""Their share of the report's 10 MB, in bytes. Plotly takes 2 MB, and the text and tables 1."""

_TEMPLATES = Path(__file__).parent / "templates"
_ANALYSES = Path(__file__).parents[1] / "analyses"
_NUMBER = re.compile(r"([−+-]?\d[\d.,%e+-]*( ± [\d.]+| \(.* to .*\))?)?")


def report_page(results: Results, *, text: bool) -> str:
    """One HTML file that needs no other. Without `text`, it holds nothing of the corpus."""
    if not text:
        results = without_text(results)
    outputs, code = Outputs(results.study), section_code(results.study)
    sections = [(name, s) for name, a in outputs.analyses.items() for s in a.sections]
    sections.sort(key=lambda item: not item[1].opens_report)
    absent: dict[str, str] = {}
    for module in code.values():
        absent |= module.absent(results) if hasattr(module, "absent") else {}
    shown = {name: path for name, path in results.figures.items() if name in outputs.figures}
    plotly = (files("plotly") / "package_data" / "plotly.min.js").read_text(encoding="utf-8")
    scripts = (_ANALYSES / name / file for name, section in sections for file in section.scripts)
    script = "\n".join(path.read_text(encoding="utf-8") for path in scripts)
    page = _templates().get_template("page.html")
    return page.render(
        results=results,
        study=results.study,
        text=text,
        analyses=outputs.analyses,
        sections=sections,
        code=code,
        absent=absent,
        methods=methods(results),
        config=yaml.safe_dump(results.provenance["config"], sort_keys=False, allow_unicode=True),
        images=embed_images(shown, room=IMAGES_ROOM),
        plotly=pack(plotly),
        script=Markup(script),
        allowed_scripts=Markup(" ".join(map(_policy_hash, (script, plotly)))),
    )


def _templates() -> Environment:
    environment = Environment(
        loader=FileSystemLoader([_TEMPLATES, _ANALYSES]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"counted": counted, "listed": listed, "number": number}
    environment.filters |= {"bold": _bold, "numeric_columns": _numeric_columns}
    return environment


def _policy_hash(script: str) -> str:
    """The name by which the page's content security policy lets a script run."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"


def _bold(markdown: str) -> Markup:
    return Markup(re.sub(r"\*\*(.+?)\*\*", r"<strong>\1</strong>", str(escape(markdown))))


def _numeric_columns(cells: pd.DataFrame) -> list[bool]:
    return [any(column) and all(map(_NUMBER.fullmatch, column)) for column in cells.to_numpy().T]
