"""The controls that need no further forward pass."""

from grammetry.analyses import controls


rule run_controls:
    input:
        words=FILES.words("{sample}"),
        geometry=lambda w: FILES.geometry(Run(w.variant, w.sample, w.model)),
        table=rules.group_words.output.table,
        record=lambda w: FILES.model(w.model),
    output:
        folder=directory(f"{OUT}/controls/{{variant}}/{{sample}}/{{model}}"),
    log:
        f"{OUT}/logs/run_controls/{{variant}}/{{sample}}/{{model}}.log",
    params:
        **job(
            "analyses.controls.jobs.run",
            lambda w: {
                "keys": {"corpus": PLAN.samples[w.sample].corpus, "model": w.model},
                "classes": STUDY.classes,
                "seed": STUDY.seed,
            },
        ),
    resources:
        **small_job(
            mem_mb=3000,
            runtime=lambda w, _: 15 + 3 * PLAN.samples[w.sample].selection.max_documents // 100,
        ),
    conda:
        ENVIRONMENT
    shell:
        RUN


rule collect_controls:
    input:
        folders=[
            rules.run_controls.output.folder.format(**vars(run))
            for run in PLAN.runs_of("curves")
            if run.model in PLAN.trained
        ],
    output:
        tables=[table_file(f"controls/{name}") for name in controls.TABLES],
    log:
        f"{OUT}/logs/collect_controls.log",
    params:
        **job("analyses.controls.jobs.collect"),
        order=str([STUDY.curves.corpora, STUDY.models]),  # of the rows, which inputs do not track
    localrule: True
    resources:
        **small_job(),
    conda:
        ENVIRONMENT
    shell:
        RUN
