"""Find equivalent verses: score pairs of verses, and cluster them."""
