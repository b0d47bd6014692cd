"""A rule for each figure that an analysis declares, such as figure1 and draw_neighbours."""

from grammetry.analyses.declaration import figure_layout


def drawing(package, figure):
    """The settings of a figure's job, given its wildcards."""
    return lambda w: {
        "function": f"analyses.{package}.{figure.draw}",
        "layout": figure_layout(STUDY) | {"subject": figure.subjects[figure.name.format(**w)]},
        "dpi": STUDY.figures.dpi,
    }


for package, analysis in OUTPUTS.analyses.items():
    for figure in analysis.figures:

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
                f"{OUT}/logs/{figure.name}.log",
            params:
                call("analyses.style.draw", drawing(package, figure)),
            localrule: True
            priority: 10 if figure.name == "figure1" else 0
            conda:
                ENVIRONMENT
            shell:
                COMMAND
