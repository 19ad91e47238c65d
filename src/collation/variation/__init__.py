"""Classification of the differences in a row: variant, spelling, word division or word order."""
