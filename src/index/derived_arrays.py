"""Computes the arrays that a build stores, and that a migration derives from an earlier format."""

from collections.abc import Sequence

import numpy as np

from ..data.cleaning import clean_verses
from ..verses.vocabulary import Vocabulary
from .serialization import PARAGRAPH_PREFIX, serialize_vocabulary

# A format that does not mark prose gives a paragraph as a verse. Few real verses are this long.
MIN_PARAGRAPH_WORDS = 12


def find_long_verses(line_wordings: np.ndarray, token_starts: np.ndarray) -> np.ndarray:
    """Return the line numbers of the verses that have at least `MIN_PARAGRAPH_WORDS` words."""
    return np.flatnonzero((np.diff(token_starts) >= MIN_PARAGRAPH_WORDS)[line_wordings])


def build_paragraph_arrays(line_numbers: np.ndarray, texts: Sequence[str]) -> dict[str, np.ndarray]:
    """Return the vocabulary of the paragraphs, which are the prose lines and the long verses.

    The arguments are in reading order. Each paragraph with a letter is one wording of the
    vocabulary, even if it is repeated, so the vocabulary's tokens are the running text.
    """
    cleaned_texts = clean_verses(texts)
    letter_mask = np.fromiter(map(bool, cleaned_texts), bool, len(cleaned_texts))
    vocabulary = Vocabulary.from_wordings(list(filter(None, cleaned_texts)))
    arrays = {"lines": line_numbers[letter_mask].astype(np.int32)}
    arrays |= serialize_vocabulary(vocabulary)
    return {PARAGRAPH_PREFIX + name: array for name, array in arrays.items()}


def select_wording_examples(line_wordings: np.ndarray, line_lengths: np.ndarray) -> np.ndarray:
    """Return the number of each wording's shortest line, which has the fewest editorial marks."""
    packed_lines = line_lengths.astype(np.int64) << 32 | np.arange(len(line_wordings))
    shortest = np.full(line_wordings.max(initial=-1) + 1, np.iinfo(np.int64).max)
    np.minimum.at(shortest, line_wordings, packed_lines)
    return shortest.astype(np.int32)
