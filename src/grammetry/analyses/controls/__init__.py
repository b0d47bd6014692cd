"""Is a curve about grammar, or about how often words repeat? The controls that need no model."""

from grammetry.analyses.declaration import Analysis, Figure, Section, Table
from grammetry.config.study import Study

TABLES = {
    "curves": "The curves among words that repeat equally often, and with a word's own repeats "
    "set aside.",
    "band_shares": "The share of each tag's words that repeat as often as some words of the other "
    "class do.",
    "null_band": "Each curve beside the central 95% of what shuffled tags give.",
    "correlations": "The correlations of cID with cII, with intervals, and with p-values that "
    "respect the order of layers.",
    "neighbour_relations": "How a word's nearest neighbour is related to it, beside chance.",
    "neighbour_tags": "The tag of a word's nearest neighbour, beside chance.",
    "neighbour_heads": "How much more often the nearest neighbour is the syntactic head than "
    "another word as far away in the text.",
}
"""The caption of each table in tables/controls/."""


def declare(study: Study) -> Analysis:
    return Analysis(
        title="Controls",
        order=40,
        asked=study.controls,
        tables=[Table(f"controls/{name}", caption) for name, caption in TABLES.items()],
        figures=[
            Figure(
                "neighbours_{corpus}",
                "Who the nearest neighbour is. The plain neighbour is the nearest other word, and "
                "the barred one the nearest word of another form. From left to right: one tag's "
                "relation to its plain neighbour through the layers, with chance dotted; every "
                "tag's relations at one layer (bars plain, rings barred, dashes chance); the "
                "neighbour's tag at that layer; and the head advantage, which is how much more "
                "often the barred neighbour is the syntactic head than a non-head at the same "
                "offset (crosses match on tag too). Bands are one standard error.",
                draw="draw.neighbours",
                reads=[f"controls/neighbour_{name}" for name in ("relations", "tags", "heads")],
                rule="draw_neighbours",
                each={corpus: corpus for corpus in study.curves.corpora},
            )
        ],
        sections=[Section("controls", "Controls")],
    )
