"""Grammatical role from geometry: Tables 1 and 3-6."""


include: "../wiring/classifiers.smk"


rule draw_words:
    input:
        words=lambda w: words_file(PLAN.sample("classifiers", w.corpus, w.variant).name),
        geometry=lambda w: [path for m in PLAN.trained for path in role_inputs(w, m)["geometry"]],
    output:
        drawn=f"{ROLE}/drawn.parquet",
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
    input:
        unpack(lambda w: role_inputs(w, w.model)),
        drawn=rules.draw_words.output.drawn,
    output:
        features=f"{ROLE}/{{model}}/features.parquet",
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
    input:
        drawn=rules.draw_words.output.drawn,
        features=lambda w: expand(
            rules.gather_features.output,
            variant=w.variant,
            corpus=w.corpus,
            model=PLAN.trained if w.model == "all" else w.model,
        ),
    output:
        scores=f"{ROLE}/{{model}}/scores.{{design}}.csv",
        confusion=f"{ROLE}/{{model}}/confusion.{{design}}.csv",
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


rule classification:
    input:
        parts=role_files("scores"),
    output:
        table=table_file("classification"),
    log:
        f"{OUT}/logs/classification.log",
    params:
        **job("analyses.stacking.stack"),
    threads: 1
    resources:
        **small_job(),
    conda:
        ENVIRONMENT
    shell:
        RUN


use rule classification as count_confusions with:
    input:
        parts=role_files("confusion"),
    output:
        table=table_file("confusion"),
    log:
        f"{OUT}/logs/count_confusions.log",


for number in (1, 3, 4, 5, 6):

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
            **job(
                "analyses.topics.draw.role_table",
                {"number": number, "titles": TRAINED_TITLES, "paper_keys": PAPER_KEYS},
            ),
        threads: 1
        resources:
            **small_job(),
        conda:
            ENVIRONMENT
        shell:
            RUN
