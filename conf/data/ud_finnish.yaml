defaults:
  - tsv
  - _self_

name: ud_finnish
licence: CC BY-SA 4.0
credit: The Finnish treebanks TDT, FTB, PUD and OOD, by the Universal Dependencies contributors
train: ["dataset:ud/fi_ftb-*.conllu", "dataset:ud/fi_pud-*.conllu", "dataset:ud/fi_ood-*.conllu"]
dev: dataset:ud/fi_tdt-ud-dev.conllu
test: dataset:ud/fi_tdt-ud-test.conllu
