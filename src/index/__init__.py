"""The corpus index, a single SQLite file: `build` writes it and `query` reads it."""
