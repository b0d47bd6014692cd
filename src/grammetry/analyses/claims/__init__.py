"""The scorecard: a verdict on each of the paper's claims, and whether it survives the controls."""

from grammetry.analyses.declaration import Analysis, Section, Table
from grammetry.config.study import Study


def is_aside(study: Study) -> bool:
    """Whether the study asks a question of its own, whose answer the paper's claims would crowd."""
    return bool(study.compare.corpora or study.series.models)


def declare(study: Study) -> Analysis:
    opens = not is_aside(study)
    return Analysis(
        title="Scorecard",
        order=50,
        tables=[
            Table(
                "claims",
                "A verdict on each of the paper's claims for each model. A claim holds if the "
                "whole 95% interval of its statistic meets a fixed threshold, does not hold if "
                "none of it does, and is otherwise inconclusive.",
                formats=("csv", "md"),
            ),
            Table("controls/survival", "What each control made of each claim."),
            Table(
                "controls/other_form",
                "The verdicts on cII when a word's neighbour must have another form, while its "
                "repeats still count as rivals.",
                asked=study.controls,
                may_lack=True,
            ),
            Table(
                "controls/sensitivity",
                "The verdicts under each variant of the method, and whether they changed.",
                asked=bool(study.variants),
            ),
        ],
        sections=[
            Section("scorecard", "Scorecard", opens_report=opens, scripts=["verdicts.js"]),
            Section("survival", "What survives"),
        ],
    )
