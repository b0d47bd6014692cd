"""The files and settings of the rules in rules/geometry.smk."""

GEOMETRY = f"{OUT}/geometry/{RUN_FOLDER}/{{block}}.{{layers}}.parquet"


def estimator_of(wildcards):
    return {"estimator": PLAN.methods[wildcards.variant].estimator}


def store_of(wildcards):
    return f"{OUT}/activations/{folder_of(PLAN.extraction(run_of(wildcards)))}/{wildcards.block}"


def measured_inputs(run):
    """What a job needs to read a run's measured documents."""
    return {"words": words_file(run.sample), "geometry": geometry_files(run)}
