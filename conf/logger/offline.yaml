_target_: mouvance.training.run.LoggerSettings
mode: offline  # Kept in output_dir/wandb, for `wandb sync`. Nothing is sent.
project: mouvance
entity: null
group: null
tags: []
