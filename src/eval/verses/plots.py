"""The figures of the verse evaluation."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure

# The scores of each cell of the sweep, keyed by (dim, alpha) and then by the score's name.
type GridScores = Mapping[tuple[int, float], Mapping[str, float]]


def plot_f_heat_map(grid_scores: GridScores) -> Figure:
    dims = sorted({dim for dim, _ in grid_scores})
    alphas = sorted({alpha for _, alpha in grid_scores})
    f_scores = np.array([[grid_scores[dim, alpha]["f"] for alpha in alphas] for dim in dims])
    figure = Figure((7, 3.2))
    axes = figure.add_subplot(xlabel="α", ylabel="d")
    figure.colorbar(axes.imshow(f_scores, cmap="Blues", aspect="auto"), label="F")
    axes.set_xticks(range(len(alphas)), map(str, alphas))
    axes.set_yticks(range(len(dims)), map(str, dims))
    midpoint = (f_scores.min() + f_scores.max()) / 2
    for (row, column), f_score in np.ndenumerate(f_scores):
        text_colour = "white" if f_score > midpoint else "black"
        axes.text(column, row, f"{f_score:.1f}", ha="center", va="center", color=text_colour)
    return figure


def plot_sweep_curves(grid_scores: GridScores) -> Figure:
    """Plot a precision-recall curve over the alphas for each dim, and label the last curve."""
    figure = Figure((6, 4.5))
    axes = figure.add_subplot(xlabel="Recall (%)", ylabel="Precision (%)")
    alphas = sorted({alpha for _, alpha in grid_scores})
    for dim in sorted({dim for dim, _ in grid_scores}):
        recalls = [grid_scores[dim, alpha]["recall"] for alpha in alphas]
        precisions = [grid_scores[dim, alpha]["precision"] for alpha in alphas]
        axes.plot(recalls, precisions, marker="o", label=f"d = {dim}")
    for alpha, recall, precision in zip(alphas, recalls, precisions, strict=True):
        axes.annotate(f"α = {alpha}", (recall, precision), (5, 5), textcoords="offset points")
    axes.legend()
    return figure


def plot_pair_curves(
    similarities_by_method: Mapping[str, np.ndarray], gold_labels: np.ndarray
) -> Figure:
    """Plot each method's precision-recall curve over all thresholds on the pairs' similarities."""
    figure = Figure((6, 4.5))
    axes = figure.add_subplot(xlabel="Recall (%)", ylabel="Precision (%)")
    for method_name, similarities in similarities_by_method.items():
        order = np.argsort(-similarities)
        # A threshold cannot separate tied pairs, so each group of ties gives one point.
        group_ends = np.flatnonzero(np.diff(similarities[order], append=-np.inf))
        true_positive_counts = np.cumsum(gold_labels[order])[group_ends]
        recalls = 100 * true_positive_counts / max(gold_labels.sum(), 1)
        precisions = 100 * true_positive_counts / (group_ends + 1)
        axes.plot(recalls, precisions, label=method_name.rpartition("/")[2])
    axes.legend()
    return figure
