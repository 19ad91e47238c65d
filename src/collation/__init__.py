"""Collation: word-by-word alignment of any number of witnesses, and its exports."""
