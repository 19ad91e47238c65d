defaults:
  - muon
  - _self_

name: adamw
learning_rate: 0.003
weight_decay: 0.05
warmup_steps: 100
