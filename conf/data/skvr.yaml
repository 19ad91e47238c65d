_target_: mouvance.data.datasets.verse_corpus.VerseCorpus
name: skvr
licence: CC BY 4.0
credit: Suomen Kansan Vanhat Runot (SKVR), by the Finnish Literature Society (SKS)
inputs: ["dataset:skvr/skvr_*.xml"]
encoding: utf-8
