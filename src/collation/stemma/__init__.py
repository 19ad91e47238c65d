"""The stemma of a collation: characters, distances, and a neighbour-joining tree."""
