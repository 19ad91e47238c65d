"""The two published methods of linking lines."""
