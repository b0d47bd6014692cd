"""The few words with huge vectors, which can make an event in a curve by themselves."""

from grammetry.analyses.declaration import Analysis, Section, Table
from grammetry.config.study import Study


def declare(study: Study) -> Analysis:
    return Analysis(
        title="Outliers",
        order=45,
        needs_curves=False,
        tables=[
            Table(
                "outliers",
                "The words whose vector is over 5 times as long as the median in their document, "
                "by layer, tag and form.",
                may_lack=True,
            )
        ],
        sections=[Section("outliers", "Outliers")],
    )
