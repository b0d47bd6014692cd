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
        table=table_file("topic_probe", "topics"),
    log:
        f"{OUT}/logs/topic_probe.log",


use rule classification as count_labels with:
    input:
        labels=[labels_file(corpus) for corpus in STUDY.topics.corpora],
    output:
        table=f"{OUT}/topics/label_counts.csv",
    log:
        f"{OUT}/logs/count_labels.log",
    params:
        **job("analyses.topics.jobs.count", {"sources": {name: label_source(name) for name in STUDY.topics.corpora}}),


use rule classification as correlate_topics with:
    input:
        summary=rules.topic_probe.output.table,
        cid=rules.average_curves.output.cid,
    output:
        table=table_file("topic_correlations", "topics"),
    log:
        f"{OUT}/logs/correlate_topics.log",
    params:
        **job("analyses.topics.jobs.correlate", {"curves_corpus": CURVES_CORPUS}),


use rule figure1 as figure2 with:
    input:
        summary=rules.topic_probe.output.table,
    output:
        figures=figure_files("figure2"),
    log:
        f"{OUT}/logs/figure2.log",
    params:
        **job("analyses.topics.draw.figure2", PROBE_DRAWING),


use rule figure1 as figure3 with:
    input:
        summary=rules.topic_probe.output.table,
        cii=rules.average_curves.output.cii,
        correlations=rules.correlate_topics.output.table,
    output:
        figures=figure_files("figure3"),
    log:
        f"{OUT}/logs/figure3.log",
    params:
        **job("analyses.topics.draw.figure3", PROBE_DRAWING | {"curves_corpus": CURVES_CORPUS}),


use rule figure1 as table2 with:
    input:
        counts=rules.count_labels.output.table,
        paper=ROOT / "resources/paper/specialties.csv",
    output:
        files=table_files("table2", "topics"),
    log:
        f"{OUT}/logs/table2.log",
    params:
        **job(
            "analyses.topics.draw.topic_table",
            {"paper_corpora": [name for name in STUDY.topics.corpora if is_paper_corpus(CORPORA[name])]},
        ),


if STUDY.topics.corpora:
    TARGETS += [*rules.topic_probe.output, *rules.correlate_topics.output]
    TARGETS += [*rules.figure2.output, *rules.figure3.output, *rules.table2.output]
