"""A series of models: each one's paired differences from the first."""

SERIES_MEMBERS = {
    model: {
        "record": FILES.model(model),
        "values": {
            corpus: rules.group_words.output.table.format(**vars(PLAN.run("curves", corpus, model)))
            for corpus in STUDY.curves.corpora
        },
    }
    for model in STUDY.series.models
}


use rule job as compare_series with:
    input:
        [[member["record"], *member["values"].values()] for member in SERIES_MEMBERS.values()],
    output:
        table=table_file("series"),
    log:
        f"{OUT}/logs/compare_series.log",
    params:
        call(
            "analyses.series.jobs.compare",
            {"series": STUDY.series, "members": SERIES_MEMBERS, "seed": STUDY.seed},
        ),
