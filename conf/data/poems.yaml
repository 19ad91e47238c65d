# A corpus of your own poems: data=poems data.inputs=[DIRECTORY,FILE]
_target_: mouvance.data.datasets.verse_corpus.VerseCorpus
name: poems
licence: unknown
credit: ""
inputs: ???
encoding: utf-8
