"""The list by which `open_study` finds a study's files."""


include: "../wiring/index.smk"


rule index_study:
    output:
        path=INDEX,
    log:
        f"{OUT}/logs/index_study.log",
    params:
        **job("pipeline.index.write", {"index": study_index()}),
    localrule: True
    threads: 1
    resources:
        **small_job(),
    conda:
        ENVIRONMENT
    shell:
        RUN


TARGETS += rules.index_study.output
