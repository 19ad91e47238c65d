"""The lemmatizer's networks: encoders and decoders behind the interface of `interface.py`."""
