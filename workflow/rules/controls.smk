"""The controls that need no further forward pass."""


include: "../wiring/controls.smk"


rule run_controls:
    input:
        unpack(lambda w: measured_inputs(run_of(w))),
        cid=rules.group_words.output.cid,
        cii=rules.group_words.output.cii,
        record=lambda w: model_record(w.model),
    output:
        folder=directory(f"{OUT}/controls/{RUN_FOLDER}"),
    log:
        f"{OUT}/logs/run_controls/{RUN_FOLDER}.log",
    params:
        **job("analyses.controls.jobs.run", control_settings),
    threads: 1
    resources:
        **small_job(mem_mb=3000, runtime=per_sample(3)),
    conda:
        ENVIRONMENT
    shell:
        RUN


use rule classification as collect_controls with:
    input:
        folders=[controls_folder(run) for run in CURVE_RUNS if run.model in PLAN.trained],
    output:
        tables=[control_table(name) for name in CONTROL_TABLES + NEIGHBOUR_TABLES],
    log:
        f"{OUT}/logs/collect_controls.log",
    params:
        **job("analyses.controls.jobs.collect"),


use rule classification as standardised_probe with:
    input:
        parts=probe_summaries("standardised"),
    output:
        table=control_table("topic_probe"),
    log:
        f"{OUT}/logs/standardised_probe.log",


use rule figure1 as draw_neighbours with:
    input:
        tables=[control_table(name) for name in NEIGHBOUR_TABLES],
    output:
        figures=figure_files("neighbours_{corpus}"),
    log:
        f"{OUT}/logs/draw_neighbours/{{corpus}}.log",
    params:
        **job("analyses.controls.draw.neighbours", lambda w: PROBE_DRAWING | {"corpus": w.corpus}),


if STUDY.controls:
    TARGETS += rules.collect_controls.output
    TARGETS += expand(rules.draw_neighbours.output, corpus=STUDY.curves.corpora)
    TARGETS += rules.standardised_probe.output if STUDY.topics.corpora else []
