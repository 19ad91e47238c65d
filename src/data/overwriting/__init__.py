"""Deciding whether an output may replace the file that is at its path."""
