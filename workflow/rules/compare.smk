"""Do groups of documents differ? Excerpts of one length, a checked design, and the answer."""

COMPARED = {
    model: {
        corpus: rules.group_words.output.table.format(**vars(PLAN.run("compare", corpus, model)))
        for corpus in STUDY.compare.corpora
    }
    for model in PLAN.models
}
NULLS = [model for model in COMPARED if STUDY.define.models[model].control]


localrules:
    check_comparison,


use rule job as check_comparison with:
    # `check_study` waits for this, so that no model runs for a question that has no answer.
    input:
        excerpted=rules.cut_excerpts.output.excerpted,
        left_out=expand(rules.tag_words.output.left_out, sample=EXCERPT_SAMPLES),
    output:
        touch(f"{OUT}/{FRESH}/design"),
        table=table_file("excerpts"),
        notes=table_file("comparison_notes"),
    log:
        f"{OUT}/logs/check_comparison.log",
    params:
        call("analyses.compare.jobs.check", {"settings": STUDY.compare}),


use rule job as compare_groups with:
    input:
        [path for paths in COMPARED.values() for path in paths.values()],
        excerpted=rules.cut_excerpts.output.excerpted,
    output:
        table=table_file("comparison"),
        curves=table_file("comparison_curves"),
    log:
        f"{OUT}/logs/compare_groups.log",
    params:
        call(
            "analyses.compare.jobs.answer",
            {"values": COMPARED, "settings": STUDY.compare, "nulls": NULLS, "seed": STUDY.seed},
        ),
