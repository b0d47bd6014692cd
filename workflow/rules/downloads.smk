"""The only rules that use the network. They run on the submit host."""


localrules:
    download_corpus,
    download_tagger,
    download_model,


use rule job as download_corpus with:
    input:
        STARTED,
    output:
        folder=directory(FILES.corpus("{corpus}")),
    log:
        f"{OUT}/logs/download_corpus/{{corpus}}.log",
    params:
        call("pipeline.download.corpus"),


use rule job as download_tagger with:
    input:
        STARTED,
    output:
        record=f"{OUT}/sources/taggers/{{tagger}}.json",
    log:
        f"{OUT}/logs/download_tagger/{{tagger}}.log",
    params:
        call("pipeline.download.tagger"),


use rule job as download_model with:
    input:
        STARTED,
    output:
        record=f"{OUT}/sources/models/{{model}}.json",
    log:
        f"{OUT}/logs/download_model/{{model}}.log",
    params:
        call("pipeline.download.model"),
    priority: 30


rule download:
    """Fetch all that the study needs, after which it runs without a network."""
    input:
        [path for corpus in PLAN.corpora for path in FILES.fetched_for(corpus)],
        [FILES.model(name) for name in PLAN.models],
        [
            FILES.model(PLAN.corpora[name].labeller.model)
            for name in STUDY.topics.corpora
            if PLAN.corpora[name].model_labelled
        ],
