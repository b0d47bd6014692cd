"""When a model may run: after the whole study is checked, and when there is room on disk.

Each block has a `turn`, an empty file that its extraction takes as ancient. A turn is made after
the check and, if activations are deleted, after the block before it in its lane is measured. It
orders the jobs that must run, and never makes a finished one run again.
"""

from grammetry.config.sizes import Lanes

LANES = Lanes(PLAN)
USES = [(model, sample) for sample in PLAN.samples.values() for model in PLAN.models]


def run_of(wildcards):
    return Run(wildcards.variant, wildcards.sample, wildcards.model)


def folder_of(run):
    return f"{run.variant}/{run.sample}/{run.model}"


RUN_FOLDER = folder_of(Run("{variant}", "{sample}", "{model}"))


def geometry_files(run, blocks=None):
    return [
        f"{OUT}/geometry/{folder_of(run)}/{block}.{layers}.parquet"
        for block in blocks or PLAN.document_blocks(run.sample)
        for layers in PLAN.layer_blocks(run.model)
    ]


def turn_file(run, block):
    return f"{OUT}/.turns/{folder_of(run)}/{block}"


def before_turn(wildcards):
    if (before := LANES.before.get((run_of(wildcards), wildcards.block))) is None:
        return rules.check_study.output
    run, block = before
    measured = [path for user in PLAN.extractions[run] for path in geometry_files(user, [block])]
    return [turn_file(run, block), *measured]


def check_settings(wildcards):
    def files(model, sample):
        return {"record": model_record(model), "documents": documents_file(sample)}

    uses = [
        files(model, sample.name)
        | {"model": model, "encoders_only": sample.purpose == "topics"}
        | {"declared": PLAN.models[model].model_dump(include={"layers", "width"})}
        for model, sample in USES
    ]
    return {
        "uses": uses,
        "windows": STUDY.extraction.windows,
        "lanes": [
            [files(run.model, run.sample) | {"block": block} for run, block in lane]
            for lane in LANES.lanes
        ],
        "max_gb": STUDY.activations.max_gb,
    }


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
