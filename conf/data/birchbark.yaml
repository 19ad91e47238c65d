defaults:
  - ud
  - _self_

name: birchbark
licence: CC BY-SA 4.0
credit: UD Old East Slavic Birchbark, release 2.12, by the Universal Dependencies contributors
treebank: dataset:treebanks/orv_birchbark-ud-*.conllu
