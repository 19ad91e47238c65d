defaults:
  - common
  - _self_
  - data: null
  - logger: offline
  - task: lemmas
  - override hydra/job_logging: none

output_dir: outputs/evaluate/${now:%Y-%m-%d_%H-%M-%S_%f}
