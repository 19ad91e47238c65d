_target_: mouvance.eval.poems.PoemsTask

# An existing index whose stored similar poems are scored. If null, each of `methods` is run on
# `inputs`.
index: null
# Files or directories, with their type index in the same directory. An empty list means SKVR.
inputs: []
encoding: utf-8
methods: [default, paper]
# A typed poem is a query if it has at least this many verses.
min_verses: 4
# The default method was tuned on this many of SKVR's queries. The others are also reported
# separately, as `held_out`.
tuning_queries: 16000
