"""Represent texts as bags of character n-grams (section 3.1 of the verse paper)."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from ..errors import MouvanceError
from .jit import kernel
from .packed import PackedTexts, pack_texts

WEIGHTINGS = ("plain", "sqrt", "binary")
MAX_N = 8
MAX_DIM = 100_000
_MAX_CHARACTERS = 2**31 - 1  # The CSR matrix has 32-bit indices.
_CODE_POINT_COUNT = 0x110000
# Greater than any code point, so keys are exact up to trigrams, and 64-bit hashes for larger n.
_KEY_BASE = np.uint64(2_097_143)
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def build_ngram_vectors(
    texts: Sequence[str],
    n: int = 2,
    dim: int | None = 300,
    weighting: str = "plain",
    occurrences: np.ndarray | None = None,
) -> csr_array:
    """Return an unnormalized row for each cleaned text, over the `dim` most frequent n-grams.

    `dim=None` means MAX_DIM. `occurrences`, shape [text_count], is the number of times that each
    text counts in the n-grams' frequencies; the default is once.
    """
    validate_ngram_settings(n, dim, weighting)
    counts, keys = _count_ngrams(texts, n)
    frequencies = (np.ones(len(texts)) if occurrences is None else occurrences) @ counts
    vectors = counts[:, np.lexsort((keys, -frequencies))[: dim or MAX_DIM]]
    if weighting == "sqrt":
        vectors.data = np.sqrt(vectors.data)
    elif weighting == "binary":
        vectors.data = np.sign(vectors.data)
    return vectors


def validate_ngram_settings(n: int, dim: int | None, weighting: str) -> None:
    if not 1 <= n <= MAX_N:
        raise MouvanceError(f"n must be between 1 and {MAX_N}, got {n}")
    if dim is not None and not 1 <= dim <= MAX_DIM:
        raise MouvanceError(f"dim must be between 1 and {MAX_DIM:,}, got {dim}")
    if weighting not in WEIGHTINGS:
        raise MouvanceError(f"weighting must be one of {', '.join(WEIGHTINGS)}, got {weighting}")


def _count_ngrams(texts: Sequence[str], n: int) -> tuple[csr_array, np.ndarray]:
    """Return the counts, shape [text_count, ngram_count], and a corpus-independent key a column."""
    packed_texts = pack_texts(texts)
    letter_count = len(packed_texts.letters)
    if letter_count > _MAX_CHARACTERS:
        raise MouvanceError(
            f"the corpus must have at most {_MAX_CHARACTERS:,} characters, got {letter_count:,}"
        )
    alphabet_mask = np.zeros(_CODE_POINT_COUNT, np.bool_)
    alphabet_mask[packed_texts.letters] = True
    max_ngram_count = min(int(np.count_nonzero(alphabet_mask)) ** n, letter_count)
    hash_table = np.zeros(2 << max_ngram_count.bit_length(), np.int32)
    keys = np.zeros(max_ngram_count, np.uint64)
    last_entries = np.zeros(max_ngram_count, np.int32)
    indptr = np.zeros(len(texts) + 1, np.int32)
    indices, data = np.empty(letter_count, np.int32), np.empty(letter_count, np.float32)
    ngram_count = _fill_counts(
        packed_texts, n, hash_table, keys, last_entries, indptr, indices, data
    )
    entry_count = indptr[-1]
    shape = len(texts), ngram_count
    counts = csr_array((data[:entry_count], indices[:entry_count], indptr), shape)
    return counts, keys[:ngram_count].copy()


@kernel
def _fill_counts(
    texts: PackedTexts,
    n: int,
    hash_table: np.ndarray,
    keys: np.ndarray,
    last_entries: np.ndarray,
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
) -> int:
    """Fill a CSR matrix with the n-gram counts of `texts`, and return its number of columns.

    Args:
        texts: One text for each row.
        n: The n-gram length.
        hash_table: A zeroed open-addressing table from a key to its column + 1. Its length is a
            power of two.
        keys: Output, shape [max_ngram_count]: each column's key.
        last_entries: A zeroed buffer, shape [max_ngram_count], for each column's last entry + 1.
        indptr: Output, shape [text_count + 1]: each row's first entry.
        indices: Output, shape [letter_count]: each entry's column.
        data: Output, shape [letter_count]: each entry's count.
    """
    letters, starts = texts
    column_count = entry_count = 0
    slot_mask = len(hash_table) - 1
    for row in range(len(starts) - 1):
        for start in range(starts[row], starts[row + 1] - n + 1):
            key = np.uint64(0)
            for offset in range(n):
                key = key * _KEY_BASE + np.uint64(letters[start + offset])
            slot = np.int64((key * _HASH_MULTIPLIER) >> np.uint64(32)) & slot_mask
            while hash_table[slot] and keys[hash_table[slot] - 1] != key:
                slot = (slot + 1) & slot_mask
            if not hash_table[slot]:
                keys[column_count] = key
                column_count += 1
                hash_table[slot] = column_count
            column = hash_table[slot] - 1
            if last_entries[column] > indptr[row]:
                data[last_entries[column] - 1] += 1
            else:
                indices[entry_count], data[entry_count] = column, 1
                entry_count += 1
                last_entries[column] = entry_count
        indptr[row + 1] = entry_count
    return column_count
