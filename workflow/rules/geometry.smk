"""Activations to word geometry: every word measured once, without labels."""

GEOMETRY = f"{OUT}/geometry/{RUN_FOLDER}/{{block}}.{{layers}}.parquet"


def estimator_of(wildcards):
    return {"estimator": PLAN.methods[wildcards.variant].estimator}


def store_of(wildcards):
    return f"{OUT}/activations/{folder_of(PLAN.extraction(run_of(wildcards)))}/{wildcards.block}"


def measured_inputs(run):
    """What a job needs to read a run's measured documents."""
    return {"words": words_file(run.sample), "geometry": geometry_files(run)}


if STUDY.activations.mode == "stream":

    rule stream_geometry:
        input:
            unpack(model_inputs),
        output:
            geometry=GEOMETRY,
        log:
            f"{OUT}/logs/stream_geometry/{RUN_FOLDER}/{{block}}.{{layers}}.log",
        params:
            **model_job("stream.block", estimator_of),
        threads: 4
        resources:
            **model_resources(measuring=True),
        conda:
            ENVIRONMENT
        shell:
            RUN

else:

    rule measure_geometry:
        input:
            folder=store_of,
            words=words_file("{sample}"),
        output:
            geometry=GEOMETRY,
        log:
            f"{OUT}/logs/measure_geometry/{RUN_FOLDER}/{{block}}.{{layers}}.log",
        params:
            **job("measure.block", lambda w: estimator_of(w) | {"layers": w.layers}, threaded=True),
        priority: 10
        threads: 4
        resources:
            mem_mb=growing(lambda w, threads: size_of(w).geometry_mb(threads)),
            runtime=growing(lambda w, _: size_of(w).geometry_minutes),
        conda:
            ENVIRONMENT
        shell:
            RUN


rule geometry:
    """Measure everything, and stop before any analysis."""
    input:
        [path for run in PLAN.runs for path in geometry_files(run)],
