# The entry point. config.yaml is the default study; `--configfile studies/NAME.yaml` runs another.


include: "workflow/Snakefile"


rule study:
    default_target: True
    input:
        rules.all.input,
