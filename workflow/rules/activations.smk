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
