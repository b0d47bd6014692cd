"""Grammatical role from geometry: Tables 1 and 3-6."""

from grammetry.analyses.role import TABLE_NUMBERS, table_models


rule draw_words:
    """Draw the words to classify, from those that every model measured."""
    input:
        words=lambda w: FILES.words(PLAN.sample("classifiers", w.corpus, w.variant).name),
        geometry=lambda w: [
            path
            for model in PLAN.trained
            for path in FILES.geometry(PLAN.run("classifiers", w.corpus, model, w.variant))
        ],
    output:
        drawn=f"{OUT}/classifiers/{{variant}}/{{corpus}}/drawn.parquet",
    log:
        f"{OUT}/logs/draw_words/{{variant}}/{{corpus}}.log",
    params:
        **job(
            "analyses.role.jobs.draw",
            {
                "n_models": len(PLAN.trained),
                "classes": STUDY.classes,
                "size": STUDY.classifiers.words,
                "repetitions": STUDY.classifiers.repetitions,
                "seed": STUDY.seed,
            },
        ),
    threads: 1
    resources:
        **small_job(mem_mb=4000),
    conda:
        ENVIRONMENT
    shell:
        RUN


rule gather_features:
    """Look up one model's local ID and ranks for the drawn words."""
    input:
        words=lambda w: FILES.words(PLAN.sample("classifiers", w.corpus, w.variant).name),
        geometry=lambda w: FILES.geometry(PLAN.run("classifiers", w.corpus, w.model, w.variant)),
        drawn=rules.draw_words.output.drawn,
    output:
        features=f"{OUT}/classifiers/{{variant}}/{{corpus}}/{{model}}/features.parquet",
    log:
        f"{OUT}/logs/gather_features/{{variant}}/{{corpus}}/{{model}}.log",
    params:
        **job("analyses.role.jobs.gather"),
    threads: 1
    resources:
        **small_job(mem_mb=3000),
    conda:
        ENVIRONMENT
    shell:
        RUN


rule classify_words:
    """Fit and score the classifiers. The model `all` has every model's features side by side."""
    input:
        drawn=rules.draw_words.output.drawn,
        features=lambda w: expand(
            rules.gather_features.output,
            variant=w.variant,
            corpus=w.corpus,
            model=PLAN.trained if w.model == "all" else w.model,
        ),
    output:
        scores=f"{OUT}/classifiers/{{variant}}/{{corpus}}/{{model}}/scores.{{design}}.csv",
        confusion=f"{OUT}/classifiers/{{variant}}/{{corpus}}/{{model}}/confusion.{{design}}.csv",
    log:
        f"{OUT}/logs/classify_words/{{variant}}/{{corpus}}/{{model}}.{{design}}.log",
    params:
        **job(
            "analyses.role.jobs.fit",
            lambda w: {"corpus": w.corpus, "model": w.model, "design": w.design}
            | {"classes": STUDY.classes, "seed": STUDY.seed},
        ),
    threads: 1
    resources:
        **small_job(mem_mb=4000, runtime=60),
    conda:
        ENVIRONMENT
    shell:
        RUN


CLASSIFIED = {
    "variant": MAIN,
    "corpus": STUDY.classifiers.corpora,
    "model": PLAN.trained + (["all"] if len(PLAN.trained) > 1 else []),
    "design": ["paper", "controls"] if STUDY.controls else ["paper"],
}


rule classification:
    input:
        parts=expand(rules.classify_words.output.scores, **CLASSIFIED),
    output:
        table=table_file("classification"),
    log:
        f"{OUT}/logs/classification.log",
    params:
        **job("tables.stack"),
        order=str(CLASSIFIED),  # of the rows: Snakemake does not notice inputs that change places
    localrule: True
    threads: 1
    resources:
        **small_job(),
    conda:
        ENVIRONMENT
    shell:
        RUN


use rule classification as count_confusions with:
    input:
        parts=expand(rules.classify_words.output.confusion, **CLASSIFIED),
    output:
        table=table_file("confusion"),
    log:
        f"{OUT}/logs/count_confusions.log",
    localrule: True


for number in TABLE_NUMBERS:

    rule:
        name:
            f"table{number}"
        input:
            scores=rules.classification.output.table,
            paper=ROOT / "resources/paper/classification.csv",
        output:
            files=table_files(f"table{number}"),
        log:
            f"{OUT}/logs/table{number}.log",
        params:
            **job("analyses.role.jobs.typeset", {"number": number} | table_models(STUDY)),
        localrule: True
        threads: 1
        resources:
            **small_job(),
        conda:
            ENVIRONMENT
        shell:
            RUN
