defaults:
  - ud
  - _self_

name: coptic
licence: CC BY 4.0
credit: UD Coptic Scriptorium, release 2.15, by the Universal Dependencies contributors
treebank: dataset:ud-historical/cop_scriptorium-ud-*.conllu
