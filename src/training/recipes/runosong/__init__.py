"""Generate training data for Finnic oral poetry by lemmatizing SKVR with rules."""
