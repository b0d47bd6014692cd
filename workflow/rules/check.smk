"""Before any model runs: what the study will take, what it holds, and whether it can finish."""

import sys
import uuid

from grammetry.config.sizes import estimate
from grammetry.pipeline.demands import check_settings, shape_of

# Snakemake follows a lane of turns by recursion.
sys.setrecursionlimit(sys.getrecursionlimit() + 12 * sum(len(w["names"]) for w in INPUTS.work.values()))


rule estimate:
    """Print the study's jobs, disk and memory. Nothing is fetched or run."""
    params:
        table=lambda w: estimate(PLAN, {model: shape_of(FILES, model) for model in PLAN.models}),
    message:
        "{params.table}"


rule index_study:
    """The list by which `open_study` finds a study's files. Every run also renews it as it starts."""
    output:
        path=f"{OUT}/index.json",
    log:
        f"{OUT}/logs/index_study.log",
    params:
        **job("store.index.write", {"index": INPUTS.index(OUTPUTS.left_out)}, key=lambda w: "index"),
    localrule: True
    resources:
        **small_job(),
    conda:
        ENVIRONMENT
    shell:
        RUN


rule check_study:
    input:
        needs_downloads=rules.download.input,
        needs_documents=map(FILES.documents, PLAN.samples),
        needs_design=table_files("excerpts") if STUDY.compare.corpora else [],
        needs_index=rules.index_study.output,
    output:
        touch(f"{OUT}/.turns/checked"),
    log:
        f"{OUT}/logs/check_study.log",
    params:
        **job(
            "pipeline.check.study",
            check_settings(FILES) | {"measures": INPUTS.measures},
            key=lambda w: "check",
        ),
    resources:
        **small_job(),
    conda:
        ENVIRONMENT
    shell:
        RUN


rule make_room:
    """Before states are written under a budget, delete those that this run has no use for."""
    input:
        rules.check_study.output,
    output:
        touch(f"{OUT}/.turns/room"),
    log:
        f"{OUT}/logs/make_room.log",
    params:
        unwanted=lambda w: TURNS.in_the_way,
        new_in_every_run=uuid.uuid4().hex,
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        "rm -rf -- {params.unwanted:q} 2> {log:q}"


rule await_turn:
    """A block's turn comes after the check and, if states are deleted, once there is room for it."""
    input:
        (rules.make_room if STUDY.activations.mode == "delete" else rules.check_study).output,
        lambda w: TURNS.earlier(Run(w.variant, w.sample, w.model), w.block),
    output:
        touch(TURNS.pattern),
    params:
        new_in_every_run=uuid.uuid4().hex,  # only blocks with work to do ask for a turn
    localrule: True
    priority: 20
