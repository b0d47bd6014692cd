"""How the results were made, and the whole study in one offline page."""

from grammetry.report import page_checksum


report: "../report/workflow.rst"


rule record_provenance:
    input:
        records=[FILES.model(model) for model in PLAN.models],
        taggers=sorted({FILES.tagger(c.tagger) for c in PLAN.corpora.values() if c.tagger != "gold"}),
        geometry=[path for run in PLAN.runs for path in FILES.geometry(run)],
        needs=[f"{OUT}/{table.path}" for table in OUTPUTS.tables],  # it sums their jobs' costs
    output:
        provenance=f"{OUT}/tables/provenance.json",
    log:
        f"{OUT}/logs/record_provenance.log",
    params:
        **job(
            "report.provenance.record",
            {
                "logs": f"{OUT}/logs",
                "outputs": OUTPUTS.paths,
                # The settings that decide results, with only the models and corpora in use.
                "config": STUDY.model_dump(exclude={"figures", "report", "local_folder", "define"})
                | {"define": {"models": PLAN.models, "corpora": PLAN.corpora}},
            },
        ),
    localrule: True
    resources:
        **small_job(),
    conda:
        ENVIRONMENT
    shell:
        RUN


rule report:
    input:
        provenance=rules.record_provenance.output.provenance,
        tables=[f"{OUT}/{table.path}" for table in OUTPUTS.tables if table.in_report],
        figures=[f"{OUT}/figures/{name}.png" for name in OUTPUTS.figures],
    output:
        page=f"{OUT}/report.html",
        summary=f"{OUT}/summary.txt",
    log:
        f"{OUT}/logs/report.log",
    params:
        **job(
            "report.jobs.write",
            {"names": [t.name for t in OUTPUTS.tables if t.in_report], "text": STUDY.report.text},
            # A document of each corpus is shown word by word. The tables depend on these files.
            untracked={
                "samples": [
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
            },
        ),
        page_code=page_checksum(),
    resources:
        **small_job(mem_mb=3000),
    conda:
        ENVIRONMENT
    shell:
        RUN
