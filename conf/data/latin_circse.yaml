defaults:
  - ud
  - _self_

name: latin_circse
licence: CC BY-SA 4.0
credit: UD Latin CIRCSE, release 2.17, by the Universal Dependencies contributors
treebank: dataset:ud-historical/la_circse-ud-*.conllu
