"""`mouvance suite`: train and score a lemmatizer on each of several UD treebanks."""
