"""The self-contained HTML page for two aligned witnesses: distant, middle and close views."""
