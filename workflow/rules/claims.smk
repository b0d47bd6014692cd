"""The scorecard, and its sensitivity to the method's open choices."""

from grammetry.analyses.claims.cases import Cases

# Which files each model's verdicts rest on.
CASES = Cases(
    PLAN,
    values=rules.group_words.output.table,
    controls=rules.run_controls.output.folder,
    pooled=rules.measure_pooled.output.resampled,
    scores=rules.classify_words.output.scores,
    predictions=rules.probe_topics.output.predictions,
)
SCORING = {"classes": STUDY.classes, "seed": STUDY.seed}


localrules:
    sensitivity,


use rule job as claims with:
    input:
        [case.files for case in CASES.of(MAIN)],
    output:
        claims=table_file("claims"),
        page=table_files("claims")[1],
        survival=table_file("controls/survival"),
    log:
        f"{OUT}/logs/claims.log",
    params:
        call("analyses.claims.jobs.score", SCORING | {"cases": CASES.of(MAIN)}),
    resources:
        **needing(mem_mb=4000),


use rule claims as score_variant with:
    input:
        lambda w: [path for case in CASES.of(w.variant) for path in case.files],
    output:
        claims=f"{OUT}/variants/{{variant}}/claims.csv",
        page=f"{OUT}/variants/{{variant}}/claims.md",
        survival=temp(f"{OUT}/variants/{{variant}}/survival.csv"),
    log:
        f"{OUT}/logs/score_variant/{{variant}}.log",
    params:
        call("analyses.claims.jobs.score", lambda w: SCORING | {"cases": CASES.of(w.variant)}),


use rule claims as score_other_form with:
    input:
        rules.claims.input,
        claims=rules.claims.output.claims,
    output:
        table=table_file("controls/other_form"),
    log:
        f"{OUT}/logs/score_other_form.log",
    params:
        call("analyses.claims.jobs.score_other_form", SCORING | {"cases": CASES.of(MAIN)}),


use rule job as sensitivity with:
    input:
        claims=[
            rules.claims.output.claims,
            *expand(rules.score_variant.output.claims, variant=STUDY.variants),
        ],
    output:
        table=table_file("controls/sensitivity"),
    log:
        f"{OUT}/logs/sensitivity.log",
    params:
        call("analyses.claims.jobs.compare", {"variants": list(PLAN.methods)}),
