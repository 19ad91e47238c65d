"""The lemmatizer: a transducer proposes lemmas, and a reranker selects among them."""
