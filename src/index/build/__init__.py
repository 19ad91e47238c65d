"""Builds an index from a corpus."""
