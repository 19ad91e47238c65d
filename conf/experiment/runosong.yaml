# @package _global_
# The released model `runosong`. It needs the old-finnish extra and Voikko's Finnish dictionary.
# docs/runosong.md says which network it started from.
defaults:
  - override /data: runosong
  - override /model: ctc

chunk: 1
model:
  init: runosong
  inherit: false
  beam: 3
  dropout: 0.0
  batch_size: 128
  augmentation: 0.0
  frequency_power: 0.3
  max_epoch: 20000
  optimiser:
    learning_rate: 0.0005
    weight_decay: 0.02
  tagger:
    # It only chooses between the lemmas of a homograph, and must be fast on large corpora.
    scope: homographs
    embedding: 40
    letter_filters: 0
    hidden: 128
    layers: 1
    dropout: 0.2
    passes: 2.5
    batch_tokens: 250
trainer:
  max_epochs: 2
  patience: null
  keep_best: false
