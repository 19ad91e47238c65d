"""Search algorithms that turn a decoder's scores into hypotheses."""
