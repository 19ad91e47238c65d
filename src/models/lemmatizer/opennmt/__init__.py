"""Importing OpenNMT-py checkpoints."""
