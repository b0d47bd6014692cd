"""Word geometry to curves: cID and cII by document, their means, and Figures 1 and 4."""


include: "../wiring/curves.smk"


rule group_words:
    input:
        unpack(lambda w: measured_inputs(run_of(w))),
        also=GROUPING_FILES,
    output:
        cid=f"{OUT}/groups/{RUN_FOLDER}/cid.parquet",
        cii=f"{OUT}/groups/{RUN_FOLDER}/cii.parquet",
        accounting=f"{OUT}/groups/{RUN_FOLDER}/accounting.csv",
    log:
        f"{OUT}/logs/group_words/{RUN_FOLDER}.log",
    params:
        **job("analyses.curves.jobs.group", group_settings),
    threads: 1
    resources:
        **small_job(runtime=per_sample(len(GROUPINGS))),
    conda:
        ENVIRONMENT
    shell:
        RUN


rule average_curves:
    input:
        cids=[group_file(run, "cid.parquet") for run in CURVE_RUNS],
        ciis=[group_file(run, "cii.parquet") for run in CURVE_RUNS],
    output:
        cid=table_file("cid", "curves"),
        cii=table_file("cii", "curves"),
    log:
        f"{OUT}/logs/average_curves.log",
    params:
        **job("analyses.curves.jobs.average"),
    threads: 1
    resources:
        **small_job(),
    conda:
        ENVIRONMENT
    shell:
        RUN


rule correlate_curves:
    input:
        **rules.average_curves.output,
        also=MODEL_RECORDS.values(),
    output:
        table=table_file("correlations", "curves"),
    log:
        f"{OUT}/logs/correlate_curves.log",
    params:
        **job("analyses.curves.jobs.correlate", {"records": MODEL_RECORDS}),
    threads: 1
    resources:
        **small_job(),
    conda:
        ENVIRONMENT
    shell:
        RUN


rule account_for_losses:
    input:
        parts=[path for path, _ in ACCOUNTING],
    output:
        table=table_file("accounting", "accounting"),
    log:
        f"{OUT}/logs/account_for_losses.log",
    params:
        **job("analyses.stacking.stack", {"keys": [keys for _, keys in ACCOUNTING]}),
    threads: 1
    resources:
        **small_job(),
    conda:
        ENVIRONMENT
    shell:
        RUN


use rule account_for_losses as count_words with:
    input:
        documents=[documents_file(sample) for sample in CURVE_SAMPLES],
        words=[words_file(sample) for sample in CURVE_SAMPLES],
    output:
        table=table_file("counts", "accounting"),
    log:
        f"{OUT}/logs/count_words.log",
    params:
        **job("analyses.curves.counts.count", {"corpora": PAPER_CORPORA, "classes": STUDY.classes}),


rule figure1:
    input:
        **rules.average_curves.output,
        correlations=rules.correlate_curves.output.table,
    output:
        figures=figure_files("figure1"),
    log:
        f"{OUT}/logs/figure1.log",
    params:
        **job("analyses.curves.draw.figure1", drawing()),
    threads: 1
    resources:
        **small_job(),
    conda:
        ENVIRONMENT
    shell:
        RUN


use rule figure1 as draw_grouping with:
    output:
        figures=figure_files("groups_{grouping}"),
    log:
        f"{OUT}/logs/draw_grouping/{{grouping}}.log",
    params:
        **job("analyses.curves.draw.figure1", lambda w: drawing(OTHER_GROUPINGS[w.grouping])),


use rule figure1 as figure4 with:
    input:
        cid=rules.average_curves.output.cid,
    output:
        figures=figure_files("figure4"),
    log:
        f"{OUT}/logs/figure4.log",
    params:
        **job("analyses.curves.draw.figure4", drawing()),


TARGETS += [
    *rules.average_curves.output,
    *rules.correlate_curves.output,
    *rules.figure1.output,
    *rules.figure4.output,
    *expand(rules.draw_grouping.output, grouping=OTHER_GROUPINGS),
    *rules.account_for_losses.output,
    *rules.count_words.output,
]
