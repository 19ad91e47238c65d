"""The evaluation of equivalent verses, which `task=verses` runs."""
