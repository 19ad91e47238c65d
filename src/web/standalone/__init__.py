"""Code shared by the self-contained HTML pages: bundling, search and storage of decisions."""
