"""The only rules that use the network. They run on the submit host."""


include: "../wiring/downloads.smk"


rule download_corpus:
    output:
        folder=directory(f"{OUT}/sources/corpora/{{corpus}}"),
    log:
        f"{OUT}/logs/download_corpus/{{corpus}}.log",
    params:
        **job("pipeline.download.corpus", lambda w: {"source": CORPORA[w.corpus].source}, untracked=LOCAL),
    localrule: True
    threads: 1
    resources:
        **small_job(),
    conda:
        ENVIRONMENT
    shell:
        RUN


rule download_tagger:
    input:
        also=lambda w: own_files(TAGGERS[w.tagger]),
    output:
        record=f"{OUT}/sources/taggers/{{tagger}}.json",
    log:
        f"{OUT}/logs/download_tagger/{{tagger}}.log",
    params:
        **job("pipeline.download.tagger", lambda w: {"name": TAGGERS[w.tagger]}, untracked=LOCAL),
    localrule: True
    threads: 1
    resources:
        **small_job(),
    conda:
        ENVIRONMENT
    shell:
        RUN


rule download_model:
    input:
        also=lambda w: own_files(STUDY.define.models[w.model].id),
    output:
        record=f"{OUT}/sources/models/{{model}}.json",
    log:
        f"{OUT}/logs/download_model/{{model}}.log",
    params:
        **job(
            "pipeline.download_model.model",
            lambda w: {"source": STUDY.define.models[w.model].source},
            untracked=LOCAL,
        ),
    localrule: True
    priority: 30
    threads: 1
    resources:
        **small_job(),
    conda:
        ENVIRONMENT
    shell:
        RUN


rule download:
    """Fetch all that the study needs, after which it runs without a network."""
    input:
        expand(rules.download_corpus.output, corpus=[n for n, c in CORPORA.items() if not c.path]),
        expand(rules.download_tagger.output, tagger=TAGGERS),
        [model_record(name) for name in (*STUDY.models, *(e.model for e in LABELLERS.values()))],
