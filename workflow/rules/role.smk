"""Grammatical role from geometry: Tables 1 and 3-6."""

from grammetry.analyses.role import TABLE_NUMBERS, table_models

PAPER_SCORES = ROOT / "resources/paper/classification.csv"
DRAW = {
    "classes": STUDY.classes,
    "size": STUDY.classifiers.words,
    "repetitions": STUDY.classifiers.repetitions,
    "seed": STUDY.seed,
}
classified = lambda w: PLAN.run("classifiers", w.corpus, w.model, w.variant)


localrules:
    classification,
    count_confusions,
    compare_with_paper,


use rule job as draw_words with:
    # Draw the words to classify, from those that every model measured.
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
        call("analyses.role.jobs.draw", DRAW | {"n_models": len(PLAN.trained)}),
    resources:
        **needing(mem_mb=4000),


use rule draw_words as draw_words_of_null with:
    # A null model that reads fewer documents has a draw of its own.
    input:
        words=lambda w: FILES.words(classified(w).sample),
        geometry=lambda w: FILES.geometry(classified(w)),
    output:
        drawn=f"{OUT}/classifiers/{{variant}}/{{corpus}}/{{model}}/drawn.parquet",
    log:
        f"{OUT}/logs/draw_words_of_null/{{variant}}/{{corpus}}/{{model}}.log",
    params:
        call("analyses.role.jobs.draw", DRAW | {"n_models": 1}),


drawer = lambda w: (
    rules.draw_words_of_null if w.model != "all" and PLAN.limit(classified(w)) else rules.draw_words
)
drawn_for = lambda w: drawer(w).output.drawn.format(**w)


use rule job as gather_features with:
    # Look up one model's local ID and ranks for the drawn words.
    input:
        words=lambda w: FILES.words(classified(w).sample),
        geometry=lambda w: FILES.geometry(classified(w)),
        drawn=drawn_for,
    output:
        features=f"{OUT}/classifiers/{{variant}}/{{corpus}}/{{model}}/features.parquet",
    log:
        f"{OUT}/logs/gather_features/{{variant}}/{{corpus}}/{{model}}.log",
    params:
        call("analyses.role.jobs.gather"),
    resources:
        **needing(mem_mb=3000),


use rule job as classify_words with:
    # Fit and score the classifiers. The model `all` has every model's features side by side.
    input:
        drawn=drawn_for,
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
        call("analyses.role.jobs.fit", {"classes": STUDY.classes, "seed": STUDY.seed}),
    resources:
        **needing(mem_mb=4000, runtime=60),


CLASSIFIED = {
    "variant": MAIN,
    "corpus": STUDY.classifiers.corpora,
    "model": PLAN.trained + (["all"] if len(PLAN.trained) > 1 else []),
    "design": ["paper", "controls"] if STUDY.controls else ["paper"],
}


use rule job as classification with:
    input:
        parts=expand(rules.classify_words.output.scores, **CLASSIFIED),
    output:
        table=table_file("classification"),
    log:
        f"{OUT}/logs/classification.log",
    params:
        call("tables.stack"),


use rule classification as count_confusions with:
    input:
        parts=expand(rules.classify_words.output.confusion, **CLASSIFIED),
    output:
        table=table_file("confusion"),
    log:
        f"{OUT}/logs/count_confusions.log",


PAPER_NAMES = table_models(STUDY)["paper_names"]
SCORES_BY_VARIANT = {
    variant: expand(
        rules.classify_words.output.scores,
        **CLASSIFIED | {"variant": variant, "model": list(PAPER_NAMES), "design": "paper"},
    )
    for variant in PLAN.methods
}


use rule job as compare_with_paper with:
    input:
        SCORES_BY_VARIANT.values(),
        paper=PAPER_SCORES,
    output:
        table=table_file("against_paper"),
    log:
        f"{OUT}/logs/compare_with_paper.log",
    params:
        call("analyses.role.jobs.compare", {"scores": SCORES_BY_VARIANT, "paper_names": PAPER_NAMES}),


for number in TABLE_NUMBERS:

    rule:
        name:
            f"table{number}"
        input:
            scores=rules.classification.output.table,
            paper=PAPER_SCORES,
        output:
            files=table_files(f"table{number}"),
        log:
            f"{OUT}/logs/table{number}.log",
        params:
            call("analyses.role.jobs.typeset", {"number": number} | table_models(STUDY)),
        localrule: True
        conda:
            ENVIRONMENT
        shell:
            COMMAND
