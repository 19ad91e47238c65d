"""The log-linear classifier with which both recipes choose among the lemmas of a homograph."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, batched, chain

import numpy as np
from scipy.sparse import csr_array

from ...models.lemmatizer.segment_softmax import compute_log_softmax
from ..lemmatizer.linear_weights import fit_softmax

type Example = Sequence[Mapping[str, float]]  # The feature values of each candidate, by name.

MAX_ITERATION_COUNT = 150
PREDICTION_BATCH_SIZE = 2000  # In examples. It bounds the memory that their features take.


class CandidateClassifier:
    """A softmax over the candidates of an example, fitted to `examples` on construction.

    `correct_indices` has the index of the correct candidate of each of `examples`.
    """

    def __init__(
        self, examples: Sequence[Example], correct_indices: Sequence[int], l2_penalty: float
    ) -> None:
        names = dict.fromkeys(chain.from_iterable(chain.from_iterable(examples)))
        self._columns = {name: column for column, name in enumerate(names)}
        is_correct = [
            index == correct_index
            for example, correct_index in zip(examples, correct_indices, strict=True)
            for index in range(len(example))
        ]
        self._weights = fit_softmax(
            self._build_matrix(examples),
            np.array(list(map(len, examples))),
            np.array(is_correct),
            np.zeros(len(names)),
            l2_penalty,
            max_iterations=MAX_ITERATION_COUNT,
        )

    def predict_candidates(self, examples: Iterable[Example]) -> Iterator[tuple[int, float]]:
        """Yield the index and the probability of the best candidate of each of `examples`."""
        for batch in batched(examples, PREDICTION_BATCH_SIZE, strict=False):
            counts = np.array(list(map(len, batch)))
            scores = compute_log_softmax(self._build_matrix(batch) @ self._weights, counts)
            for probabilities in np.split(np.exp(scores), np.cumsum(counts)[:-1]):
                yield int(probabilities.argmax()), float(probabilities.max())

    def _build_matrix(self, examples: Iterable[Example]) -> csr_array:
        """Return a row for each candidate, without the features that no training example has."""
        columns = self._columns
        rows = [
            {columns[name]: value for name, value in features.items() if name in columns}
            for features in chain.from_iterable(examples)
        ]
        values = [value for row in rows for value in row.values()]
        offsets = list(accumulate(map(len, rows), initial=0))
        indices = list(chain.from_iterable(rows))
        return csr_array((values, indices, offsets), shape=(len(rows), len(columns)))
