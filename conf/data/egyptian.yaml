defaults:
  - ud
  - _self_

name: egyptian
licence: CC BY-SA 4.0
credit: UD Egyptian UJaen, release 2.17, by the Universal Dependencies contributors
treebank: dataset:ud-historical/egy_ujaen-ud-*.conllu
