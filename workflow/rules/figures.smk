"""A rule for each figure that an analysis declares, such as figure1 and draw_neighbours."""

from grammetry.analyses.declaration import figure_layout
from grammetry.pipeline.calls import code_digest

LAYOUT = figure_layout(STUDY)


for package, analysis in OUTPUTS.analyses.items():
    for figure in analysis.figures:
        function = f"analyses.{package}.{figure.draw}"

        rule:
            name:
                figure.rule or figure.name
            input:
                tables=[table_file(name) for name in figure.reads],
            output:
                figures=[
                    f"{OUT}/figures/{figure.name}.pdf",
                    captioned(f"figures/{figure.name}.png", figure.caption, analysis.title),
                ],
            log:
                f"{OUT}/logs/{figure.rule}/{{{figure.wildcard}}}.log"
                if figure.wildcard
                else f"{OUT}/logs/{figure.name}.log",
            params:
                **job(
                    "analyses.style.draw",
                    lambda w, figure=figure, function=function: {
                        "function": function,
                        "layout": LAYOUT | {"subject": figure.subjects[figure.name.format(**w)]},
                        "dpi": STUDY.figures.dpi,
                    },
                ),
                figure_code=code_digest(function.rpartition(".")[0]),
            localrule: True
            priority: 10 if figure.name == "figure1" else 0
            resources:
                **small_job(),
            conda:
                ENVIRONMENT
            shell:
                RUN
