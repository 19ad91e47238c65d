"""Loading and running trained models. The `training` package trains them."""
