"""The topic probe: Table 2, and the tables behind Figures 2 and 3."""

from grammetry.analyses.topics import label_source, paper_corpora


localrules:
    topic_probe,
    standardised_probe,
    correlate_topics,
    count_labels,
    table2,


use rule job as probe_topics with:
    # Predict each document's label from its mean vectors. A decoder's table is empty.
    input:
        means=lambda w: FILES.means(PLAN.run("topics", w.corpus, w.model)),
        labels=lambda w: FILES.labels(w.corpus),
    output:
        summary=f"{OUT}/topics/{{corpus}}/{{model}}/summary.{{kind}}.csv",
        predictions=f"{OUT}/topics/{{corpus}}/{{model}}/predictions.{{kind}}.parquet",
    log:
        f"{OUT}/logs/probe_topics/{{corpus}}/{{model}}.{{kind}}.log",
    params:
        call("analyses.topics.jobs.run", {"seed": STUDY.seed}),
    resources:
        **needing(runtime=60),


PROBED = {"corpus": STUDY.topics.corpora, "model": PLAN.trained}


use rule job as topic_probe with:
    input:
        parts=expand(rules.probe_topics.output.summary, **PROBED, kind="default"),
    output:
        table=table_file("topic_probe"),
    log:
        f"{OUT}/logs/topic_probe.log",
    params:
        call("tables.stack"),


use rule topic_probe as standardised_probe with:
    input:
        parts=expand(rules.probe_topics.output.summary, **PROBED, kind="standardised"),
    output:
        table=table_file("controls/topic_probe"),
    log:
        f"{OUT}/logs/standardised_probe.log",


use rule job as correlate_topics with:
    input:
        summary=rules.topic_probe.output.table,
        cid=rules.average_curves.output.cid,
    output:
        table=table_file("topic_correlations"),
    log:
        f"{OUT}/logs/correlate_topics.log",
    params:
        call("analyses.topics.jobs.correlate", {"curves_corpus": next(iter(STUDY.curves.corpora), None)}),


use rule job as count_labels with:
    input:
        INDEX,
        labels=[FILES.labels(corpus) for corpus in STUDY.topics.corpora],
    output:
        table=table_file("label_counts"),
    log:
        f"{OUT}/logs/count_labels.log",
    params:
        call(
            "analyses.topics.jobs.count",
            {"sources": {corpus: label_source(STUDY, corpus) for corpus in STUDY.topics.corpora}},
        ),


use rule job as table2 with:
    input:
        counts=rules.count_labels.output.table,
        paper=ROOT / "resources/paper/specialties.csv",
    output:
        files=table_files("table2"),
    log:
        f"{OUT}/logs/table2.log",
    params:
        call("analyses.topics.jobs.typeset", {"paper_corpora": paper_corpora(STUDY)}),
