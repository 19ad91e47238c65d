"""Evaluation of collations against collations made by editors."""
