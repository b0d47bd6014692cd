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


rule count_outliers:
    input:
        needs=[path for part in OUTLIER_PARTS for path in (part["words"], *part["geometry"])],
    output:
        table=table_file("outliers"),
    log:
        f"{OUT}/logs/count_outliers.log",
    params:
        **job("analyses.outliers.jobs.count", {"parts": OUTLIER_PARTS}),
    resources:
        **small_job(),
    conda:
        ENVIRONMENT
    shell:
        RUN
