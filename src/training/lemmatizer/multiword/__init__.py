"""Training and fine-tuning the model that splits multiword tokens."""
