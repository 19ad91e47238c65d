"""Plotting of a tree: a small unrooted one in the equal-angle layout, any other as a phylogram.

Points are complex numbers.
"""

import cmath
import io
import math
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...data.files import StrPath, replace_atomically

MAX_RADIAL_LEAVES = 16  # With more leaves, the labels of the equal-angle layout overlap.
LABEL_RADIUS = 1.08  # Relative to the distance of the farthest leaf.
WIDTH_INCHES, INCHES_PER_ROW = 7, 0.28
# The length that a support value needs, relative to the tree's radius. Shorter branches are padded.
SUPPORT_LENGTH = 0.14

_BRANCH_STYLE: dict[str, Any] = {"color": "#24221e", "linewidth": 1.3}
_LEAF_STYLE: dict[str, Any] = {"marker": "o", "color": "#1f5a76", "markersize": 4}
_SUPPORT_STYLE: dict[str, Any] = {
    "fontsize": 7,
    "color": "#a3401b",
    "bbox": {"boxstyle": "round,pad=0.1", "facecolor": "white", "linewidth": 0},
}


def draw_tree(path: StrPath, tree: Any, replicate_count: int) -> None:
    """Save an image of the Biopython `tree`, in the format of the extension of `path`."""
    figure = Figure()
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    radius = max(tree.depths().values()) or 1.0
    is_radial = not tree.rooted and tree.count_terminals() <= MAX_RADIAL_LEAVES
    if is_radial:
        origin = _draw_radial_tree(figure, axes, tree, radius)
    else:
        origin = _draw_phylogram(figure, axes, tree)
    scale_length = 10 ** math.floor(math.log10(radius / 2))
    _draw_line(axes, [origin, origin + scale_length], **_BRANCH_STYLE)
    caption = [f"{1000 * scale_length:g} in 1,000 words differ."]
    if is_radial:
        caption[0] += " Grey lines only make room for the labels."
    elif not tree.rooted:
        caption[0] += " The node on the left is arbitrary, and is not the archetype."
    if replicate_count:
        caption.append(f"Numbers are the percentages of {replicate_count:,} bootstrap replicates.")
    caption.append(
        "Neighbour joining on substantive variants. The tree "
        + (f"is rooted on {tree.root[0].name}" if tree.rooted else "has no root")
        + ", and cannot show contamination."
    )
    axes.annotate(
        "\n".join(caption),
        (origin.real, origin.imag),
        (0, -6),
        textcoords="offset points",
        va="top",
        fontsize=8,
        color="#6a655b",
        parse_math=False,
    )
    # The PDF backend raises a second error if a write fails, so it does not get the file itself.
    image = io.BytesIO()
    figure.savefig(image, format=Path(path).suffix[1:].lower(), dpi=150, bbox_inches="tight")
    with replace_atomically(path) as temporary_path:
        temporary_path.write_bytes(image.getvalue())


def _draw_phylogram(figure: Figure, axes: Axes, tree: Any) -> complex:
    """Draw the root on the left and one leaf per row, and return the point for the scale bar."""
    leaf_rows = {id(leaf): -row for row, leaf in enumerate(tree.get_terminals())}
    figure.set_size_inches(WIDTH_INCHES, INCHES_PER_ROW * (len(leaf_rows) + 2))

    def draw_clade(clade: Any, depth: float) -> complex:
        if clade.is_terminal():
            point = complex(depth, leaf_rows[id(clade)])
            _draw_line(axes, [point], **_LEAF_STYLE)
            axes.text(depth, point.imag, f"  {clade.name}", va="center", parse_math=False)
            return point
        children = [draw_clade(child, depth + child.branch_length) for child in clade]
        point = complex(depth, (children[0].imag + children[-1].imag) / 2)
        for child in children:
            _draw_line(axes, [point, complex(depth, child.imag), child], **_BRANCH_STYLE)
        if _has_support(clade):  # To the left of the node, and above its branch.
            axes.annotate(
                str(clade.confidence),
                (point.real, point.imag),
                (-2, 2),
                textcoords="offset points",
                ha="right",
                va="bottom",
                **_SUPPORT_STYLE,
            )
        return point

    draw_clade(tree.root, 0)
    return complex(0, -len(leaf_rows))


def _draw_radial_tree(figure: Figure, axes: Axes, tree: Any, radius: float) -> complex:
    """Draw each subtree in a wedge in proportion to its leaves; return the scale bar's point."""
    leaf_count = tree.count_terminals()
    figure.set_size_inches(WIDTH_INCHES, WIDTH_INCHES)
    axes.set_aspect("equal")
    leaves: list[tuple[complex, str]] = []

    def draw_clade(clade: Any, point: complex, start_angle: float) -> None:
        if clade.is_terminal():
            leaves.append((point, clade.name))
        for child in clade:
            wedge_angle = math.tau * child.count_terminals() / leaf_count
            direction = cmath.rect(1, start_angle + wedge_angle / 2)
            branch_end = child_point = point + child.branch_length * direction
            if _has_support(child) and child.branch_length < SUPPORT_LENGTH * radius:
                child_point = point + SUPPORT_LENGTH * radius * direction
                _draw_line(axes, [branch_end, child_point], color="#bbb", linewidth=1.3)
            _draw_line(axes, [point, branch_end], **_BRANCH_STYLE)
            if _has_support(child):
                middle = (point + child_point) / 2
                axes.text(
                    middle.real,
                    middle.imag,
                    str(child.confidence),
                    ha="center",
                    va="center",
                    **_SUPPORT_STYLE,
                )
            draw_clade(child, child_point, start_angle)
            start_angle += wedge_angle

    draw_clade(tree.root, 0, 0)
    radius = max(radius, *(abs(point) for point, _ in leaves))
    # Labels are spaced evenly on a circle, because the leaves of near-identical copies coincide.
    for rank, (leaf, name) in enumerate(leaves):
        angle = math.tau * (rank + 0.5) / leaf_count
        label = cmath.rect(LABEL_RADIUS * radius, angle)
        _draw_line(axes, [leaf, label], linestyle=":", color="#aaa", linewidth=0.7)
        _draw_line(axes, [leaf], **_LEAF_STYLE)
        alignment = "right" if label.real < 0 else "left"
        axes.text(label.real, label.imag, f" {name} ", ha=alignment, va="center", parse_math=False)
    return complex(-radius, -1.25 * radius)


def _draw_line(axes: Axes, points: list[complex], **style: Any) -> None:
    axes.plot([point.real for point in points], [point.imag for point in points], **style)


def _has_support(clade: Any) -> bool:
    """Return whether the branch above `clade` has both a support value and a length."""
    return clade.confidence is not None and clade.branch_length > 0
