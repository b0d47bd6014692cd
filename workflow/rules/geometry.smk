"""Activations to word geometry: every word measured once, without labels."""


include: "../wiring/geometry.smk"


if STUDY.activations.mode == "stream":

    rule stream_geometry:
        input:
            unpack(model_inputs),
        output:
            geometry=GEOMETRY,
        log:
            f"{OUT}/logs/stream_geometry/{RUN_FOLDER}/{{block}}.{{layers}}.log",
        params:
            **model_job("pipeline.stream.block", estimator_of),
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
            **job("pipeline.measure.block", lambda w: estimator_of(w) | {"layers": w.layers}, threaded=True),
            # A deleted store cannot say that it was made with other settings.
            extraction=model_job("pipeline.extract.store")["tracked"],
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
