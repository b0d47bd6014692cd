"""The outputs that a study asks for, with their captions."""

TITLES = {name: model.title or name for name, model in PLAN.models.items()}
TARGETS = []  # each stage adds the tables and figures that the study asks of it
TABLES = set()  # all that some study could ask for


CATEGORIES = {
    "Scorecard": ["claims"],
    "Curves": ["curves", "figure1", "figure4", "groups"],
    "Grammatical role": ["role", "confusion"],
    "Topic probe": ["topics", "figure2", "figure3"],
    "Controls": ["controls", "neighbours"],
    "Accounting": ["accounting"],
}


def caption_file(caption):
    return str(ROOT / "workflow" / "report" / f"{caption}.rst")


def reported(path, caption):
    """A result, flagged for `snakemake --report` with its caption and the caption's category."""
    (category,) = (name for name, captions in CATEGORIES.items() if caption in captions)
    return report(f"{OUT}/{path}", caption_file(caption), category, labels={"file": path})


def figure_files(name):
    return [f"{OUT}/figures/{name}.pdf", reported(f"figures/{name}.png", name.partition("_{")[0])]


def table_file(name, caption):
    TABLES.add(name)
    return reported(f"tables/{name}.csv", caption)


def table_files(name, caption):
    return [table_file(name, caption), *(f"{OUT}/tables/{name}.{end}" for end in ("md", "tex"))]
