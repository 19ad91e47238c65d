"""Find each verse's nearest neighbours by the paper's cosine of character n-gram counts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from ..data.cleaning import restore_spelling
from ..data.files import StrPath, open_output
from ..data.tables import get_table_format, write_table
from ..kernels.pairs import Pairs
from ..kernels.search.nearest import search_neighbours
from .methods import CosineMethod, SearchSettings
from .texts import deduplicate_verses

_DECIMALS = 6
_ROWS_PER_BATCH = 1 << 16


class Neighbour(NamedTuple):
    """One row of the table of neighbours.

    Attributes:
        text_1: The cleaned query verse.
        text_2: Its cleaned neighbour.
        similarity: Their cosine, rounded to six decimals.
    """

    text_1: str
    text_2: str
    similarity: float


@dataclass
class Neighbours:
    """Pairs of cleaned verses, sorted by the first verse and then by descending similarity.

    Iterating gives a named tuple `(text_1, text_2, similarity)` for each pair.

    Attributes:
        first_texts: The distinct cleaned query verses.
        second_texts: The distinct cleaned verses of the searched corpus.
        pairs: The indices into those two lists, and the cosines.
    """

    first_texts: list[str]
    second_texts: list[str]
    pairs: Pairs

    def __len__(self) -> int:
        return self.pairs.size

    def __iter__(self) -> Iterator[Neighbour]:
        for batch in self._iterate_batches():
            columns = (column.tolist() for column in batch)
            for first, second, similarity in zip(*columns, strict=True):
                yield Neighbour(
                    self.first_texts[first],
                    self.second_texts[second],
                    round(similarity, _DECIMALS),
                )

    def write_table(self, path: StrPath | None = None) -> None:
        """Write the pairs as a table with the columns `text_1`, `text_2` and `similarity`.

        Args:
            path: The output file, whose extension selects the format, or None for standard output.

        Raises:
            MouvanceError: If the table cannot be written in that format or to that path.
        """
        separator = {"tsv": "\t", "csv": ","}.get(get_table_format(path))
        if separator is None:
            write_table(path, Neighbour._fields, self)
            return
        # Cleaned verses contain only letters and spaces, so they need no quoting, and millions of
        # rows can be joined directly.
        first_texts = np.array(self.first_texts, object)
        second_texts = np.array(self.second_texts, object)
        with open_output(path) as file:
            file.write(separator.join(Neighbour._fields) + "\n")
            for batch in self._iterate_batches():
                values, value_indices = np.unique(batch.similarity, return_inverse=True)
                row_ends = [f"{separator}{round(value, _DECIMALS)}\n" for value in values.tolist()]
                fragments = np.empty((batch.size, 4), object)
                fragments[:, 0] = first_texts[batch.first]
                fragments[:, 1] = separator
                fragments[:, 2] = second_texts[batch.second]
                fragments[:, 3] = np.array(row_ends, object)[value_indices]
                file.write("".join(fragments.ravel().tolist()))

    def _iterate_batches(self) -> Iterator[Pairs]:
        for start in range(0, len(self), _ROWS_PER_BATCH):
            yield self.pairs.select(slice(start, start + _ROWS_PER_BATCH))


def find_neighbours(
    verses: Sequence[str],
    against: Sequence[str] | None = None,
    settings: SearchSettings | None = None,
) -> Neighbours:
    """Find the pairs of verses whose n-gram cosine is above a threshold.

    Args:
        verses: The query verses as written; they are cleaned here.
        against: The verses to search. If None, `verses` are compared with each other, and each
            pair is listed once.
        settings: The search settings, or None for the defaults.

    Returns:
        The pairs of distinct cleaned verses, with their cosines.

    Raises:
        MouvanceError: If the back end is not installed, or the corpus exceeds the size limit.

    Example:
        >>> [pair] = find_neighbours(["Savu saarella palaa", "savu saarella palaavi", "tuli"])
        >>> pair.text_1, pair.text_2
        ('savu saarella palaa', 'savu saarella palaavi')
    """
    method = CosineMethod(settings or SearchSettings())
    if against is None:
        texts, occurrences, _ = deduplicate_verses(verses)
        pairs = method.find_edges(texts, occurrences, method.alpha)
        texts = restore_spelling(texts, verses)
        return Neighbours(texts, texts, pairs.rank_neighbours())
    texts, occurrences, positions = deduplicate_verses([*verses, *against])
    query_indices, corpus_indices = (
        np.unique(indices[indices >= 0]) for indices in np.split(positions, [len(verses)])
    )
    vectors = csr_array(method.build_vectors(texts, occurrences))
    # A verse with none of the selected n-grams must still find itself, so it gets an extra column.
    common_indices = np.intersect1d(query_indices, corpus_indices, assume_unique=True)
    zero_rows = common_indices[np.diff(vectors.indptr)[common_indices] == 0]
    extra_columns = csr_array(
        (np.ones(len(zero_rows), np.float32), (zero_rows, np.arange(len(zero_rows)))),
        (len(texts), len(zero_rows)),
    )
    vectors = hstack([vectors, extra_columns], "csr")
    k, backend = method.settings.k, method.settings.backend
    pairs = search_neighbours(
        vectors[query_indices], vectors[corpus_indices], method.alpha, k, backend
    )
    texts = restore_spelling(texts, [*verses, *against])
    return Neighbours(
        [texts[index] for index in query_indices],
        [texts[index] for index in corpus_indices],
        pairs.rank_neighbours(),
    )
