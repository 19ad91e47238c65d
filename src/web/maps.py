"""Draw the corpus's polygons as one SVG file, and lay out a circle for each place on top of it."""

import math
from collections.abc import Callable
from html import escape
from typing import NamedTuple

import numpy as np
from lxml import etree
from markupsafe import Markup

from ..index.query.places import fetch_area_rings
from ..index.store import Index
from ..index.terms import Term

MAP_SIZE = 2000  # The longer side of the whole map, in SVG units.
# A viewport spans at least this fraction of the map, so that enough coastline is recognizable.
MIN_VIEWPORT_FRACTION = 0.22
VIEWPORT_PADDING_FACTOR = 1.15

# Radii and spacings are fractions of the viewport's side.
MIN_RADIUS = 0.003
MAX_RADIUS = 0.038
MAX_TOTAL_RADIUS = 0.11  # Of one circle with the area of all circles together.
MIN_POEMS_FOR_MAX_RADIUS = 8
MIN_LABEL_X_SPACING = 0.3
MIN_LABEL_Y_SPACING = 0.07

MAX_LABELS = 5
MAX_LABEL_CANDIDATES = 20
GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))  # Its multiples never point in the same direction.
_SVG_NAMESPACE = "http://www.w3.org/2000/svg"


class PlaceCircle(NamedTuple):
    place: Term
    poem_count: int
    x: float
    y: float
    radius: float
    has_label: bool


class MapViewport(NamedTuple):
    """The square part of the map that holds the places of a set of poems."""

    box: tuple[float, float, float]  # The left edge, the top edge and the side length.
    circles: list[PlaceCircle]

    def render_circles(self, build_place_url: Callable[[Term], str]) -> Markup:
        """Return the circles as links in inline SVG.

        There can be hundreds, which a template would take several times as long to render.
        """
        return Markup(
            "".join(
                f'<a href="{escape(build_place_url(place))}" tabindex="-1">'
                f'<circle cx="{x}" cy="{y}" r="{radius}">'
                f"<title>{escape(place.name)}: {poem_count}</title></circle></a>"
                for place, poem_count, x, y, radius, _ in self.circles
            )
        )


class CorpusMap:
    """The polygons of an index, projected to SVG units. `svg` is empty if it has none."""

    def __init__(self, index: Index) -> None:
        areas = _project_areas(fetch_area_rings(index))
        self.area_centres = [_compute_centre(rings) for rings in areas]
        self.svg = _render_svg(areas) if areas else b""

    def build_viewport(self, place_counts: list[tuple[Term, int]]) -> MapViewport | None:
        """Return a viewport around the places that have a polygon, or None if none has one.

        `place_counts` holds (place, poem count) pairs, sorted by descending count.
        """
        mapped_places = [
            (place, poem_count, self.area_centres[place.area])
            for place, poem_count in place_counts
            if place.area is not None
        ]
        if not mapped_places:
            return None
        centres = np.array([centre for _, _, centre in mapped_places])
        minimum, maximum = centres.min(axis=0), centres.max(axis=0)
        side = max(
            VIEWPORT_PADDING_FACTOR * float((maximum - minimum).max()),
            MIN_VIEWPORT_FRACTION * MAP_SIZE,
        )
        left, top = ((minimum + maximum - side) / 2).round().tolist()
        return MapViewport((left, top, round(side)), _arrange_circles(mapped_places, side))


def _arrange_circles(
    mapped_places: list[tuple[Term, int, tuple[float, float]]], side: float
) -> list[PlaceCircle]:
    """Return a circle for each (place, poem count, centre), in a viewport of length `side`."""
    poem_counts = [poem_count for _, poem_count, _ in mapped_places]
    unit_radius = side * min(
        MAX_RADIUS / math.sqrt(max(poem_counts[0], MIN_POEMS_FOR_MAX_RADIUS)),
        MAX_TOTAL_RADIUS / math.sqrt(sum(poem_counts)),
    )
    circles: list[PlaceCircle] = []
    label_points: list[tuple[float, float]] = []
    radii_by_area: dict[int | None, list[float]] = {}
    for rank, (place, poem_count, (x, y)) in enumerate(mapped_places):
        radius = round(max(unit_radius * math.sqrt(poem_count), side * MIN_RADIUS), 1)
        # Places that share a polygon surround its largest circle, so that each can be clicked.
        if area_radii := radii_by_area.setdefault(place.area, []):
            angle, distance = GOLDEN_ANGLE * len(area_radii), area_radii[0] + radius
            x, y = round(x + distance * math.cos(angle)), round(y + distance * math.sin(angle))
        area_radii.append(radius)
        has_label = (
            rank < MAX_LABEL_CANDIDATES
            and len(label_points) < MAX_LABELS
            and all(
                abs(x - label_x) > MIN_LABEL_X_SPACING * side
                or abs(y - label_y) > MIN_LABEL_Y_SPACING * side
                for label_x, label_y in label_points
            )
        )
        if has_label:
            label_points.append((x, y))
        circles.append(PlaceCircle(place, poem_count, x, y, radius, has_label))
    return circles


def _project_areas(areas: list[list[np.ndarray]]) -> list[list[np.ndarray]]:
    """Scale each area's rings to MAP_SIZE, with y pointing down.

    Coordinates within the range of degrees get an equirectangular projection.
    """
    if not areas:
        return []
    points = np.concatenate([ring for rings in areas for ring in rings])
    minimum, maximum = points.min(axis=0), points.max(axis=0)
    is_in_degrees = bool(np.all(np.abs(points) <= (180, 90)))
    x_scale = math.cos(math.radians(points[:, 1].mean())) if is_in_degrees else 1
    axis_scales = np.array([x_scale, -1])
    scales = axis_scales * MAP_SIZE / (np.abs((maximum - minimum) * axis_scales).max() or 1)
    top_left = minimum[0], maximum[1]
    return [[(ring - top_left) * scales for ring in rings] for rings in areas]


def _compute_centre(rings: list[np.ndarray]) -> tuple[float, float]:
    """Return the centre of the largest bounding box among `rings`."""
    largest_ring = max(rings, key=lambda ring: np.prod(np.ptp(ring, axis=0)))
    x, y = ((largest_ring.min(axis=0) + largest_ring.max(axis=0)) / 2).round().tolist()
    return x, y


def _render_svg(areas: list[list[np.ndarray]]) -> bytes:
    root = etree.Element("svg", xmlns=_SVG_NAMESPACE)
    group = etree.SubElement(root, "g", id="land")
    for rings in areas:
        etree.SubElement(group, "path", d="".join(map(_format_ring_path, rings)))
    return etree.tostring(root)


def _format_ring_path(ring: np.ndarray) -> str:
    return "M" + " ".join(map(str, ring.round().astype(int).ravel().tolist())) + "z"
