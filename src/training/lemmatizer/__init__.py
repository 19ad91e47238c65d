"""Training a lemmatizer in three stages: its network, its tagger and its reranker."""
