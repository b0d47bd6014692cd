"""Words to their geometry: the forward pass, on a GPU if there is one, and every word measured.

A job does only the documents that the cache lacks, so a rerun costs little.
"""

import sys

from grammetry.config.sizes import block_size, waits

STATES = directory(f"{OUT}/activations/{RUN}/{{block}}")
GEOMETRY = f"{OUT}/geometry/{RUN}/{{block}}.{{layers}}.parquet"

# When states are deleted, a block waits until an earlier one is measured, which bounds the disk.
# Snakemake walks that chain of jobs by recursion, so Python must allow for its length.
WAITS = waits(PLAN)
sys.setrecursionlimit(sys.getrecursionlimit() + 12 * len(WAITS))

size_of = lambda w: block_size(PLAN, w.sample, w.block, FILES.shape(w.model))
model_mb = lambda w, _: size_of(w).extraction_mb
model_minutes = lambda w, _: size_of(w).extraction_minutes(STUDY.extraction.device)
geometry_mb = lambda w, threads: size_of(w).geometry_mb(threads)
geometry_minutes = lambda w, _: size_of(w).geometry_minutes


use rule job as extract_activations with:
    input:
        INDEX,
        FILES.documents("{sample}"),
        FILES.words("{sample}"),
        lambda w: FILES.model(w.model),
        lambda w: FILES.pooled_words(w.sample) if run_of(w) in PLAN.pooled_runs else [],
        lambda w: FILES.made_from_states(*WAITS[b]) if (b := (run_of(w), w.block)) in WAITS else [],
    output:
        folder=temp(STATES) if STUDY.activations.mode == "delete" else STATES,
    log:
        f"{OUT}/logs/extract_activations/{RUN}/{{block}}.log",
    params:
        call("pipeline.blocks.extract", gpu=True),
    priority: lambda wildcards: 5 if PLAN.samples[wildcards.sample].purpose == "curves" else 0
    threads: 4
    resources:
        **needing(model_mb, model_minutes),
        **gpus(),


use rule job as measure_geometry with:
    input:
        unpack(states_to_read),
    output:
        geometry=GEOMETRY,
    log:
        f"{OUT}/logs/measure_geometry/{RUN}/{{block}}.{{layers}}.log",
    params:
        call("pipeline.blocks.measure_block"),
    priority: 10
    threads: 4
    resources:
        **needing(geometry_mb, geometry_minutes),


if STUDY.activations.mode == "stream":

    # This job also measures for the controls and variants that share the block's states, whose
    # own jobs then find everything in the cache.
    use rule extract_activations as stream_geometry with:
        output:
            geometry=GEOMETRY,
        wildcard_constraints:
            variant="|".join(dict.fromkeys(run.variant for run in PLAN.extractions)),
        log:
            f"{OUT}/logs/stream_geometry/{RUN}/{{block}}.{{layers}}.log",
        params:
            call("pipeline.blocks.measure_block", gpu=True),
        resources:
            **needing(
                lambda *job: model_mb(*job) + geometry_mb(*job),
                lambda *job: model_minutes(*job) + geometry_minutes(*job),
            ),
            **gpus(),

    ruleorder: stream_geometry > measure_geometry


rule geometry:
    """Measure everything, and stop before any analysis."""
    input:
        [path for run in PLAN.runs for path in FILES.geometry(run)],


use rule extract_activations as extract_means with:
    output:
        folder=directory(f"{OUT}/means/{RUN}/{{block}}"),
    log:
        f"{OUT}/logs/extract_means/{RUN}/{{block}}.log",
    params:
        call("pipeline.blocks.means", gpu=True),


use rule job as label_documents with:
    input:
        INDEX,
        documents=lambda w: FILES.documents(PLAN.sample("topics", w.corpus).name),
    output:
        labels=f"{OUT}/topics/{{corpus}}/labels.csv",
        keys_file=f"{OUT}/topics/{{corpus}}/keys.json",
    log:
        f"{OUT}/logs/label_documents/{{corpus}}.log",
    params:
        call("pipeline.blocks.label", gpu=True),
    threads: 4
    resources:
        **needing(4000, 60),
        **gpus(lambda w: PLAN.corpora[w.corpus].labeller.model),
