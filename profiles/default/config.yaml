# Snakemake applies this profile to every run started in this folder.
rerun-incomplete: true  # after a kill, the same command finishes the study
scheduler: greedy       # starts jobs by priority, with no solver to wait for
