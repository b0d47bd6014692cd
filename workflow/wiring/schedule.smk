"""The files and settings of the rules in rules/schedule.smk."""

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
