"""Grammar or repetition? What sets function words apart once repetition is removed by design."""

from grammetry.analyses.declaration import Analysis, Figure, Section, Table
from grammetry.config.study import Study


def declare(study: Study) -> Analysis:
    return Analysis(
        title="Grammar or repetition",
        order=55,
        asked=study.controls,
        tables=[
            Table(
                "repetition",
                "Three differences between function words and content words, as a ratio with its "
                "95% interval, in clouds that keep repetition and in clouds that remove it.",
                may_lack=True,
            ),
            Table(
                "repetition_curves",
                "The two classes' curves in those clouds, with 95% intervals.",
                may_lack=True,
            ),
        ],
        figures=[
            Figure(
                "repetition_{corpus}",
                "Function words and content words, with and without repetition. On the left, a "
                "document's words are drawn at random, so function words repeat more. Next, as "
                "many are drawn, but each form only once. Pooled clouds take equally many repeats "
                "of both classes from many documents. Bands are 95% intervals. cID depends on how "
                "a cloud is made, so compare the two curves within a panel.",
                draw="figures.repetition",
                reads=["repetition_curves"],
                rule="draw_repetition",
                each={corpus: corpus for corpus in study.curves.corpora},
            )
        ],
        sections=[Section("repetition", "Repetition")],
    )
