"""The critical apparatus of a collation: its variation units, and its export formats."""
