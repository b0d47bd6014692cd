# Snakemake applies this profile to every run started in this folder.
scheduler: greedy  # starts jobs by priority, with no solver to wait for
