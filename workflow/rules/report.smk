"""How the results were made, and the whole study in one offline page."""


report: "../report/workflow.rst"


localrules:
    record_provenance,


use rule job as record_provenance with:
    input:
        records=[FILES.model(model) for model in PLAN.models],
        taggers=[FILES.tagger(name) for name in FILES.taggers.values()],
        geometry=[path for run in PLAN.runs for path in FILES.geometry(run)],
        tables=[f"{OUT}/{table.path}" for table in OUTPUTS.tables],
    output:
        provenance=f"{OUT}/tables/provenance.json",
    log:
        f"{OUT}/logs/record_provenance.log",
    params:
        call("report.provenance.record", {"outputs": OUTPUTS.paths}),


# The report shows one document of each corpus word by word. The tables depend on these files.
SHOWN = [
    {
        "corpus": corpus,
        "documents": FILES.documents(PLAN.sample("curves", corpus).name),
        "words": FILES.words(PLAN.sample("curves", corpus).name),
        "geometry": {
            model: FILES.geometry(PLAN.run("curves", corpus, model))
            for model in [*PLAN.trained, *PLAN.models]  # null models last
        },
    }
    for corpus in STUDY.curves.corpora
]
REPORTED = [table for table in OUTPUTS.tables if table.in_report]


use rule job as report with:
    input:
        provenance=rules.record_provenance.output.provenance,
        tables=[f"{OUT}/{table.path}" for table in REPORTED],
        figures=[f"{OUT}/figures/{name}.png" for name in OUTPUTS.figures],
    output:
        page=f"{OUT}/report.html",
        summary=f"{OUT}/summary.txt",
    log:
        f"{OUT}/logs/report.log",
    params:
        call(
            "report.jobs.write",
            {"names": [t.name for t in REPORTED], "text": STUDY.report.text, "samples": SHOWN},
        ),
    resources:
        **needing(mem_mb=3000),
