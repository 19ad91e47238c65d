defaults:
  - tsv
  - _self_

_target_: mouvance.training.recipes.runosong.corpus.Runosong
name: runosong
licence: GPL-3.0
credit: >-
  SKVR and the Kalevalas (CC BY 4.0, Finnish Literature Society), lemmatized by Voikko, rules and
  equivalent verses, with words from the Finnish Bible of 1938 (public domain), the Finnish treebanks
  (CC BY-SA 4.0 and CC BY 4.0, Universal Dependencies contributors) and the Kotus word list (LGPL);
  model-labelled common words, homographs and verses; and, only for measuring, poems lemmatized in
  the FILTER project (no licence stated)
half: test  # The half of the gold standard's poems to evaluate on: test or development.
homographs: false  # true evaluates on that split of the model-labelled homographs instead.
test_sets:
  in SKVR: ["skvr*"]
  outside SKVR: ["j*"]
letters_only: true
ignore_case: true
