"""One module per file format, with its reader and, where needed, its writer."""
