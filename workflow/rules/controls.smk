"""The tags' curves under the controls, and who a word's nearest neighbour is."""

from grammetry.analyses import controls


localrules:
    collect_controls,


use rule job as run_controls with:
    input:
        unpack(lambda w: cloud_values(run_of(w))),
        words=FILES.words("{sample}"),
        geometry=lambda w: FILES.geometry(run_of(w)),
        table=rules.group_words.output.table,
        record=lambda w: FILES.model(w.model),
    output:
        folder=directory(f"{OUT}/controls/{RUN}"),
    log:
        f"{OUT}/logs/run_controls/{RUN}.log",
    params:
        call(
            "analyses.controls.jobs.run",
            lambda w: {
                "keys": {"corpus": PLAN.samples[w.sample].corpus, "model": w.model},
                "classes": STUDY.classes,
                "seed": STUDY.seed,
            },
        ),
    resources:
        **needing(
            mem_mb=3000,
            runtime=lambda w, _: 15 + 3 * PLAN.samples[w.sample].selection.max_documents // 100,
        ),


use rule job as collect_controls with:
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
        call("analyses.controls.jobs.collect"),
