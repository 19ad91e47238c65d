# @package _global_
defaults:
  - override /data: skvr

model:
  _target_: mouvance.training.verse_encoder.job.VerseEncoderModel
  # A model to fine-tune: verse-encoder, or a model directory. Its sizes override buckets, width
  # and hidden.
  init: null
  pairs: null  # Labelled verse pairs: a table with the columns text_1, text_2 and equivalent (1 or 0).
  fillers: auto  # A table of function words. auto uses conf/fillers/<data.name>.tsv, and null uses none.
  buckets: 131072  # The number of hash buckets, which are the rows of the embedding table.
  width: 16  # The embedding size.
  hidden: 32  # The size of the hidden layer.
  batch_size: 4096  # In word pairs.
  learning_rate: 0.01
  dropout: 0.15  # The probability of dropping each input feature.
  label_noise: 0.1  # The assumed probability that a mined label is wrong.
  # The distance between two words is 1 - spelling similarity + `edits` * edit cost. Their match
  # score falls linearly from 1 at the distance `same` to 0 at the distance `different`.
  edits: 0.1
  same: 0.2
  different: 1.1
  # The coefficient of the worst-matched word in the similarity of two verses. The mean over all
  # their words has the coefficient 1 - worst.
  worst: 0.5
  alpha: 0.68  # The default similarity threshold for clustering.

trainer:
  max_epochs: 2
  gradient_clip_val: 0
  patience: null
  keep_best: false
  precision: 32-true
