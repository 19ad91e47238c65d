"""How often the training text has each tag, given a condition such as the lemma."""

import numpy as np

from ....kernels.arrays import Indices
from ....kernels.ragged import compute_offsets, expand_rows
from ..segment_softmax import Scores

UNSEEN_TAG_COUNT = 0.05  # The pseudocount of a tag that never occurs with a condition's value.
MIN_AGREEMENT = 1e-3


class TagCounts:
    """A sparse matrix of counts, with a row per value of a condition and a column per tag."""

    def __init__(self, rows: Indices, tag_ids: Indices, counts: Indices, tag_count: int) -> None:
        # The last row is empty, and stands for every later one.
        self.tag_count, row_count = tag_count, int(rows.max()) + 2
        self.cell_keys, cell_indices = np.unique(rows * tag_count + tag_ids, return_inverse=True)
        self.cell_counts = np.bincount(cell_indices, counts)
        self.row_totals = np.bincount(rows, counts, row_count)
        row_sizes = np.bincount(self.cell_keys // tag_count, minlength=row_count)
        self.row_starts = compute_offsets(row_sizes, np.int64)

    def compute_frequencies(self, rows: Indices, tag_ids: Indices) -> Scores:
        rows = rows.clip(max=len(self.row_totals) - 1)
        keys = rows * self.tag_count + tag_ids
        cells = self.cell_keys.searchsorted(keys).clip(max=len(self.cell_keys) - 1)
        counts = self.cell_counts[cells] * (self.cell_keys[cells] == keys)
        return (counts + UNSEEN_TAG_COUNT) / (self.row_totals[rows] + UNSEEN_TAG_COUNT)

    def compute_agreement(
        self, rows: Indices, token_indices: Indices, tag_probabilities: Scores
    ) -> Scores:
        """Return the log-probability that the tagger and each row's counts draw the same tag.

        `tag_probabilities` is the tagger's output, [token_count, tag_count]. An empty row gives 0.
        """
        rows = rows.clip(max=len(self.row_totals) - 1)
        cells, indices = expand_rows(self.row_starts, rows)
        tag_ids = self.cell_keys[cells] % self.tag_count
        products = self.cell_counts[cells] * tag_probabilities[token_indices[indices], tag_ids]
        agreement = np.bincount(indices, products, len(rows)) / self.row_totals[rows].clip(1)
        return np.log(agreement + MIN_AGREEMENT) * (self.row_totals[rows] > 0)
