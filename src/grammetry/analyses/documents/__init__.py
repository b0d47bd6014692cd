"""Every document's values beside its metadata, for statistics of the user's own."""

from grammetry.analyses.declaration import Analysis, Table
from grammetry.config.study import Study


def declare(study: Study) -> Analysis:
    caption = "Each document's value for every measure, word group and layer, with its metadata."
    return Analysis(
        title="Documents",
        order=12,
        needs_curves=False,
        tables=[Table("documents", caption, in_report=False)],
    )
