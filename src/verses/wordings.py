"""Represent a clustered corpus as arrays, for comparing poems and for writing an index."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..data.cleaning import clean_verses
from ..data.documents import HEADING, Poem
from ..kernels.pairs import Pairs
from ..kernels.ragged import compute_offsets
from .clustering import Clustering
from .levels import LEVELS
from .vocabulary import Vocabulary


@dataclass
class ClusteredVerses:
    """The verses that contain a letter. A *wording* is a distinct cleaned verse.

    Attributes:
        starts: Each poem's offset in `line_wordings`, shape [poem_count + 1].
        line_wordings: Each verse's wording ID, shape [verse_count].
        wordings: The wordings' texts by ID, the most frequent first.
        words: The wordings' vocabulary.
        clusters: By level, each wording's cluster, shape [wording_count]. A cluster's ID is that
            of its most frequent wording.
        edges: The clustering's scored pairs, as wording IDs.
        headings: Each poem's headings, joined and cleaned.
    """

    starts: np.ndarray
    line_wordings: np.ndarray
    wordings: list[str]
    words: Vocabulary
    clusters: dict[str, np.ndarray]
    edges: Pairs
    headings: list[str]

    @classmethod
    def from_clustering(cls, poems: Sequence[Poem], clustering: Clustering) -> Self:
        order = np.argsort(-clustering.occurrences, kind="stable")
        wording_ids = np.argsort(order).astype(np.int32)
        has_letters = clustering.positions >= 0
        poem_starts = compute_offsets(np.array([len(poem.verses) for poem in poems], np.int64))
        wordings = [clustering.texts[index] for index in order.tolist()]
        clusters = {}
        for level in LEVELS:
            _, first_members, cluster_indices = np.unique(
                clustering.labels[level][order], return_index=True, return_inverse=True
            )
            clusters[level] = first_members[cluster_indices].astype(np.int32)
        return cls(
            starts=compute_offsets(has_letters)[poem_starts],
            line_wordings=wording_ids[clustering.positions[has_letters]],
            wordings=wordings,
            words=Vocabulary.from_wordings(wordings),
            clusters=clusters,
            edges=clustering.edges.map_indices(wording_ids),
            headings=clean_verses([_join_headings(poem) for poem in poems]),
        )

    def get_poem_text(self, poem_index: int) -> str:
        """Return the poem's cleaned verses, one on each line."""
        wording_ids = self.line_wordings[self.starts[poem_index] : self.starts[poem_index + 1]]
        return "\n".join(map(self.wordings.__getitem__, wording_ids.tolist()))


def _join_headings(poem: Poem) -> str:
    return " ".join([line.text for line in poem.lines if line.kind == HEADING])
