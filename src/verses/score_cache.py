"""Cache the scores of verse pairs, most of which recur when a corpus is clustered again."""

from collections.abc import Callable
from threading import Lock

import numpy as np

from ..kernels.pairs import Pairs


class ScoreCache:
    """A thread-safe map from ordered pairs of indices to their scores, as two sorted arrays."""

    def __init__(self) -> None:
        self._lock = Lock()
        # The last key exceeds that of every pair, so that a binary search stays within bounds.
        self._keys = np.array([np.iinfo(np.int64).max])
        self._scores = np.zeros(1, np.float32)

    def fill_scores(self, pairs: Pairs, score_pairs: Callable[[Pairs], None]) -> None:
        """Set `pairs.similarity` in place, passing only the uncached pairs to `score_pairs`."""
        keys = pairs.first.astype(np.int64) << 32 | pairs.second
        with self._lock:  # Held while scoring, so that two threads do not score the same pairs.
            positions = np.searchsorted(self._keys, keys)
            pairs.similarity[:] = self._scores[positions]
            missing_indices = np.flatnonzero(self._keys[positions] != keys)
            missing_indices = missing_indices[np.argsort(keys[missing_indices], kind="stable")]
            missing_pairs = pairs.select(missing_indices)
            score_pairs(missing_pairs)
            pairs.similarity[missing_indices] = missing_pairs.similarity
            insertion_indices = positions[missing_indices]
            self._keys = np.insert(self._keys, insertion_indices, keys[missing_indices])
            self._scores = np.insert(self._scores, insertion_indices, missing_pairs.similarity)
