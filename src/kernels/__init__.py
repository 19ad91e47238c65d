"""Numerical routines that several packages share: n-grams, edit distance, chains and search."""
