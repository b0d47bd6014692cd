# snakemake --profile profiles/slurm --configfile studies/paper.yaml; see docs/how-to/cluster.md.

# Your site: these three names are all that you need to change.
default-resources:
  slurm_partition: cpu
  # slurm_account: my-project
set-resources:
  extract_activations: &gpu_job
    slurm_partition: gpu
    # Anything else that a GPU job must ask for goes here too, such as `gpu_model: h100`.
  stream_geometry: *gpu_job
  extract_means: *gpu_job
  label_documents: *gpu_job

executor: slurm
jobs: 100          # queued or running at once
local-cores: 2     # on the submit host, for downloads, small tables and figures
retries: 2         # each with twice the memory and time
keep-going: true   # one failed block does not stop the others
latency-wait: 60   # seconds for a file to show on a shared disk
rerun-incomplete: true  # with nolock: after a kill, the same command goes on
nolock: true
slurm-requeue: true  # a pre-empted job goes back into the queue
