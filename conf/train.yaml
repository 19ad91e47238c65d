defaults:
  - common
  - _self_
  - data: sample
  - trainer: default
  - logger: offline
  - model: brnn
  - experiment: null
  - search: null
  - override hydra/job_logging: none

chunk: 3  # How many words a lemmatizer reads at a time: 1 to 5.
output_dir: outputs/train/${oc.env:MOUVANCE_RUN,${now:%Y-%m-%d_%H-%M-%S_%f}}  # Under Slurm, named after the job.
resume: false  # Continue the run in output_dir, with its own settings.
