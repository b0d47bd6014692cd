# Any study on one machine with a GPU. Give this file after the study's own:
#   snakemake --cores all --configfile studies/paper.yaml config/one-gpu.yaml
activations: {mode: stream}   # each document is measured on the GPU, and no states are written
jobs: {documents: 100000}     # one job, and so one load, for each model and selection of documents
