"""The files and settings of the rules in rules/schedule.smk, and what happens as a run starts."""

from collections import defaultdict

from grammetry.config.budget import slots, waits
from grammetry.config.estimate import estimate
from grammetry.config.sizes import Shape
from grammetry.pipeline.folder import clear_activations, lock_study


include: "order.smk"


CHECKED = f"{OUT}/.turns/checked"
INDEX = f"{OUT}/index.json"
SLOTS = slots(PLAN)


def run_of(wildcards):
    return Run(wildcards.variant, wildcards.sample, wildcards.model)


def folder_of(run):
    return f"{run.variant}/{run.sample}/{run.model}"


RUN_FOLDER = folder_of(Run("{variant}", "{sample}", "{model}"))


def geometry_files(run):
    return [
        f"{OUT}/geometry/{folder_of(run)}/{block}.{layers}.parquet"
        for block in PLAN.document_blocks(run.sample)
        for layers in PLAN.layer_blocks(run.model)
    ]


def shape_of(model):
    """A model's real shape once it is downloaded, and until then what its entry declares."""
    if not (record := Path(model_record(model))).exists():
        return Shape.of(PLAN.models[model])
    found = json.loads(record.read_bytes())
    return Shape(found["layers"], found["width"], found["parameters"])


def check_settings(wildcards):
    def files(model, sample):
        return {"record": model_record(model), "documents": documents_file(sample)}

    uses = [
        files(name, sample.name)
        | {"model": name, "measured": sample.purpose != "topics"}
        | {"declared": model.model_dump(include={"layers", "width"})}
        for sample in PLAN.samples.values()
        for name, model in PLAN.models.items()
    ]
    budget = SLOTS and {
        "extractions": [files(run.model, run.sample) for run in PLAN.extractions],
        "documents": STUDY.jobs.documents,
        "slots": SLOTS,
        "max_gb": STUDY.activations.max_gb,
    }
    return {"uses": uses, "windows": STUDY.extraction.windows, "budget": budget}


def start_study(dag):
    """Take the study's folder, clear what a killed run left, and bound the activations on disk."""
    pending = [job for job in dag.needrun_jobs() if not job.is_norun]
    if not pending:
        return
    stop_idle_timers()
    try:
        lock_study(Path(OUT))
    except grammetry.InputError as error:
        raise WorkflowError(str(error)) from None
    writer = {job.output.folder: job for job in pending if job.rule.name == "extract_activations"}
    readers = defaultdict(list)
    for job in pending:
        if job.rule.name == "measure_geometry":
            readers[job.input.folder].append(job)
    unmeasured = sorted(readers.keys() - writer.keys())
    deleting = SLOTS is not None and bool(writer or readers)
    clear_activations(Path(OUT, "activations"), keep=map(Path, unmeasured) if deleting else None)
    if deleting:
        for store, earlier in waits(unmeasured, sorted(writer, key=in_order), SLOTS):
            for reader in readers[earlier] or [writer[earlier]]:
                hold(dag, writer[store], until=reader)


def in_order(store):
    folder, _, block = store.rpartition("/")
    return folder, int(block.partition("-")[0])


only_orders("check_study")
before_jobs(start_study)
resume_after_kills()  # Snakemake's lock outlives a kill; that of start_study does not
