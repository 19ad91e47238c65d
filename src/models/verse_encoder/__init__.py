"""The verse encoder, which predicts edit costs for letters and weights for words."""
