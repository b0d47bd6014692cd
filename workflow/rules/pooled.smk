"""Pooled clouds: keep the vectors of a few chosen words, and measure many draws of them."""

from grammetry.config.sizes import pooled_mb


localrules:
    collect_pooled,
    collect_pooled_forms,


use rule job as keep_pooled with:
    input:
        unpack(states_to_read),
        FILES.pooled_words("{sample}"),
    output:
        keys_file=f"{OUT}/pooled/{RUN}/{{block}}/keys.json",
    log:
        f"{OUT}/logs/keep_pooled/{RUN}/{{block}}.log",
    params:
        call("pipeline.blocks.keep_pooled"),
    priority: 10
    resources:
        **needing(geometry_mb, geometry_minutes),


use rule job as measure_pooled with:
    input:
        keys_files=lambda w: FILES.pooled(run_of(w)),
    output:
        resampled=f"{OUT}/pooled/{RUN}/resampled.parquet",
        curves=f"{OUT}/pooled/{RUN}/curves.csv",
    log:
        f"{OUT}/logs/measure_pooled/{RUN}.log",
    params:
        call("analyses.pooled.jobs.measure_clouds"),
    threads: 4
    resources:
        **needing(lambda w, _: pooled_mb(STUDY.pooled, FILES.shape(w.model))),


use rule job as collect_pooled with:
    input:
        parts=[rules.measure_pooled.output.curves.format(**vars(run)) for run in PLAN.pooled_runs],
    output:
        table=table_file("pooled"),
    log:
        f"{OUT}/logs/collect_pooled.log",
    params:
        call("tables.stack"),


use rule collect_pooled as collect_pooled_forms with:
    input:
        INDEX,
        parts=expand(rules.choose_pooled.output.matching, sample=POOLED_SAMPLES),
    output:
        table=table_file("pooled_forms"),
    log:
        f"{OUT}/logs/collect_pooled_forms.log",
