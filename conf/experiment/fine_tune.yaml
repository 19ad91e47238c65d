# @package _global_
# Adapt a model to your corrections: experiment=fine_tune data.train=corrections.tsv
defaults:
  - override /data: tsv
  - override /model/optimiser: adamw

model:
  init: old-finnish
  min_epoch: 0
  augmentation: 0.0
  optimiser:
    learning_rate: 0.0001  # At 0.001 the network makes about as many new errors as it corrects.
    weight_decay: 0.15
    warmup_steps: 20
trainer:
  max_epochs: 3
  keep_best: false
