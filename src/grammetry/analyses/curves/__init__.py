"""cID and cII through the layers: the curves of Figures 1 and 4, and the words behind them."""

import re
import zlib

from grammetry.analyses.declaration import Analysis, Figure, Section, Table
from grammetry.config.study import Study

_SCRIPTS = [f"scripts/{name}.js" for name in ("curves", "word", "document")]


def groupings(study: Study, purpose: str = "curves") -> list[str]:
    """The tags, and then the other ways in which a sample's words are grouped."""
    if study.method.points == "sentences":  # which have no tags
        return ["all"]
    of_series = ("class",) if study.series.models else ()
    asked = study.curves.groupings
    others = {"curves": (*asked, *of_series), "compare": ("class", "all", *asked)}
    return list(dict.fromkeys(["upos", *others.get(purpose, ())]))


def _file_names(names: list[str]) -> dict[str, str]:
    """The groupings by their figures' names. Those that would share one get a checksum too."""
    short = {name: re.sub(r"\W+", "_", name)[-200:] for name in names}
    folded = [each.casefold() for each in short.values()]  # as a Mac's disk compares them
    return {
        f"{each}_{zlib.crc32(name.encode()):08x}"
        if folded.count(each.casefold()) > 1
        else each: name
        for name, each in short.items()
    }


def declare(study: Study) -> Analysis:
    return Analysis(
        title="Curves",
        order=10,
        tables=[
            Table("cid", "Each group's cID by layer: its mean over documents, and standard error."),
            Table("cii", "Each group's cII by layer: its mean over documents, and standard error."),
            Table(
                "measures",
                "The curves of the further measures: each group's mean over documents.",
                asked=bool(study.measures),
            ),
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
                "and to first for a decoder. Stars are the paper's test, which takes layers for "
                "independent samples and so finds too much; a circle is filled only if a test that "
                "respects their order agrees. Curves are means over documents, and function words "
                "are dashed. Titles give the fewest and the most documents behind a tag's cID. "
                "Each model has its own scale.",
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
                each=_file_names(groupings(study)[1:]),
            ),
        ],
        sections=[
            Section("curves", "Curves", scripts=_SCRIPTS),
            Section("words", "Words"),
            Section("figures", "Figures"),
        ],
    )
