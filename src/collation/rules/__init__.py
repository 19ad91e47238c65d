"""An editor's regularizations: reading a table of rules, and matching them with a collation."""
