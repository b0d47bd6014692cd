"""Every document's values beside its metadata, in one table for R or SPSS."""

DOCUMENT_PARTS = [
    {
        "keys": {"corpus": PLAN.samples[run.sample].corpus, "selection": purpose, "model": run.model},
        "documents": (FILES.excerpted if purpose == "compare" else FILES.documents)(run.sample),
        "values": rules.group_words.output.table.format(**vars(run)),
    }
    for purpose in ("curves", "compare")
    for run in PLAN.runs_of(purpose)
]


use rule job as list_documents with:
    input:
        [part[name] for part in DOCUMENT_PARTS for name in ("documents", "values")],
    output:
        table=table_file("documents"),
    log:
        f"{OUT}/logs/list_documents.log",
    params:
        call("analyses.documents.jobs.write", {"parts": DOCUMENT_PARTS}),
