# Your own lemmatized corpus, as token tables, CoNLL-U or VRT.
# Each path setting is a file, a directory, a glob pattern or a list of these.
_target_: mouvance.data.datasets.lemma_corpus.LemmaCorpus
name: tsv
licence: not stated
credit: ""
train: null
dev: null  # If null, dev_fraction of the training text is held out.
test: null
synthetic: null  # Less reliable text, which is used for the network but not for the lexicon.
words: null  # A list of valid lemmas, one per line.
unlabeled: null  # Raw text of the same language, in any format that can be lemmatized.
dev_documents: []  # Patterns for the training documents (files, for TSV) to hold out.
test_documents: []
test_sets: {}  # Subsets of the test set to score separately: {NAME: [document patterns]}.
dev_fraction: 0.1
encoding: utf-8
clitics: []  # Forms that are listed as words but written as part of their host, such as -que.
letters_only: false  # Score only tokens that contain a letter.
ignore_case: false
