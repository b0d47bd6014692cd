"""Word geometry to curves: the long table of each document's values by group, and its means."""

from grammetry.analyses.curves import grouping_checksums, groupings


rule group_words:
    input:
        words=FILES.words("{sample}"),
        geometry=lambda w: FILES.geometry(Run(w.variant, w.sample, w.model)),
    output:
        table=f"{OUT}/groups/{{variant}}/{{sample}}/{{model}}/values.parquet",
        cid=f"{OUT}/groups/{{variant}}/{{sample}}/{{model}}/cid.parquet",
        cii=f"{OUT}/groups/{{variant}}/{{sample}}/{{model}}/cii.parquet",
        accounting=f"{OUT}/groups/{{variant}}/{{sample}}/{{model}}/accounting.csv",
    log:
        f"{OUT}/logs/group_words/{{variant}}/{{sample}}/{{model}}.log",
    params:
        **job(
            "analyses.curves.jobs.group",
            lambda w: {
                "corpus": PLAN.samples[w.sample].corpus,
                "model": w.model,
                "groupings": groupings(STUDY, PLAN.samples[w.sample].purpose),
                "classes": STUDY.classes,
            },
        ),
        grouping_files=grouping_checksums(STUDY),
    priority: 10  # as has all that leads to Figure 1, so that it is drawn before other models run
    resources:
        **small_job(
            runtime=lambda w, _: 15
            + len(groupings(STUDY)) * PLAN.samples[w.sample].selection.max_documents // 100
        ),
    conda:
        ENVIRONMENT
    shell:
        RUN


rule average_curves:
    input:
        tables=[rules.group_words.output.table.format(**vars(r)) for r in PLAN.runs_of("curves")],
    output:
        curves=table_file("curves"),
        cid=table_file("cid"),
        cii=table_file("cii"),
    log:
        f"{OUT}/logs/average_curves.log",
    params:
        **job("analyses.curves.jobs.average"),
        order=str([STUDY.curves.corpora, STUDY.models]),  # of the rows, which inputs do not track
    localrule: True
    priority: 10
    resources:
        **small_job(),
    conda:
        ENVIRONMENT
    shell:
        RUN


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
        **job("analyses.curves.jobs.correlate", {"models": STUDY.models}),
    localrule: True


use rule average_curves as list_measures with:
    input:
        curves=rules.average_curves.output.curves,
    output:
        table=table_file("measures"),
    log:
        f"{OUT}/logs/list_measures.log",
    params:
        **job("analyses.curves.jobs.further"),
    localrule: True
