"""The reranker, which selects a lemma among the network's and the lexicon's candidates."""
