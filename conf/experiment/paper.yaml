# @package _global_
# Hämäläinen, Partanen and Alnajjar (2021): the defaults of OpenNMT-py 1.2 and 2.0.
defaults:
  - override /data: agricola
  - override /model: brnn
  - override /model/optimiser: sgd
  - override /model/schedule: halving

seed: 3435
model:
  embedding: 500
  hidden: 500
  layers: 2
  dropout: 0.3
  beam: 5
  joined: true  # This also selects the attention decoder.
  lexicon: false
  uniform_init: 0.1
  batch_size: 64
  frequency_power: 1.0
  min_epoch: 0
  augmentation: 0.0
  max_epoch: null
  half_weights: false
trainer:
  max_epochs: -1
  max_steps: 100000
  patience: null
  keep_best: false
  gradient_clip_val: 5.0
  precision: 32-true
