defaults:
  - tsv
  - _self_

_target_: mouvance.data.datasets.shared_tasks.Normalization
name: ridges
licence: CC BY 3.0
credit: RIDGES, a corpus of German herbals, in the split of Bollmann (2019)
train: dataset:histnorm/german-ridges.train.txt
dev: dataset:histnorm/german-ridges.dev.txt
test: dataset:histnorm/german-ridges.test.txt
ignore_case: true
