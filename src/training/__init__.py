"""Experiments: typed Hydra settings, tracking, the Lightning loop, and a job for each `model=`."""
