"""How geometry changes along a series of models: checkpoints, sizes, or before and after tuning."""

from grammetry.analyses.declaration import Analysis, Figure, Section, Table
from grammetry.config.study import Study

MOST_CURVES = 5
"""A longer series is drawn as a map."""

SHOWN_MEASURES = ("cid", "to_first", "to_last")
SHOWN_WORDS = {"function": "Function words", "content": "Content words"}

_CURVES = (
    "Each model's mean over documents, in a band of one standard error, and below it the paired "
    "difference from the first model, in its 95% interval."
)
_MAP = "Colour is each model's paired difference from the first, with grey for no value."


def declare(study: Study) -> Analysis:
    asked = bool(study.series.models)
    drawn = _CURVES if len(study.series.models) <= MOST_CURVES else _MAP
    return Analysis(
        title="Series of models",
        order=16,
        asked=asked,
        tables=[
            Table(
                "series",
                "Each model's paired difference from the first of the series, for each measure, "
                "group of words and layer, with its 95% interval and corrected p-value.",
            )
        ],
        figures=[
            Figure(
                "series_{corpus}",
                f"The models of the series through the layers. {drawn} Dots mark the layers whose "
                "corrected p is under 0.05.",
                draw="figures.series",
                reads=["series", "curves"],
                rule="draw_series",
                each={corpus: corpus for corpus in study.curves.corpora},
            )
        ],
        sections=[Section("series", "Series", opens_report=True)] if asked else [],
    )
