"""Translate the URLs of Runoregi, the FILTER project's browser, so that its links work here."""

from ..index.terms import FACETS

type Query = dict[str, list[str]]

_PATH_ALIASES = {
    "/runo": "/poem",
    "/runodiff": "/poemdiff",
    "/type": "/poemlist",
    "/theme": "/poemlist",
}
# Runoregi's clusterings 1, 2 and 5 use bigram weightings that an index does not store. Each maps
# to the clustering with the corresponding threshold.
_CLUSTERING_NAMES = {
    "0": "default",
    "1": "default",
    "2": "default",
    "3": "tight",
    "4": "loose",
    "5": "tight",
}


def translate_runoregi_url(path: str, query: Query) -> tuple[str, Query]:
    """Return the equivalent path and query in this application. Its own URLs pass unchanged."""
    query = dict(query)
    # Runoregi names a set of poems by source=type&id=… or source=type&type_id=….
    # "theme" is its older term for a type.
    source = path[1:] if path in ("/type", "/theme") else query.pop("source", [""])[-1]
    facet = "type" if source == "theme" else source
    if facet in FACETS:
        for key in ("id", f"{source}_id"):
            if key in query:
                query[facet] = query.pop(key)
    if source == "cluster":
        query["source"] = [source]
    if "clustering" in query:
        query["clustering"] = [_CLUSTERING_NAMES.get(value, value) for value in query["clustering"]]
    if path == "/dendrogram" and query.get("dist", [""])[-1].isalpha():
        del query["dist"]  # In Runoregi it names a distance metric; here it is an integer.
    if path == "/" and "q" in query:
        return "/search", query
    return _PATH_ALIASES.get(path, path), query
