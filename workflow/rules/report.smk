"""The study in one offline file, and the opening words of `snakemake --report`."""


include: "../wiring/report.smk"


report: "../report/workflow.rst"


rule report:
    input:
        provenance=rules.record_provenance.output.provenance,
        also=[*TARGETS, *files_in(REPORTED)],
        also_sources=[*PAGE_SOURCES, *(figure["caption"] for figure in REPORTED["figures"])],
    output:
        page=f"{OUT}/report.html",
    log:
        f"{OUT}/logs/report.log",
    params:
        **job("report.jobs.write", {"text": STUDY.report.text}, untracked=REPORTED),
    threads: 1
    resources:
        **small_job(mem_mb=3000),
    conda:
        ENVIRONMENT
    shell:
        RUN


TARGETS += rules.report.output
