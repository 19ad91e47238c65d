"""How well the parts of a tag, such as `Gender=Fem`, agree with the other forms of a lemma.

This carries a known noun's gender to its unseen forms. A *group* is a lemma with a part of speech.
With n the number of a group's distinct analyses that have a part or its attribute, and p the
part's share of its attribute in all groups, the part's score is

    log((n(part) / p + k) / (n(attribute) + k)).

For each part of speech and attribute, k maximizes the leave-one-out likelihood. It is small for an
attribute that a lemma fixes, and large for one that inflection changes.
"""

from collections.abc import Sequence

import numpy as np

from ....kernels.arrays import Floats, Indices, sort_unique
from ....kernels.ragged import concatenate_ranges, list_row_indices

SMOOTHING_COUNTS = np.array([100, 10, 3, 1, 0.3, 0.1, 0.03])  # The choices of k. Ties go first.
MAX_SAMPLED_GROUP_COUNT = 4000  # For choosing k.


class LemmaParts:
    def __init__(
        self,
        tags: Sequence[str],
        pos_count: int,
        lemma_ids: Indices,
        pos_ids: Indices,
        tag_ids: Indices,
    ) -> None:
        """The three arrays have an element for each distinct analysis."""
        part_lists = [[part for part in tag.split("|") if "=" in part] for tag in tags]
        parts = sorted({part for tag_parts in part_lists for part in tag_parts})
        part_ids = {part: index for index, part in enumerate(parts)}
        # [tag_count, max_part_count], padded with the ID len(parts).
        self._tag_parts = np.full((len(tags), max(map(len, part_lists))), len(parts))
        for row, tag_parts in zip(self._tag_parts, part_lists, strict=True):
            row[: len(tag_parts)] = [part_ids[part] for part in tag_parts]
        attributes = np.array([part.partition("=")[0] for part in parts])
        self._shares_attribute = (attributes[:, None] == attributes).astype(float)
        self._pos_count = pos_count
        order = (groups := lemma_ids * pos_count + pos_ids).argsort()
        self._groups, self._tag_ids = groups[order], tag_ids[order]
        tag_counts = np.bincount(tag_ids, minlength=len(tags)).repeat(self._tag_parts.shape[1])
        part_counts = np.bincount(self._tag_parts.ravel(), tag_counts, len(parts))[
            : len(parts)
        ].clip(1)
        self._part_shares = part_counts / (part_counts @ self._shares_attribute)
        self._smoothing = self._fit_smoothing()  # [pos_count, part_count]

    def score_tags(self, lemma_ids: Indices, pos_ids: Indices, tag_ids: Indices) -> Floats:
        """Sum the scores of the parts of `tag_ids`, [token_count, candidate_count]."""
        groups, rows = np.unique(lemma_ids * self._pos_count + pos_ids, return_inverse=True)
        part_counts, attribute_counts = self._count_parts(groups)
        smoothing = self._smoothing[groups % self._pos_count]
        ratios = (part_counts / self._part_shares + smoothing) / (attribute_counts + smoothing)
        scores = np.pad(np.log(ratios), ((0, 0), (0, 1)))
        return scores[rows[:, None, None], self._tag_parts[tag_ids]].sum(2)

    def _count_parts(self, groups: Indices) -> tuple[Floats, Floats]:
        """Return n(part) and n(attribute), both [group_count, part_count]."""
        starts = self._groups.searchsorted(groups)
        sizes = self._groups.searchsorted(groups, "right") - starts
        parts = self._tag_parts[self._tag_ids[concatenate_ranges(starts, sizes)]]
        width = len(self._part_shares) + 1
        cells = list_row_indices(sizes)[:, None] * width + parts
        counts = np.bincount(cells.ravel(), minlength=len(groups) * width).reshape(-1, width)
        return counts[:, :-1].astype(float), counts[:, :-1] @ self._shares_attribute

    def _fit_smoothing(self) -> Floats:
        groups = sort_unique(self._groups)
        groups = groups[:: 1 + len(groups) // MAX_SAMPLED_GROUP_COUNT]
        part_counts, attribute_counts = self._count_parts(groups)
        # With one analysis left out, a single analysis has the same likelihood for every k.
        rows, parts = np.nonzero(part_counts * (attribute_counts > 1))
        counts, totals = part_counts[rows, parts, None], attribute_counts[rows, parts, None]
        pseudocounts = SMOOTHING_COUNTS * self._part_shares[parts, None]
        terms = counts * np.log((counts - 1 + pseudocounts) / (totals - 1 + SMOOTHING_COUNTS))
        likelihoods = np.zeros((self._pos_count, len(self._part_shares), len(SMOOTHING_COUNTS)))
        np.add.at(likelihoods, (groups[rows] % self._pos_count, parts), terms)
        return SMOOTHING_COUNTS[(self._shares_attribute @ likelihoods).argmax(2)]
