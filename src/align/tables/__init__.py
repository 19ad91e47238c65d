"""Tables of aligned witnesses, and their exports."""
