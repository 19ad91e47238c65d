"""Readers, writers, text cleaning and named datasets."""
