"""Model storage: the model directory, the model card, Hub downloads and packaging."""
