"""Before any model runs: start afresh if anything has changed, and check that the study can finish.

    start_afresh -> downloads and words -> check_study -> clear_results -> index_study -> the rest

grammetry/pipeline/fresh.py explains the first step and the fourth.
"""

from grammetry.config.sizes import estimate


localrules:
    start_afresh,
    clear_results,
    index_study,


rule estimate:
    """Print the study's jobs, disk and memory. Nothing is fetched or run."""
    params:
        table=lambda w: estimate(PLAN, {model: FILES.shape(model) for model in PLAN.models}),
    message:
        "{params.table}"


use rule job as start_afresh with:
    input:
        # A table that was edited counts as a change too, so that nothing is made from it.
        due_if(lambda: not Path(STARTED).exists() or altered_tables(Path(OUT)), "start"),
    output:
        touch(STARTED),
    log:
        f"{OUT}/logs/start_afresh.log",
    params:
        call("pipeline.fresh.start"),


use rule job as check_study with:
    input:
        rules.download.input,
        [FILES.documents(sample) for sample in PLAN.samples],
        [FILES.pooled_words(sample) for sample in POOLED_SAMPLES],
        f"{OUT}/{FRESH}/design" if STUDY.compare.corpora else [],
    output:
        touch(f"{OUT}/{FRESH}/checked"),
    log:
        f"{OUT}/logs/check_study.log",
    params:
        call("pipeline.check.study", gpu=True),


use rule job as clear_results with:
    input:
        rules.check_study.output,
        due_if(lambda: not Path(CLEARED).exists(), "clear"),
    output:
        touch(CLEARED),
    log:
        f"{OUT}/logs/clear_results.log",
    params:
        call(
            "pipeline.fresh.clear",
            lambda w: {
                "patterns": made_after_the_check(),
                "checked": list(rules.check_comparison.output) if STUDY.compare.corpora else [],
            },
        ),


use rule job as index_study with:
    input:
        CLEARED,
    output:
        path=INDEX,
    log:
        f"{OUT}/logs/index_study.log",
    params:
        call("store.index.write", {"digest": DIGEST, "outputs": OUTPUTS.paths}),
