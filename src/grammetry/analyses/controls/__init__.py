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
                "Who the nearest neighbour is. From left to right: how one tag's words are related "
                "to their nearest neighbour through the layers, with chance dotted; the same for "
                "every tag at one layer (dashes are chance, and rings set a word's own repeats "
                "aside); the neighbour's tag at that layer; and how much more often the neighbour "
                "is the word's syntactic head than another word as far away in the text, with "
                "repeats set aside (for the crosses, that word has the head's tag too). Bands are "
                "one standard error.",
                draw="figures.neighbours",
                reads=[f"controls/neighbour_{name}" for name in ("relations", "tags", "heads")],
                rule="draw_neighbours",
                each={corpus: corpus for corpus in study.curves.corpora},
            )
        ],
        sections=[Section("controls", "Controls")],
    )
