"""Generate training data for Old Literary Finnish from openly licensed sources."""
