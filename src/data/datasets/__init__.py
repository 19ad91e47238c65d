"""Named corpora: their downloads, and the classes that Hydra's `data` group instantiates."""
