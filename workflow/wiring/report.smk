"""The files and settings of the rule in rules/report.smk."""

# The fingerprint of a job's code covers its Python alone.
PAGE_SOURCES = sorted(
    path
    for path in (Path(grammetry.__file__).parent / "report").rglob("*")
    if path.suffix in (".html", ".css", ".js")
)


def report_tables():
    names = ["cid", "cii", "claims", "accounting", "counts", "controls/survival"]
    names += ["controls/curves", "controls/correlations"] if STUDY.controls else []
    names += ["controls/sensitivity"] if STUDY.variants else []
    tables = {name: f"{OUT}/tables/{name}.csv" for name in names}
    if STUDY.classifiers.corpora:
        tables["classification"] = rules.classification.output.table
        tables["paper/classification"] = rules.table1.input.paper
    if STUDY.topics.corpora:
        tables["topic_probe"] = rules.topic_probe.output.table
        tables["label_counts"] = rules.count_labels.output.table
        tables["paper/specialties"] = rules.table2.input.paper
    return {name: str(path) for name, path in tables.items()}


def report_figures():
    def figure(kind, suffix="", subject=""):
        path = f"{OUT}/figures/{kind}{suffix}.png"
        return {"kind": kind, "path": path, "caption": caption_file(kind), "subject": subject}

    kinds = ["figure1", "figure4"]
    kinds += ["confusion"] if STUDY.classifiers.corpora else []
    kinds += ["figure2", "figure3"] if STUDY.topics.corpora else []
    return [
        *map(figure, kinds),
        *(figure("groups", f"_{key}", name) for key, name in OTHER_GROUPINGS.items()),
        *(figure("neighbours", f"_{name}", name) for name in STUDY.curves.corpora if STUDY.controls),
    ]


def report_sample(corpus):
    """The files that a sample document is read from. Null models come last."""
    sample = PLAN.sample("curves", corpus).name
    runs = [PLAN.run("curves", corpus, m) for m in dict.fromkeys([*PLAN.trained, *PLAN.models])]
    return {
        "corpus": corpus,
        "documents": documents_file(sample),
        "words": words_file(sample),
        "geometry": {run.model: geometry_files(run) for run in runs},
    }


REPORTED = {
    "tables": report_tables(),
    "figures": report_figures(),
    "samples": [report_sample(corpus) for corpus in STUDY.curves.corpora],
}
