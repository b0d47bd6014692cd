"""Corpus to words: select each sample's documents and tag them."""


include: "../wiring/words.smk"


rule tag_words:
    input:
        unpack(sample_inputs),
        also_own=lambda w: OWN_FILES.get(PLAN.samples[w.sample].corpus, []),
    output:
        documents=documents_file("{sample}"),
        words=words_file("{sample}"),
        accounting=f"{OUT}/words/{{sample}}/accounting.csv",
        left_out=f"{OUT}/words/{{sample}}/left_out.csv",
    log:
        f"{OUT}/logs/tag_words/{{sample}}.log",
    params:
        **job("pipeline.words.tag", sample_settings),
    threads: 1
    resources:
        **small_job(
            mem_mb=3000,
            runtime=lambda w, _: 30 + PLAN.samples[w.sample].selection.max_documents // 50,
        ),
    conda:
        ENVIRONMENT
    shell:
        RUN
