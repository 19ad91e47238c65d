"""The evaluation of lemmatizers, `task=lemmas`."""
