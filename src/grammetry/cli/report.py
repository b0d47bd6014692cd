"""`grammetry report`: a study's report from its tables alone, with no corpus text."""

import json
import os
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from grammetry.analyses.declaration import Outputs, figure_layout
from grammetry.analyses.reporting import Results
from grammetry.analyses.style import Layout, draw
from grammetry.analyses.topics import label_source
from grammetry.atomic import check_writable, write_text
from grammetry.config.study import Study
from grammetry.errors import InputError
from grammetry.progress import log
from grammetry.report.page import report_page
from grammetry.report.privacy import shareable
from grammetry.store.study import open_study
from grammetry.tables import concat, write_csv


def report(folder: Path, out: Path | None, force: bool) -> None:
    page = out or folder / "report.html"
    results = recorded(folder)
    if page.is_dir() or (os.path.lexists(page) and not force):
        raise InputError(f"{page} exists. Choose another --out, or replace a file with --force.")
    check_writable(page.parent)
    with TemporaryDirectory() as scratch:
        log.info("Drawing the figures")
        figures = draw_figures(results, folder, Path(scratch))
        content = report_page(replace(results, figures=figures), text=False)
    write_text(page, content)
    print(page)


def recorded(folder: Path) -> Results:
    """A study as its folder tables/ holds it."""
    stored, path = open_study(folder), folder / "tables" / "provenance.json"
    try:
        provenance = json.loads(path.read_bytes())
        study = Study.model_validate(provenance["config"])
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        raise InputError(
            f"{path} is missing or damaged. Run the whole study, or copy the file again."
        ) from None
    declared = [t for t in Outputs(study).tables if t.in_report and t.folder == "tables"]
    present = [t.name for t in declared if t.name in stored.tables or not t.may_lack]
    tables = {name: stored.table(name) for name in present}
    # The two tables that lie outside tables/ follow from those inside.
    if "cid" in tables:
        cii = tables["cii"].rename(columns={"direction": "measure"})
        tables["curves"] = concat(
            [tables["cid"].assign(measure="cid"), cii, tables.get("measures", cii[:0])]
        )
    if (labels := tables.get("table2")) is not None:
        sources = pd.Series({name: label_source(study, name) for name in study.topics.corpora})
        counted = labels.loc[labels["n_documents"] > 0, ["corpus", "label", "n_documents"]]
        tables["label_counts"] = counted.assign(source=counted["corpus"].map(sources))
    return Results(provenance=provenance, tables=tables)


def draw_figures(results: Results, folder: Path, into: Path) -> dict[str, Path]:
    """Draw the figures that show no text from the tables in the folder, and give the PNG files."""
    study = shareable(results, text=False).study
    outputs, drawn = Outputs(study), {}
    paths = {table.name: folder / table.path for table in outputs.tables}
    if "curves" in results.tables:  # it has no file under tables/
        paths["curves"] = into / "curves.csv"
        write_csv(results.tables["curves"], paths["curves"])
    for package, analysis in outputs.analyses.items():
        for figure in analysis.asked_figures:
            if not all(paths[table].exists() for table in figure.reads):  # see `may_lack`
                continue
            for name, subject in figure.subjects.items():
                drawn[name] = into / f"{name}.png"
                draw(
                    [drawn[name], into / f"{name}.pdf"],
                    [paths[table] for table in figure.reads],
                    f"analyses.{package}.{figure.draw}",
                    Layout(**figure_layout(study), subject=subject),
                    study.figures.dpi,
                )
    return drawn
