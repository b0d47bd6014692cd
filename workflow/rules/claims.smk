"""The scorecard, its sensitivity to the method's open choices, and the study's provenance."""


include: "../wiring/claims.smk"


rule claims:
    input:
        also=files_in(cases(MAIN)),
    output:
        claims=table_file("claims", "claims"),
        survival=control_table("survival"),
        page=f"{OUT}/tables/claims.md",
    log:
        f"{OUT}/logs/claims.log",
    params:
        **job("analyses.claims.jobs.score", scoring(MAIN)),
    threads: 1
    resources:
        **small_job(mem_mb=4000),
    conda:
        ENVIRONMENT
    shell:
        RUN


use rule claims as score_variant with:
    input:
        also=lambda w: files_in(cases(w.variant)),
    output:
        claims=f"{OUT}/variants/{{variant}}/claims.csv",
        survival=temp(f"{OUT}/variants/{{variant}}/survival.csv"),
        page=f"{OUT}/variants/{{variant}}/claims.md",
    log:
        f"{OUT}/logs/score_variant/{{variant}}.log",
    params:
        **job("analyses.claims.jobs.score", lambda w: scoring(w.variant)),


use rule classification as sensitivity with:
    input:
        claims=[
            rules.claims.output.claims,
            *expand(rules.score_variant.output.claims, variant=STUDY.variants),
        ],
    output:
        table=control_table("sensitivity"),
    log:
        f"{OUT}/logs/sensitivity.log",
    params:
        **job("analyses.claims.jobs.compare", {"variants": list(PLAN.methods)}),


use rule classification as record_provenance with:
    input:
        taggers=expand(rules.download_tagger.output, tagger=TAGGERS),
        geometry=rules.geometry.input,
        also=[*MODEL_RECORDS.values(), *rules.claims.output],
        also_variants=rules.sensitivity.output if STUDY.variants else [],
    output:
        provenance=f"{OUT}/tables/provenance.json",
    log:
        f"{OUT}/logs/record_provenance.log",
    params:
        **job(
            "report.provenance.record",
            {"models": MODEL_RECORDS, "logs": f"{OUT}/logs", "config": recorded_config()},
        ),


TARGETS += [*rules.claims.output, *rules.record_provenance.output]
TARGETS += rules.sensitivity.output if STUDY.variants else []
