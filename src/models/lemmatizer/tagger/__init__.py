"""The sentence-level tagger."""
