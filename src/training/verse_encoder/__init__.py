"""Training the verse encoder on examples that are mined from an unlabelled corpus."""
