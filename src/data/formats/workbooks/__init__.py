"""Reading spreadsheet workbooks, in memory that grows with the filled cells only."""
