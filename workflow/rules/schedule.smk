"""Where and when jobs run. A model starts once the whole study is checked and the disk has room."""


include: "../wiring/schedule.smk"


rule estimate:
    """Print the study's jobs, disk and memory. Nothing is fetched or run."""
    params:
        table=lambda w: estimate(PLAN, {model: shape_of(model) for model in PLAN.models}),
    message:
        "{params.table}"


rule check_study:
    input:
        also=rules.download.input,
        also_documents=map(documents_file, PLAN.samples),
        also_index=INDEX,  # so that every target that measures anything writes it
    output:
        also_flag=touch(CHECKED),
    log:
        f"{OUT}/logs/check_study.log",
    params:
        **job("pipeline.check.study", check_settings),
    threads: 1
    resources:
        **small_job(),
    conda:
        ENVIRONMENT
    shell:
        RUN
