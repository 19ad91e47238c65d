"""The methods that link the lines of two witnesses, `a` and `b`.

Throughout this package, a *row* is the index of a line of `a` and a *column* that of a line of `b`.
A *cell* is a pair of both, and its *cell id* is `row * column_count + column`.
"""
