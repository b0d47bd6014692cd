"""Do groups of documents differ? Excerpts of one length, a checked design, and the answer."""

EXCERPT_SAMPLES = [PLAN.sample("compare", corpus).name for corpus in STUDY.compare.corpora]
COMPARED = {
    model: {
        corpus: rules.group_words.output.table.format(**vars(PLAN.run("compare", corpus, model)))
        for corpus in STUDY.compare.corpora
    }
    for model in PLAN.models
}


rule check_comparison:
    """`check_study` waits for this, so that no model runs for a question that has no answer."""
    input:
        excerpted=expand(rules.cut_excerpts.output.excerpted, sample=EXCERPT_SAMPLES),
        left_out=expand(rules.cut_excerpts.output.left_out, sample=EXCERPT_SAMPLES),
    output:
        table=table_file("excerpts"),
        notes=table_file("comparison_notes"),
    log:
        f"{OUT}/logs/check_comparison.log",
    params:
        **job("analyses.compare.jobs.check", {"settings": STUDY.compare}),
    localrule: True
    resources:
        **small_job(),
    conda:
        ENVIRONMENT
    shell:
        RUN


rule compare_groups:
    input:
        excerpted=rules.check_comparison.input.excerpted,
        needs=[path for paths in COMPARED.values() for path in paths.values()],
    output:
        table=table_file("comparison"),
        curves=table_file("comparison_curves"),
    log:
        f"{OUT}/logs/compare_groups.log",
    params:
        **job("analyses.compare.jobs.answer", {"values": COMPARED, "settings": STUDY.compare}),
    resources:
        **small_job(),
    conda:
        ENVIRONMENT
    shell:
        RUN
