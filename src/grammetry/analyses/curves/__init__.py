"""cID and cII through the layers: the curves of Figures 1 and 4, and the words behind them."""

import re
from pathlib import Path

from grammetry.analyses.declaration import Analysis, Figure, Section, Table
from grammetry.config.study import Study
from grammetry.digests import sha256

_SCRIPTS = [f"scripts/{name}.js" for name in ("common", "curves", "document", "word", "main")]


def groupings(study: Study, purpose: str = "curves") -> list[str]:
    """The tags and then, in a sample for the curves, the study's other ways to group words."""
    return list(dict.fromkeys(["upos", *(study.curves.groupings if purpose == "curves" else ())]))


def grouping_checksums(study: Study) -> list[str]:
    """Those of the files that `file:` groupings name. The job says so if one is missing."""
    names = [name for name in study.curves.groupings if name.startswith("file:")]
    paths = [Path(name.removeprefix("file:")).expanduser() for name in names]
    return [sha256(path) if path.is_file() else "missing" for path in paths]


def declare(study: Study) -> Analysis:
    return Analysis(
        title="Curves",
        order=10,
        tables=[
            Table("cid", "Each group's cID by layer: its mean over documents, and standard error."),
            Table("cii", "Each group's cII by layer: its mean over documents, and standard error."),
            Table("curves", "The curves of every measure, in one table.", folder="groups"),
            Table(
                "correlations",
                "The correlation over layers of cID with cII. The p-values take layers for "
                "independent samples, as the paper does.",
            ),
        ],
        figures=[
            Figure(
                "figure1",
                "Neighbourhoods and dimension through the layers, by tag. (a) cII from each layer "
                "to the first state: low where words keep the neighbours that they began with. "
                "(b) cII to the last layer: low where they already have their final neighbours. "
                "(c) cID. (d) The correlation over layers of cID with cII, to last for an encoder "
                "and to first for a decoder. Curves are means over documents, and function words "
                "are dashed. Titles give the fewest and the most documents behind a tag's cID.",
                label="Figure 1",
                draw="figures.figure1",
                reads=["cid", "cii", "correlations"],
            ),
            Figure(
                "figure4",
                "The shape of each tag's cID. Each curve of Figure 1c is scaled to run from 0 to 1 "
                "with its band of one standard error, so that the layers of peaks and falls can be "
                "compared.",
                label="Figure 4",
                draw="figures.figure4",
                reads=["cid"],
            ),
            Figure(
                "groups_{grouping}",
                "Figure 1 under another grouping of the words. It shows up to eight groups, those "
                "that most documents hold. Curves are means over documents.",
                draw="figures.figure1",
                reads=["cid", "cii", "correlations"],
                rule="draw_grouping",
                each={re.sub(r"\W+", "_", name): name for name in groupings(study)[1:]},
            ),
        ],
        sections=[
            Section("curves", "Curves", scripts=_SCRIPTS),
            Section("words", "Words"),
            Section("figures", "Figures"),
        ],
    )
