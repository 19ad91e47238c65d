defaults:
  - tsv
  - _self_

_target_: mouvance.data.datasets.shared_tasks.Normalization
name: icelandic
licence: LGPL-3.0
credit: IcePaHC, the Icelandic Parsed Historical Corpus, in the split of Bollmann (2019)
train: dataset:histnorm/icelandic-icepahc.train.txt
dev: dataset:histnorm/icelandic-icepahc.dev.txt
test: dataset:histnorm/icelandic-icepahc.test.txt
ignore_case: true
