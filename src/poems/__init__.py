"""Poem similarity: nearest neighbours, shared verses, near-duplicates and suggested types."""
