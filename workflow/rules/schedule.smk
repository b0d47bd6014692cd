"""When a model may run: after the whole study is checked, and when there is room on disk.

Each block has a `turn`, an empty file that its extraction takes as ancient. A turn is made after
the check and, if activations are deleted, after the block before it in its lane is measured. It
orders the jobs that must run, and never makes a finished one run again.
"""


include: "../wiring/schedule.smk"


rule check_study:
    input:
        also=rules.download.input,
        also_documents=map(documents_file, PLAN.samples),
    output:
        also_flag=touch(f"{OUT}/.turns/checked"),
    log:
        f"{OUT}/logs/check_study.log",
    params:
        **job("check.study", check_settings),
    threads: 1
    resources:
        **small_job(),
    conda:
        ENVIRONMENT
    shell:
        RUN


rule await_turn:
    input:
        before_turn,
    output:
        touch(f"{OUT}/.turns/{RUN_FOLDER}/{{block}}"),
    log:
        f"{OUT}/logs/await_turn/{RUN_FOLDER}/{{block}}.log",
    localrule: True
    priority: 20
    threads: 0
    resources:
        mem_mb=10,
