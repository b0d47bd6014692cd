"""Corpus to words: select each sample's documents and tag them.

The user's own files are not among the inputs, since the study's digest has their content.
"""

EXCERPT_SAMPLES = [PLAN.sample("compare", corpus).name for corpus in STUDY.compare.corpora]
POOLED_SAMPLES = [PLAN.sample("curves", corpus).name for corpus in STUDY.pooled.corpora]


use rule job as tag_words with:
    input:
        STARTED,
        sources=lambda w: FILES.fetched_for(PLAN.samples[w.sample].corpus),
    output:
        documents=FILES.documents("{sample}"),
        words=FILES.words("{sample}"),
        accounting=f"{OUT}/words/{{sample}}/accounting.csv",
        left_out=f"{OUT}/words/{{sample}}/left_out.csv",
    log:
        f"{OUT}/logs/tag_words/{{sample}}.log",
    params:
        call("pipeline.words.tag"),
    resources:
        **needing(3000, lambda w, _: 30 + PLAN.samples[w.sample].selection.max_documents // 50),


use rule job as cut_excerpts with:
    # One job takes all of a comparison's corpora, since their excerpts must have one length.
    input:
        STARTED,
        sources=[path for corpus in STUDY.compare.corpora for path in FILES.fetched_for(corpus)],
    output:
        expand(rules.tag_words.output, sample=EXCERPT_SAMPLES),
        excerpted=[FILES.excerpted(sample) for sample in EXCERPT_SAMPLES],
    log:
        f"{OUT}/logs/cut_excerpts.log",
    params:
        call("analyses.compare.cutting.cut"),
    resources:
        **needing(3000, 30 + len(EXCERPT_SAMPLES) * STUDY.compare.max_excerpts // 50),


use rule job as choose_pooled with:
    # The words of the pooled clouds are chosen now, so that a forward pass need keep no others.
    input:
        words=FILES.words("{sample}"),
    output:
        chosen=FILES.pooled_words("{sample}"),
        matching=f"{OUT}/words/{{sample}}/pooled_forms.csv",
    log:
        f"{OUT}/logs/choose_pooled/{{sample}}.log",
    params:
        call("analyses.pooled.jobs.choose"),


ruleorder: cut_excerpts > tag_words
