"""Words to activations: the forward pass, on a GPU if there is one."""


include: "../wiring/activations.smk"


rule extract_activations:
    input:
        unpack(model_inputs),
    output:
        folder=temp(STORE) if STUDY.activations.mode == "delete" else STORE,
    log:
        f"{OUT}/logs/extract_activations/{RUN_FOLDER}/{{block}}.log",
    params:
        **model_job("pipeline.extract.store"),
    threads: 4
    resources:
        **model_resources(),
    conda:
        ENVIRONMENT
    shell:
        RUN


rule extract_means:
    input:
        unpack(model_inputs),
    output:
        folder=directory(f"{OUT}/means/{RUN_FOLDER}/{{block}}"),
    log:
        f"{OUT}/logs/extract_means/{RUN_FOLDER}/{{block}}.log",
    params:
        **model_job("pipeline.means.block", lambda w: {"classes": STUDY.classes}),
    threads: 4
    resources:
        **model_resources(),
    conda:
        ENVIRONMENT
    shell:
        RUN


rule label_documents:
    input:
        documents=topic_documents,
        model=lambda w: model_record(LABELLERS[w.corpus].model),
    output:
        labels=f"{OUT}/topics/{{corpus}}/labels.csv",
    log:
        f"{OUT}/logs/label_documents/{{corpus}}.log",
    params:
        **job(
            "pipeline.label.documents",
            labelling,
            untracked={"device": STUDY.extraction.device},
            threaded=True,
        ),
    threads: 4
    resources:
        **small_job(mem_mb=4000, runtime=60),
        **({"gpu": 1} if USES_GPU else {}),
    conda:
        ENVIRONMENT
    shell:
        RUN
