"""Do groups of documents differ, or does their geometry follow a number such as age?"""

from grammetry.analyses.declaration import Analysis, Figure, Section, Table
from grammetry.config.study import Study

CELL = ["measure", "grouping", "group", "layer"]
"""The columns that say what one test is about."""

MEAN = "mean"
"""Stands in the column `layer` for the mean over layers."""

WORDS = {"all": "All words", "function": "Function words", "content": "Content words"}
"""The groups of words that the report shows."""

REASONS = {
    "no_text": "in the metadata, but with no text",
    "filtered_out": "not chosen by `where` or `unless`",
    "empty": "empty",
    "repeated": "a repeat of an earlier text",
    "too_short": "too short for an excerpt",
    "not_measured": "too short, or with no text",
    "unpaired": "without their pair",
    "tested": "tested",
}
"""What can become of a document, in the order in which it is decided."""

_FURTHER = {
    "comparison_flow": "How many documents and units were tested or left out, by group.",
    "comparison_points": "Each tested unit's group or number, with nobody named.",
    "comparison_values": "The values of those units, in the same order, for each test.",
    "reliability": "How well two excerpts of one unit agree, and the words that would give 0.8.",
    "prediction": "How well cheap features and geometry tell the group or number of a new unit.",
}


def declare(study: Study) -> Analysis:
    asked = bool(study.compare.corpora)
    return Analysis(
        title="Comparison",
        order=14,
        asked=asked,
        needs_curves=False,
        tables=[
            Table(
                "comparison",
                "The difference between groups, or the slope on a number, for each measure, group "
                "of words and layer, with its 95% interval and corrected p-value.",
            ),
            Table("comparison_curves", "Each compared group's mean over its units, by layer."),
            Table("excerpts", "Each compared document's group, unit, length and excerpts."),
            Table("comparison_notes", "What is weak about the comparison's design."),
            *(Table(name, caption, may_lack=True) for name, caption in _FURTHER.items()),
            Table(
                "comparison_left_out",
                "Each document or row of metadata that was not tested, and why.",
                in_report=False,
                may_lack=True,
            ),
            Table(
                "excerpt_values",
                "Each excerpt's values, with the mean over layers and its document's metadata.",
                in_report=False,
                may_lack=True,
            ),
        ],
        figures=[
            Figure(
                "comparison",
                "The groups through the layers, and how they differ. The first row has the primary "
                "outcome or, if there is none, any strongest finding. Left: each group's mean, in "
                "a band of one standard error; for a slope, those of the documents' lower and "
                "higher half. Right: the difference or slope, adjusted for any covariates, in its "
                "95% interval. That interval is for one layer alone; dots mark the layers whose "
                "corrected p is under 0.05. The dashed line is the estimate at the same type-token "
                "ratio.",
                draw="figures.comparison",
                reads=["comparison", "comparison_curves"],
            )
        ],
        sections=[Section("comparison", "Comparison", opens_report=True, scripts=["map.js"])]
        if asked
        else [],
    )
