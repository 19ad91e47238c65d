defaults:
  - ud
  - _self_

name: udante
licence: CC BY-NC-SA 3.0
credit: UD Latin UDante, release 2.12, by the Universal Dependencies contributors
treebank: dataset:treebanks/la_udante-ud-*.conllu
