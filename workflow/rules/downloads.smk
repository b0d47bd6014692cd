"""The only rules that use the network. They run on the submit host.

Every other job comes after these, and these come after `HISTORY.since`. That is how all of a
study is looked at again once it has been copied, moved or restored.
"""

from grammetry.store.paths import safe_name

TAGGERS = {safe_name(c.tagger): c.tagger for c in PLAN.corpora.values() if c.tagger != "gold"}


rule download_corpus:
    input:
        needs=HISTORY.since,
    output:
        folder=directory(FILES.corpus("{corpus}")),
    log:
        f"{OUT}/logs/download_corpus/{{corpus}}.log",
    params:
        **job(
            "pipeline.download.corpus",
            lambda w: {"source": PLAN.corpora[w.corpus].source},
            untracked={"local_folder": STUDY.local_folder},
            key=lambda w: w.corpus,
        ),
    localrule: True
    resources:
        **small_job(),
    conda:
        ENVIRONMENT
    shell:
        RUN


use rule download_corpus as download_tagger with:
    output:
        record=f"{OUT}/sources/taggers/{{tagger}}.json",
    log:
        f"{OUT}/logs/download_tagger/{{tagger}}.log",
    params:
        **job(
            "pipeline.download.tagger",
            lambda w: {"name": TAGGERS[w.tagger]},
            untracked={"local_folder": STUDY.local_folder},
            key=lambda w: INPUTS.tagger(TAGGERS[w.tagger]),
        ),
    localrule: True


use rule download_corpus as download_model with:
    output:
        record=f"{OUT}/sources/models/{{model}}.json",
    log:
        f"{OUT}/logs/download_model/{{model}}.log",
    params:
        **job(
            "pipeline.download.model",
            lambda w: {
                "source": STUDY.define.models[w.model].source,
                "tokenizer": STUDY.define.tokenizer_source(w.model),
            },
            untracked={"local_folder": STUDY.local_folder},
            key=lambda w: INPUTS.model(w.model),
        ),
    localrule: True
    priority: 30


rule download:
    """Fetch all that the study needs, after which it runs without a network."""
    input:
        [FILES.corpus(name) for name, corpus in PLAN.corpora.items() if not corpus.path],
        [FILES.tagger(name) for name in TAGGERS.values()],
        [FILES.model(name) for name in PLAN.models],
        [
            FILES.model(PLAN.corpora[name].labeller.model)
            for name in STUDY.topics.corpora
            if PLAN.corpora[name].model_labelled
        ],
