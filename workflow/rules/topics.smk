"""The topic probe: Figures 2 and 3 and Table 2."""


include: "../wiring/topics.smk"


rule probe_topics:
    input:
        means=means_folders,
        labels=lambda w: labels_file(w.corpus),
    output:
        summary=f"{PROBE}/summary.{{kind}}.csv",
        predictions=f"{PROBE}/predictions.{{kind}}.parquet",
    log:
        f"{OUT}/logs/probe_topics/{{corpus}}/{{model}}.{{kind}}.log",
    params:
        **job("analyses.topics.jobs.probe", lambda w: dict(w.items()) | {"seed": STUDY.seed}),
    threads: 1
    resources:
        **small_job(runtime=60),
    conda:
        ENVIRONMENT
    shell:
        RUN


use rule classification as topic_probe with:
    input:
        parts=probe_summaries("default"),
    output:
        table=table_file("topic_probe"),
    log:
        f"{OUT}/logs/topic_probe.log",


use rule classification as standardised_probe with:
    input:
        parts=probe_summaries("standardised"),
    output:
        table=table_file("controls/topic_probe"),
    log:
        f"{OUT}/logs/standardised_probe.log",


use rule classification as count_labels with:
    input:
        labels=[labels_file(corpus) for corpus in STUDY.topics.corpora],
    output:
        table=table_file("label_counts"),
    log:
        f"{OUT}/logs/count_labels.log",
    params:
        **job("analyses.topics.jobs.count", {"sources": {name: label_source(name) for name in STUDY.topics.corpora}}),


use rule classification as correlate_topics with:
    input:
        summary=rules.topic_probe.output.table,
        cid=rules.average_curves.output.cid,
    output:
        table=table_file("topic_correlations"),
    log:
        f"{OUT}/logs/correlate_topics.log",
    params:
        **job("analyses.topics.jobs.correlate", {"curves_corpus": CURVES_CORPUS}),


use rule classification as table2 with:
    input:
        counts=rules.count_labels.output.table,
        paper=ROOT / "resources/paper/specialties.csv",
    output:
        files=table_files("table2"),
    log:
        f"{OUT}/logs/table2.log",
    params:
        **job(
            "analyses.topics.draw.topic_table",
            {"paper_corpora": [name for name in STUDY.topics.corpora if is_paper_corpus(CORPORA[name])]},
        ),
