"""Corpus to words: select each sample's documents and tag them."""


rule tag_words:
    """The user's own files are not among the inputs: the key has their content."""
    input:
        unpack(lambda w: FILES.fetched_for(w.sample)),
        needs=HISTORY.since,
    output:
        documents=FILES.documents("{sample}"),
        words=FILES.words("{sample}"),
        accounting=f"{OUT}/words/{{sample}}/accounting.csv",
        left_out=f"{OUT}/words/{{sample}}/left_out.csv",
    log:
        f"{OUT}/logs/tag_words/{{sample}}.log",
    params:
        **job(
            "pipeline.words.tag",
            lambda w: INPUTS.sample_settings(w.sample) | {"study": OUT},
            key=lambda w: INPUTS.sample(w.sample),
        ),
    resources:
        **small_job(
            mem_mb=3000,
            runtime=lambda w, _: 30 + PLAN.samples[w.sample].selection.max_documents // 50,
        ),
    conda:
        ENVIRONMENT
    shell:
        RUN


use rule tag_words as cut_excerpts with:
    output:
        **rules.tag_words.output,
        excerpted=FILES.excerpted("{sample}"),
    log:
        f"{OUT}/logs/cut_excerpts/{{sample}}.log",
    wildcard_constraints:
        sample=r"[\w-]+\.compare",


ruleorder: cut_excerpts > tag_words
