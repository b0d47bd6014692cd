usage:
  mandatory-flags:
    desc: >-
      The workflow calls the grammetry package. Install it from this repository with pip, in the
      environment that runs Snakemake; `grammetry init DIR` then writes a study that is ready to run.
    flags: ""
  software-stack-deployment:
    conda: true
    apptainer: false
    apptainer+conda: false
  report: false  # the workflow writes its own report.html
