# @package _global_
# Word vectors for `mouvance align --method paper`: model=fasttext data.inputs=[DIRECTORY,FILE]
defaults:
  - override /data: poems

model:
  _target_: mouvance.training.fasttext.FastTextSettings
  dim: 100
  epochs: null  # null selects between 10 epochs for a large corpus and 200 for a small one.
