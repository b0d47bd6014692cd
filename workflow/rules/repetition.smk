"""Function words against content words in each kind of cloud, for null models too."""


REPETITION_PARTS = [
    {"corpus": PLAN.samples[run.sample].corpus, "model": run.model, "cloud": cloud, "file": file}
    for run in PLAN.runs_of("curves")
    for cloud, file in clouds_of(run).items()
]


use rule job as compare_classes with:
    input:
        [part["file"] for part in REPETITION_PARTS],
    output:
        table=table_file("repetition"),
        curves=table_file("repetition_curves"),
    log:
        f"{OUT}/logs/compare_classes.log",
    params:
        call("analyses.repetition.jobs.compare", {"parts": REPETITION_PARTS, "seed": STUDY.seed}),
