defaults:
  - tsv
  - _self_

_target_: mouvance.data.datasets.shared_tasks.Normalization
name: slovene
licence: CC BY-SA 4.0
credit: goo300k, Slovene in the Bohorič alphabet, in the split of Bollmann (2019)
train: dataset:histnorm/slovene-goo300k-bohoric.train.txt
dev: dataset:histnorm/slovene-goo300k-bohoric.dev.txt
test: dataset:histnorm/slovene-goo300k-bohoric.test.txt
ignore_case: true
