"""Do groups of documents differ? Excerpts of one length, a checked design, and the answer."""

COMPARED = {
    model: {
        corpus: rules.group_words.output.table.format(**vars(PLAN.run("compare", corpus, model)))
        for corpus in STUDY.compare.corpora
    }
    for model in PLAN.models
}
NULLS = {name: model.like or "" for name, model in PLAN.models.items() if model.control}
WORD_GROUPS = None if STUDY.curves.groupings else ["all", "function", "content", *STUDY.classes.tags]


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
        untested=table_file("comparison_left_out"),
    log:
        f"{OUT}/logs/check_comparison.log",
    params:
        call(
            "analyses.compare.jobs.check",
            {"settings": STUDY.compare, "measures": STUDY.measure_names, "groups": WORD_GROUPS},
        ),


use rule job as compare_groups with:
    input:
        [path for paths in COMPARED.values() for path in paths.values()],
        excerpted=rules.cut_excerpts.output.excerpted,
    output:
        table=table_file("comparison"),
        curves=table_file("comparison_curves"),
        reliability=table_file("reliability"),
        prediction=table_file("prediction"),
        flow=table_file("comparison_flow"),
        units=table_file("comparison_points"),
        unit_values=table_file("comparison_values"),
    log:
        f"{OUT}/logs/compare_groups.log",
    params:
        call(
            "analyses.compare.jobs.answer",
            {"values": COMPARED, "settings": STUDY.compare, "nulls": NULLS, "seed": STUDY.seed},
        ),


use rule job as list_excerpts with:
    input:
        [path for paths in COMPARED.values() for path in paths.values()],
        excerpted=rules.cut_excerpts.output.excerpted,
    output:
        table=table_file("excerpt_values"),
    log:
        f"{OUT}/logs/list_excerpts.log",
    params:
        call("analyses.compare.jobs.list_excerpts", {"values": COMPARED, "settings": STUDY.compare}),
