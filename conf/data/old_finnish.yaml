defaults:
  - tsv
  - _self_

_target_: mouvance.training.recipes.old_finnish.corpus.OldFinnish
name: old_finnish
licence: GPL-3.0
credit: >-
  The Finnish Bibles of 1776 and 1938 (public domain), quotations and headwords from Kotus's
  Dictionary of Old Literary Finnish (AXOLOTL'24, GPL-3.0), and words from SKVR and the Kalevalas
  (CC BY 4.0, Finnish Literature Society) and the Kotus word list (LGPL), all lemmatized by Voikko
  and rules; the development files of the Finnish treebanks TDT (CC BY-SA 4.0) and FTB (CC BY 4.0),
  with their lemmas (Universal Dependencies contributors); model-labelled common words, names,
  loanwords, corrections and homographs; and, for calibration, four decades of the gold of Partanen,
  Alnajjar, Hämäläinen and Rueter (CC0)
respellings: 360000  # The number of modern words to respell as synthetic training data.
# The decades of the gold standard to calibrate on. The other decades are the test split.
dev_documents: ["1540", "1640", "1700", "1780"]
homographs: false  # If true, the test split is the held-out, model-labelled homographs instead.
letters_only: true
ignore_case: true
