"""The word aligner: progressive alignment of each witness with a profile HMM of the others."""
