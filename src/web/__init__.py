"""The corpus browser, and the self-contained alignment and collation pages."""
