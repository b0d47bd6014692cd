"""Words to their geometry: the forward pass, on a GPU if there is one, and every word measured.

A job does only the documents that were not done before, so a rerun costs little.
"""

from grammetry.pipeline.demands import block_demands, gpu_resources

RUN_FOLDER = "{variant}/{sample}/{model}"
STATES = directory(f"{OUT}/activations/{RUN_FOLDER}/{{block}}")
GEOMETRY = f"{OUT}/geometry/{RUN_FOLDER}/{{block}}.{{layers}}.parquet"

run_of = lambda w: Run(w.variant, w.sample, w.model)
size_of = lambda w: block_demands(FILES, run_of(w), w.block)
place_of = lambda model: {
    "place": {"study": OUT, "device": STUDY.extraction.device, "gpus": STUDY.define.models[model].gpus}
}
# What of these decides a value is in the job's key.
measuring = lambda w: {"estimator": INPUTS.estimator(run_of(w)), "limit": PLAN.limit(run_of(w))}
turn_of = lambda w: TURNS.file(run_of(w), w.block)


rule extract_activations:
    input:
        model=lambda w: FILES.model(w.model),
        documents=FILES.documents("{sample}"),
        words=FILES.words("{sample}"),
        # before_update takes a file as it stands, without asking for the rule that makes it.
        needs_turn=lambda w: (
            turn_of(w) if TURNS.is_due(run_of(w), w.block) else before_update(ancient(turn_of(w)))
        ),
    output:
        folder=temp(STATES) if STUDY.activations.mode == "delete" else STATES,
    log:
        f"{OUT}/logs/extract_activations/{RUN_FOLDER}/{{block}}.log",
    params:
        **job(
            "pipeline.extract.store",
            lambda w: {"block": w.block, "settings": INPUTS.settings(run_of(w))},
            untracked=lambda w: place_of(w.model)
            | {
                "keep": STUDY.activations.mode != "delete",
                "estimators": [INPUTS.estimator(run) for run in PLAN.extractions[run_of(w)]],
            },
            key=lambda w: INPUTS.states(run_of(w)),
            threaded=True,
        ),
    priority: lambda wildcards: 5 if PLAN.samples[wildcards.sample].purpose == "curves" else 0
    threads: 4
    resources:
        mem_mb=growing(lambda w, _: size_of(w).extraction_mb),
        runtime=growing(lambda w, _: size_of(w).extraction_minutes(STUDY.extraction.device)),
        **gpu_resources(PLAN),
    conda:
        ENVIRONMENT
    shell:
        RUN


if STUDY.activations.mode == "stream":

    use rule extract_activations as stream_geometry with:
        output:
            geometry=GEOMETRY,
        log:
            f"{OUT}/logs/stream_geometry/{RUN_FOLDER}/{{block}}.{{layers}}.log",
        params:
            **job(
                "pipeline.extract.stream",
                lambda w: {"block": w.block, "settings": INPUTS.settings(run_of(w))},
                untracked=lambda w: place_of(w.model) | measuring(w),
                key=lambda w: INPUTS.geometry(run_of(w)),
                threaded=True,
            ),
        resources:
            mem_mb=growing(lambda w, threads: size_of(w).extraction_mb + size_of(w).geometry_mb(threads)),
            runtime=growing(
                lambda w, _: size_of(w).extraction_minutes(STUDY.extraction.device)
                + size_of(w).geometry_minutes
            ),
            **gpu_resources(PLAN),

else:

    rule measure_geometry:
        input:
            folder=lambda w: FILES.states(run_of(w), w.block),
            words=FILES.words("{sample}"),
        output:
            geometry=GEOMETRY,
        log:
            f"{OUT}/logs/measure_geometry/{RUN_FOLDER}/{{block}}.{{layers}}.log",
        params:
            **job(
                "pipeline.measure.block",
                lambda w: {"layers": w.layers},
                untracked=lambda w: {"study": OUT} | measuring(w),
                key=lambda w: INPUTS.geometry(run_of(w)),
                threaded=True,
            ),
        priority: 10
        threads: 4
        resources:
            mem_mb=growing(lambda w, threads: size_of(w).geometry_mb(threads)),
            runtime=growing(lambda w, _: size_of(w).geometry_minutes),
        conda:
            ENVIRONMENT
        shell:
            RUN


rule geometry:
    """Measure everything, and stop before any analysis."""
    input:
        rules.check_study.output,
        [path for run in PLAN.runs for path in FILES.geometry(run)],


use rule extract_activations as extract_means with:
    output:
        folder=directory(f"{OUT}/means/{RUN_FOLDER}/{{block}}"),
    log:
        f"{OUT}/logs/extract_means/{RUN_FOLDER}/{{block}}.log",
    params:
        **job(
            "pipeline.extract.means",
            lambda w: {
                "block": w.block,
                "settings": INPUTS.settings(run_of(w)),
                "classes": STUDY.classes,
            },
            untracked=lambda w: place_of(w.model),
            key=lambda w: INPUTS.means(run_of(w)),
            threaded=True,
        ),


labeller_of = lambda w: PLAN.corpora[w.corpus].labeller


rule label_documents:
    input:
        documents=lambda w: FILES.documents(PLAN.sample("topics", w.corpus).name),
        model=lambda w: FILES.model(labeller_of(w).model),
    output:
        labels=f"{OUT}/topics/{{corpus}}/labels.csv",
    log:
        f"{OUT}/logs/label_documents/{{corpus}}.log",
    params:
        **job(
            "pipeline.extract.label",
            lambda w: {
                "topics": labeller_of(w).topics,
                "allow_pickle": STUDY.define.models[labeller_of(w).model].allow_pickle,
            },
            untracked=lambda w: place_of(labeller_of(w).model),
            key=lambda w: INPUTS.labels(w.corpus),
            threaded=True,
        ),
    threads: 4
    resources:
        **small_job(mem_mb=4000, runtime=60),
        **gpu_resources(PLAN, lambda w: labeller_of(w).model),
    conda:
        ENVIRONMENT
    shell:
        RUN
