"""Splitting multiword tokens, such as `mecum`, into syntactic words."""
