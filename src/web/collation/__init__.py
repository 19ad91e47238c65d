"""The collation page: all witnesses word by word, in one self-contained HTML file."""
