defaults:
  - ud
  - _self_

name: french_alts
licence: CC BY-SA 4.0
credit: UD French ALTS, release 2.17, by the Universal Dependencies contributors
treebank: dataset:ud-historical/fr_alts-ud-*.conllu
