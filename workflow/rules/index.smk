"""The list by which `open_study` finds a study's files."""

SELECTIONS = {
    purpose: {
        corpus: {
            "sample": PLAN.sample(purpose, corpus).name,
            "geometry": {
                run.model: [Path(path).name for path in FILES.geometry(run)]
                for run in PLAN.runs_of(purpose, corpus)
                if purpose != "topics"  # whose documents are not measured
            },
        }
        for corpus in corpora
    }
    for purpose in ("curves", "classifiers", "topics")
    if (corpora := getattr(STUDY, purpose).corpora)
}


rule index_study:
    output:
        path=f"{OUT}/index.json",
    log:
        f"{OUT}/logs/index_study.log",
    params:
        **job(
            "pipeline.index.write",
            {"index": {"left_out": OUTPUTS.left_out, "selections": SELECTIONS}},
        ),
    localrule: True
    threads: 1
    resources:
        **small_job(),
    conda:
        ENVIRONMENT
    shell:
        RUN
