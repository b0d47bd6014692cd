"""Clouds of words from many documents, in which function and content words repeat equally often."""

from grammetry.analyses.declaration import Analysis, Figure, Section, Table
from grammetry.config.study import Study


def declare(study: Study) -> Analysis:
    return Analysis(
        title="Pooled clouds",
        order=38,
        asked=bool(study.pooled.corpora),
        tables=[
            Table(
                "pooled",
                "cID and cII of function words and content words in pooled clouds: the mean over "
                "draws, and a 95% interval from resampling documents and forms.",
            ),
            Table(
                "pooled_forms",
                "How well the forms of the two classes could be matched in frequency.",
            ),
        ],
        figures=[
            Figure(
                "pooled_{corpus}",
                "Function words and content words in pooled clouds. A cloud has as many forms of "
                "each class and as many occurrences of each form, every one from a different "
                "document, so neither class repeats more than the other. Bands are 95% intervals. "
                "Each panel has a scale of its own.",
                draw="figures.pooled",
                reads=["pooled"],
                rule="draw_pooled",
                each={corpus: corpus for corpus in study.pooled.corpora},
            )
        ],
        sections=[Section("pooled", "Pooled")],
    )
