"""The files and settings of the rules in rules/topics.smk."""

PROBE = f"{OUT}/topics/{{corpus}}/{{model}}"
CURVES_CORPUS = STUDY.curves.corpora[0]  # its cID and cII are set beside the probe's accuracy


def labels_file(corpus):
    if corpus in LABELLERS:
        return f"{OUT}/topics/{corpus}/labels.csv"
    return documents_file(PLAN.sample("topics", corpus).name)


def label_source(corpus):
    if corpus in LABELLERS:
        return f"model-labelled by {STUDY.define.models[LABELLERS[corpus].model].id}"
    return "labels from a file" if CORPORA[corpus].labels_file else "the corpus's own labels"


def means_folders(wildcards):
    run = PLAN.run("topics", wildcards.corpus, wildcards.model)
    return [f"{OUT}/means/{folder_of(run)}/{block}" for block in PLAN.document_blocks(run.sample)]


def probe_summaries(kind):
    corpora = STUDY.topics.corpora
    return expand(f"{PROBE}/summary.{kind}.csv", corpus=corpora, model=PLAN.trained)
