"""The files and settings of the rules in rules/classifiers.smk."""

from grammetry.config.paper import is_paper_corpus, paper_model

ROLE = f"{OUT}/classifiers/{{variant}}/{{corpus}}"
ROLE_MODELS = [*PLAN.trained, *(["all"] if len(PLAN.trained) > 1 else [])]
DESIGNS = ["paper", *(["controls"] if STUDY.controls else [])]
TRAINED_TITLES = {model: PLAN.models[model].title or model for model in PLAN.trained}
PAPER_KEYS = {name: key for name, model in PLAN.models.items() if (key := paper_model(model))}


def role_inputs(wildcards, model):
    return measured_inputs(PLAN.run("classifiers", wildcards.corpus, model, wildcards.variant))


def role_files(name):
    return expand(
        f"{ROLE}/{{model}}/{name}.{{design}}.csv",
        variant=MAIN,
        corpus=STUDY.classifiers.corpora,
        model=ROLE_MODELS,
        design=DESIGNS,
    )
