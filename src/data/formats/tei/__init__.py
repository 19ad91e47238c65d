"""Reading TEI editions and transcriptions, and writing annotations back into them."""
