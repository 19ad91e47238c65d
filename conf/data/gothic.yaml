defaults:
  - ud
  - _self_

name: gothic
licence: CC BY-NC-SA 3.0
credit: UD Gothic PROIEL, release 2.12, by the Universal Dependencies contributors
treebank: dataset:treebanks/got_proiel-ud-*.conllu
