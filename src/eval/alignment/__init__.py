"""The evaluation of line alignment, `task=alignment`."""
