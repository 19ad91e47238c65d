"""Reads the polygons of the map of places."""

import json

import numpy as np

from ..store import Index


def fetch_area_rings(index: Index) -> list[list[np.ndarray]]:
    """Return the rings of each polygon, by area number. A ring has shape [point_count, 2]."""
    rows = index.fetch_rows("SELECT rings FROM areas ORDER BY number")
    return [[np.array(ring) for ring in json.loads(rings_json)] for (rings_json,) in rows]
