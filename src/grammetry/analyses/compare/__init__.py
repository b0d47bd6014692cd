"""Do groups of documents differ, or does their geometry follow a number such as age?"""

from grammetry.analyses.declaration import Analysis, Figure, Section, Table
from grammetry.config.study import Study

CELL = ["measure", "grouping", "group", "layer"]
"""The columns that say what one test is about."""

MEAN = "mean"
"""Stands in the column `layer` for the mean over layers."""

WORDS = {"all": "All words", "function": "Function words", "content": "Content words"}
"""The groups of words that the report shows."""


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
        ],
        figures=[
            Figure(
                "comparison",
                "The groups through the layers, and how they differ. Above: each group's mean, "
                "in a band of one standard error. Below: the difference or slope, adjusted for "
                "any covariates, in its 95% interval. That interval is for one layer alone; "
                "dots mark the layers whose corrected p is under 0.05. The dashed line is the "
                "estimate at the same type-token ratio.",
                draw="figures.comparison",
                reads=["comparison", "comparison_curves"],
            )
        ],
        sections=[Section("comparison", "Comparison", opens_report=True)] if asked else [],
    )
