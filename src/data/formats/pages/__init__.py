"""Reading transcribed pages: ALTO and PAGE, and the METS files that order them."""
