"""Pipelines that label training text for the released Finnish models."""
