"""The report's page, from its templates, scripts and data."""

import base64
import hashlib
import re
from functools import cache
from importlib.resources import files
from pathlib import Path
from textwrap import fill

import yaml
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from grammetry.analyses.declaration import Outputs
from grammetry.analyses.reporting import (
    Results,
    counted,
    from_sections,
    grouping_title,
    listed,
    marked,
    number,
    pack,
    section_code,
    tag_key,
)
from grammetry.progress import log
from grammetry.report.images import embed_images
from grammetry.report.methods import methods, references
from grammetry.report.privacy import shareable
from grammetry.report.tables import Downloads, packed_csv, pieces

LIMIT = 10_000_000
"""In bytes. Plotly takes 2 MB."""

_ROOMS = (3_600_000, 2_700_000, 1_800_000, 900_000, 300_000)
"""The bytes that the images may take, and as many the sample documents: the first that fits."""
_TEMPLATES = Path(__file__).parent / "templates"
_ANALYSES = Path(__file__).parents[1] / "analyses"


def report_page(results: Results, *, text: bool | None = None) -> str:
    """One HTML file that needs no other. `text` is the config's `report.text`."""
    results = shareable(results, text)
    for room in _ROOMS:
        if len((page := _render(results, room)).encode()) < LIMIT:
            return page
    log.warning("Warning: the report is over 10 MB. For a smaller one, split the study.")
    return page


def summary_text(results: Results, *, text: bool | None = None) -> str:
    """Any warnings, and then the paragraphs that open the page, for a terminal."""
    results = shareable(results, text)
    blocks = [block for part in from_sections("in_brief", results) for block in part]
    answer = (paragraph for part in from_sections("answer", results) for paragraph in part)
    paragraphs = map(marked, [*blocks, *answer])
    return "\n\n".join(fill(each, 100, break_on_hyphens=False) for each in paragraphs)


def _render(results: Results, room: int) -> str:
    outputs = Outputs(results.study)
    sections = [(name, s) for name, a in outputs.analyses.items() for s in a.sections]
    scripts = [_ANALYSES / name / file for name, section in sections for file in section.scripts]
    plotly, plotly_hash = _plotly() if scripts else ("", "")
    scripts[:0] = [_TEMPLATES / "page.js", *([_TEMPLATES / "chart.js"] if scripts else [])]
    script = "\n".join([*(path.read_text(encoding="utf-8") for path in scripts), "await start();"])
    shown = {name: path for name, path in results.figures.items() if name in outputs.figures}
    page = _templates().get_template("page.html")
    return page.render(
        results=results,
        study=results.study,
        room=room,
        analyses=outputs.analyses,
        sections=sorted(sections, key=lambda item: not item[1].opens_report),
        code=section_code(results.study),
        answer=[sentence for part in from_sections("answer", results) for sentence in part],
        absent=dict(item for part in from_sections("absent", results) for item in part.items()),
        methods=methods(results),
        config=yaml.safe_dump(results.provenance["config"], sort_keys=False, allow_unicode=True),
        downloads=Downloads(results.tables, room // 2),
        images=embed_images(shown, room=room),
        plotly=plotly,
        script=Markup(script),
        allowed_scripts=Markup(f"{_policy_hash(script)} {plotly_hash}"),
    )


@cache
def _plotly() -> tuple[str, str]:
    """The library packed, and its hash."""
    source = (files("plotly") / "package_data" / "plotly.min.js").read_text(encoding="utf-8")
    return pack(source), _policy_hash(source)


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=FileSystemLoader([_TEMPLATES, _ANALYSES]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    filters = (counted, listed, number, grouping_title, tag_key, references, pieces, packed_csv)
    environment.filters |= {each.__name__: each for each in filters} | {"bold": _bold}
    environment.tests["filled"] = _filled
    return environment


def _policy_hash(script: str) -> str:
    """The name by which the page's content security policy lets a script run."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"


def _filled(section: str) -> bool:
    """A section with no result is left out. The section on what was left out says why."""
    return bool(re.search("<(figure|table|article|ul)", section))


def _bold(paragraph: str) -> Markup:
    return Markup(marked(str(escape(paragraph)), "<strong>", "</strong>"))
