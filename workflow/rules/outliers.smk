"""The words with huge vectors, counted for every model."""

OUTLIER_PARTS = [
    {
        "keys": {"corpus": PLAN.samples[run.sample].corpus, "selection": purpose, "model": run.model},
        "words": FILES.words(run.sample),
        "geometry": FILES.geometry(run),
    }
    for purpose in ("curves", "compare")
    for run in PLAN.runs_of(purpose)
]


use rule job as count_outliers with:
    input:
        [path for part in OUTLIER_PARTS for path in (part["words"], *part["geometry"])],
    output:
        table=table_file("outliers"),
    log:
        f"{OUT}/logs/count_outliers.log",
    params:
        call("analyses.outliers.jobs.count", {"parts": OUTLIER_PARTS}),
