# @package _global_
# The released model `old-finnish`. It needs the old-finnish extra and Voikko's Finnish dictionary.
# docs/finnish.md says which network it started from.
defaults:
  - override /data: old_finnish

chunk: 1
model:
  init: old-finnish
  inherit: false
  dropout: 0.0
  batch_size: 192
  frequency_power: 0.3
  max_epoch: 90000
  settled_count: 5
  optimiser:
    learning_rate: 0.002
    weight_decay: 0.02
    label_smoothing: 0.0
  tagger:
    embedding: 40
    letter_filters: 0
    hidden: 128
    dropout: 0.15
    max_tokens: 3000000
# A fixed number of epochs, so that the gold standard does not influence the network's weights.
trainer:
  max_epochs: 4
  patience: null
  keep_best: false
