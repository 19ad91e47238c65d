"""Nearest-neighbour search: exact by cosine, or approximate by sketches or posting lists."""
