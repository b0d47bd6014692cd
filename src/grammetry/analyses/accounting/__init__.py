"""What a study took from its corpora, and what it left out."""

from typing import get_args

from grammetry.analyses.declaration import Analysis, Section, Table
from grammetry.config.plan import Plan, Purpose
from grammetry.config.study import Study


def declare(study: Study) -> Analysis:
    return Analysis(
        title="Accounting",
        order=60,
        needs_curves=False,
        tables=[
            Table(
                "counts",
                "How many documents and words the curves rest on, beside the paper's.",
                asked=bool(study.curves.corpora),
            ),
            Table("accounting", "The documents, words and values that were left out, by reason."),
        ],
        sections=[Section("losses", "Left out")],
    )


def counted_parts(plan: Plan, of_sample: str, of_run: str) -> list[tuple[str, dict[str, str]]]:
    """Each sample's count of documents, and each model's of its words and values.

    Given those files' names with wildcards, it returns each file with its leading columns.
    """
    parts = []
    for purpose in get_args(Purpose):
        for corpus in getattr(plan.study, purpose).corpora:
            keys = {"corpus": corpus, "selection": purpose, "model": "all"}
            parts.append((of_sample.format(sample=plan.sample(purpose, corpus).name), keys))
            for run in plan.runs_of(purpose, corpus) if purpose != "topics" else ():
                parts.append((of_run.format(**vars(run)), keys | {"model": run.model}))
    return parts
