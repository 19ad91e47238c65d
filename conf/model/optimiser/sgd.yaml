# The lemmatizer paper's optimizer.
defaults:
  - muon
  - _self_

name: sgd
learning_rate: 1.0
weight_decay: 0.0
warmup_steps: 0
label_smoothing: 0.0
