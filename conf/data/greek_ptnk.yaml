defaults:
  - ud
  - _self_

name: greek_ptnk
licence: CC BY-SA 4.0
credit: UD Ancient Greek PTNK, release 2.17, by the Universal Dependencies contributors
treebank: dataset:ud-historical/grc_ptnk-ud-*.conllu
