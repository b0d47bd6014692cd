"""Word geometry to curves: the long table of each document's values by group, and its means."""

from grammetry.analyses.curves import groupings


localrules:
    average_curves,
    correlate_curves,
    list_measures,


use rule job as group_words with:
    input:
        words=FILES.words("{sample}"),
        geometry=lambda w: FILES.geometry(run_of(w)),
    output:
        table=f"{OUT}/groups/{RUN}/values.parquet",
        cid=f"{OUT}/groups/{RUN}/cid.parquet",
        cii=f"{OUT}/groups/{RUN}/cii.parquet",
        accounting=f"{OUT}/groups/{RUN}/accounting.csv",
    log:
        f"{OUT}/logs/group_words/{RUN}.log",
    params:
        call(
            "analyses.curves.jobs.group",
            lambda w: {
                "corpus": PLAN.samples[w.sample].corpus,
                "groupings": ["upos", "class"]
                if w.variant in CONTROL_CLOUDS
                else groupings(STUDY, PLAN.samples[w.sample].purpose),
                "classes": STUDY.classes,
            },
        ),
    priority: 10  # as has all that leads to Figure 1, so that it is drawn before other models run
    resources:
        **needing(
            runtime=lambda w, _: 15
            + len(groupings(STUDY)) * PLAN.samples[w.sample].selection.max_documents // 100
        ),


use rule job as average_curves with:
    input:
        tables=[rules.group_words.output.table.format(**vars(r)) for r in PLAN.runs_of("curves")],
    output:
        curves=table_file("curves"),
        cid=table_file("cid"),
        cii=table_file("cii"),
    log:
        f"{OUT}/logs/average_curves.log",
    params:
        call("analyses.curves.jobs.average"),
    priority: 10


use rule average_curves as correlate_curves with:
    input:
        cid=rules.average_curves.output.cid,
        cii=rules.average_curves.output.cii,
        records=[FILES.model(model) for model in PLAN.models],
    output:
        table=table_file("correlations"),
    log:
        f"{OUT}/logs/correlate_curves.log",
    params:
        call("analyses.curves.jobs.correlate", {"models": STUDY.models}),


use rule job as list_measures with:
    input:
        curves=rules.average_curves.output.curves,
    output:
        table=table_file("measures"),
    log:
        f"{OUT}/logs/list_measures.log",
    params:
        call("analyses.curves.jobs.further"),
