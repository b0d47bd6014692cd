"""The files and settings of the rules in rules/activations.smk."""

from grammetry.config.sizes import block_size

USES_GPU = STUDY.extraction.device != "cpu"


def size_of(wildcards):
    return block_size(PLAN, wildcards.sample, wildcards.block, shape_of(wildcards.model))


def model_inputs(wildcards):
    return {
        "model": model_record(wildcards.model),
        "documents": documents_file(wildcards.sample),
        "words": words_file(wildcards.sample),
        "also_checked": ancient(CHECKED),
    }


def model_job(function, more=lambda wildcards: {}):
    """The params of a rule that runs a model over a block."""

    def settings(wildcards):
        model = PLAN.models[wildcards.model]
        chosen = STUDY.extraction.model_dump(exclude={"device"}) | {
            "pooling": PLAN.methods[wildcards.variant].pooling,
            "allow_pickle": model.allow_pickle,
            "control": model.control,
            "seed": STUDY.seed if model.control else 0,
        }
        return {"block": wildcards.block, "settings": chosen, **more(wildcards)}

    def place(wildcards):
        gpus = PLAN.models[wildcards.model].gpus
        return {"place": {"device": STUDY.extraction.device, "gpus": gpus}}

    return job(function, settings, untracked=place, threaded=True)


def model_resources(*, measuring=False):
    def mem_mb(wildcards, threads):
        size = size_of(wildcards)
        return size.extraction_mb + measuring * size.geometry_mb(threads)

    def runtime(wildcards, threads):
        size = size_of(wildcards)
        return size.extraction_minutes(gpu=USES_GPU) + measuring * size.geometry_minutes

    gpu = {"gpu": lambda w: PLAN.models[w.model].gpus} if USES_GPU else {}
    return {"mem_mb": growing(mem_mb), "runtime": growing(runtime), **gpu}


STORE = directory(f"{OUT}/activations/{RUN_FOLDER}/{{block}}")


def topic_documents(wildcards):
    return documents_file(PLAN.sample("topics", wildcards.corpus).name)


def labelling(wildcards):
    labeller = LABELLERS[wildcards.corpus]
    model = STUDY.define.models[labeller.model]
    return {"topics": labeller.topics, "allow_pickle": model.allow_pickle}
