"""The files and settings of the rules in rules/curves.smk."""

import re

from grammetry.config.paper import is_paper_corpus

GROUPINGS = list(dict.fromkeys(["upos", *STUDY.curves.groupings]))
GROUPING_FILES = [Path(name[5:]).expanduser() for name in GROUPINGS if name.startswith("file:")]
CURVE_RUNS = [
    PLAN.run("curves", corpus, model) for corpus in STUDY.curves.corpora for model in PLAN.models
]
CURVE_SAMPLES = [PLAN.sample("curves", corpus).name for corpus in STUDY.curves.corpora]
PAPER_CORPORA = {corpus: is_paper_corpus(CORPORA[corpus]) for corpus in STUDY.curves.corpora}
MODEL_RECORDS = {model: model_record(model) for model in PLAN.models}


def group_file(run, name):
    return f"{OUT}/groups/{folder_of(run)}/{name}"


def per_sample(minutes):
    """A runtime that grows with the sample, by so many minutes for a hundred documents."""
    return lambda w, _: 15 + minutes * PLAN.samples[w.sample].selection.max_documents // 100


def group_settings(wildcards):
    sample = PLAN.samples[wildcards.sample]
    return {
        "corpus": sample.corpus,
        "model": wildcards.model,
        "groupings": GROUPINGS if sample.purpose == "curves" else ["upos"],
        "classes": STUDY.classes,
    }


def drawing(grouping="upos"):
    layout = {"titles": TITLES, "corpora": STUDY.curves.corpora, "classes": STUDY.classes}
    layout |= {"grouping": grouping, "depth": STUDY.figures.depth}
    return {"layout": layout, "dpi": STUDY.figures.dpi}


def accounting_parts():
    """Each sample's count of documents, and each model's of its words and values."""
    for purpose in ("curves", "classifiers", "topics"):
        for corpus in getattr(STUDY, purpose).corpora:
            keys = {"corpus": corpus, "selection": purpose}
            sample = PLAN.sample(purpose, corpus).name
            yield rules.tag_words.output.accounting.format(sample=sample), keys | {"model": "all"}
            for model in PLAN.models if purpose != "topics" else ():
                run = PLAN.run(purpose, corpus, model)
                yield group_file(run, "accounting.csv"), keys | {"model": model}


ACCOUNTING = list(accounting_parts())
OTHER_GROUPINGS = {re.sub(r"\W+", "_", name): name for name in GROUPINGS[1:]}
