defaults:
  - ud
  - _self_

name: low_saxon
licence: CC BY-SA 4.0
credit: UD Low Saxon LSDC, release 2.17, by the Universal Dependencies contributors
treebank: dataset:ud-historical/nds_lsdc-ud-*.conllu
