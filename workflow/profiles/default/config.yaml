# Snakemake applies this profile to every run that names workflow/Snakefile itself.
scheduler: greedy  # starts jobs by priority, with no solver to wait for
# After a kill, the same command goes on. The study has a lock of its own, which a kill lifts.
rerun-incomplete: true
nolock: true
