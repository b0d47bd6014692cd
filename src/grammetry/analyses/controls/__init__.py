"""The tags' curves under the controls, and who a word's nearest neighbour is."""

from grammetry.analyses.declaration import Analysis, Figure, Section, Table
from grammetry.config.study import Study

TABLES = {
    "curves": "The curves with each form taken once, with as many words taken at random, without "
    "outliers, and with a neighbour of another form.",
    "correlations": "The correlations of cID with cII, with intervals, and with p-values that "
    "respect the order of layers.",
    "neighbour_relations": "How a word's nearest neighbour is related to it, beside chance.",
    "neighbour_tags": "The tag of a word's nearest neighbour, beside chance.",
    "neighbour_heads": "How much more often the nearest neighbour is the syntactic head than "
    "another word as far away in the text.",
}
"""The caption of each table in tables/controls/."""


def declare(study: Study) -> Analysis:
    has_nulls = any(study.define.models[name].control for name in study.models)
    return Analysis(
        title="Controls",
        order=40,
        asked=study.controls,
        tables=[Table(f"controls/{name}", caption) for name, caption in TABLES.items()],
        figures=[
            Figure(
                "controlled_{corpus}",
                "The curves beside the same curves under the controls. From left to right: all "
                "words, as in Figure 1; without the words that have huge vectors; one occurrence "
                "of each form (a tag with too few forms is left out); and as many words drawn at "
                "random. In each row, the first two panels share a scale, and so do the others.",
                draw="figures.controlled",
                reads=["cid", "cii", "controls/curves"],
                rule="draw_controlled",
                each={corpus: corpus for corpus in study.curves.corpora},
            ),
            Figure(
                "null_models_{corpus}",
                "Each model beside its null models. What a model with random weights also shows "
                "needs no training, and what shuffled words also show needs no word order. A "
                "model and its null models share the scale of cII, but each has its own for cID.",
                draw="null_figure.null_models",
                reads=["cid", "cii"],
                rule="draw_null_models",
                each={corpus: corpus for corpus in study.curves.corpora if has_nulls},
            ),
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
            ),
        ],
        sections=[Section("controls", "Controls")],
    )
