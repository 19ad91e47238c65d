"""Partition a corpus by language, so that each language is clustered as it would be alone.

Finnic poems are detected first. Among the others, the letter trigrams of the long poems determine
the number of languages, and each poem joins the most similar long poem. Two spellings can differ as
much as two languages, so groups that have many verses in common are finally merged.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from ..data.cleaning import fold_spelling
from ..kernels.ngrams import build_ngram_vectors
from ..kernels.packed import pack_texts
from ..kernels.pairs import Pairs
from ..kernels.search.sketches import (
    SketchSearchSettings,
    compute_sketch_similarities,
    find_candidate_pairs,
    sketch_lines,
)
from .finnic import detect_finnic_verses
from .texts import DistinctVerses

_FINNIC = 0  # The language ID of Finnic verses, before languages are merged.
_MIN_LONG_POEM_VERSES = 100
_MAX_LONG_POEMS = 200
_MIN_SAME_LANGUAGE_COSINE = 0.92  # Between the trigram counts of two long poems.
_PARALLEL_SEARCH = SketchSearchSettings(k=3, min_similarity=0.25, round_count=12)
_MIN_SHARED_VERSE_SIMILARITY = 0.45  # Between the sketches of two verses.
# Two languages are merged if more than this fraction of either one's verses is shared. The
# threshold is higher for Finnic, which is detected more reliably.
_MIN_SHARED_FRACTION = 0.02
_MIN_SHARED_FRACTION_WITH_FINNIC = 0.2


class Languages(NamedTuple):
    """The partition of a corpus. Language IDs start at 0, and may have gaps.

    Attributes:
        verse_languages: The language of each input verse, shape [verse_count].
        text_languages: The language in which each distinct verse is most frequent, [text_count].
        parallels: Pairs of similar distinct verses that have different languages.
    """

    verse_languages: np.ndarray
    text_languages: np.ndarray
    parallels: Pairs


def assign_single_language(corpus: DistinctVerses) -> Languages:
    verse_languages = np.zeros(len(corpus.positions), np.int32)
    return Languages(verse_languages, np.zeros(len(corpus.texts), np.int32), Pairs.create_empty())


def detect_languages(corpus: DistinctVerses, poem_indices: np.ndarray) -> Languages:
    """Partition `corpus`, given each input verse's poem in `poem_indices`."""
    texts, _, positions = corpus
    has_letters = positions >= 0
    text_indices, poem_indices = positions[has_letters], poem_indices[has_letters]
    languages = np.full(len(text_indices), _FINNIC, np.int32)
    other_mask = ~detect_finnic_verses(texts, text_indices, poem_indices)
    other_languages = _group_by_trigrams(texts, text_indices[other_mask], poem_indices[other_mask])
    languages[other_mask] = _FINNIC + 1 + other_languages
    if languages.min() == languages.max():
        return assign_single_language(corpus)

    text_languages = _find_majority_languages(text_indices, languages)
    sketches = sketch_lines(pack_texts(texts).map_letters(_fold_letter), min_n=2, max_n=3)
    parallels = find_candidate_pairs(sketches, _PARALLEL_SEARCH, text_languages)
    similarities = compute_sketch_similarities(sketches, parallels)
    close_parallels = parallels.select(similarities >= _MIN_SHARED_VERSE_SIMILARITY)
    merged_ids = _merge_languages(text_indices, languages, text_languages, close_parallels)
    languages = merged_ids[languages]

    text_languages = _find_majority_languages(text_indices, languages)
    verse_languages = np.zeros(len(positions), np.int32)
    verse_languages[has_letters] = languages
    cross_language_mask = text_languages[parallels.first] != text_languages[parallels.second]
    return Languages(verse_languages, text_languages, parallels.select(cross_language_mask))


def _fold_letter(letter: str) -> int:
    """Return the first code point of the spelling fold of `letter`, or -1 if that is empty."""
    return ord(folded[0]) if (folded := fold_spelling(letter)) else -1


def _group_by_trigrams(
    texts: Sequence[str], text_indices: np.ndarray, poem_indices: np.ndarray
) -> np.ndarray:
    """Group the long poems by language, and return for each verse the group nearest to its poem."""
    _, poem_indices, poem_sizes = np.unique(poem_indices, return_inverse=True, return_counts=True)
    long_poems = np.argsort(-poem_sizes, kind="stable")[:_MAX_LONG_POEMS]
    long_poems = long_poems[poem_sizes[long_poems] >= _MIN_LONG_POEM_VERSES]
    if len(long_poems) < 2:
        return np.zeros(len(text_indices), np.int32)
    vocabularies = []
    for poem_text_indices in np.split(text_indices, np.cumsum(poem_sizes)[:-1]):
        words = set(" ".join(texts[index] for index in poem_text_indices.tolist()).split())
        vocabularies.append(fold_spelling(f" {'  '.join(sorted(words))} "))
    trigram_counts = build_ngram_vectors(vocabularies, n=3, dim=None)
    profiles = trigram_counts[long_poems].astype(np.float64)
    # Excluding each occurrence's product with itself keeps the cosine from falling for short poems.
    norms = np.sqrt(np.maximum(1, profiles.multiply(profiles).sum(axis=1) - profiles.sum(axis=1)))
    projections = (trigram_counts @ profiles.T).toarray() / norms
    cosines = projections[long_poems] / norms[:, None]
    long_poem_languages = connected_components(cosines > _MIN_SAME_LANGUAGE_COSINE)[1]
    return long_poem_languages[projections.argmax(axis=1)][poem_indices]


def _find_majority_languages(text_indices: np.ndarray, languages: np.ndarray) -> np.ndarray:
    """Return each text's most frequent language, given each verse's text and language."""
    majority_languages, max_counts = np.zeros((2, text_indices.max() + 1), np.int32)
    for language in np.unique(languages):
        counts = np.bincount(text_indices[languages == language], minlength=len(max_counts))
        majority_languages = np.where(counts > max_counts, language, majority_languages)
        max_counts = np.maximum(counts, max_counts)
    return majority_languages


def _merge_languages(
    text_indices: np.ndarray,
    languages: np.ndarray,
    text_languages: np.ndarray,
    close_parallels: Pairs,
) -> np.ndarray:
    """Return a new ID for each language, which is equal for languages that share many verses.

    A verse is shared with a language that has a close parallel, or the same text more often.
    `text_indices` and `languages` have shape [verse_count], and `text_languages` [text_count].
    """
    text_count, language_count = len(text_languages), languages.max() + 1
    shared_texts = np.concatenate([close_parallels.first, close_parallels.second, text_indices])
    counterparts = np.concatenate([close_parallels.second, close_parallels.first, text_indices])
    is_shared_with = csr_array(
        (np.ones(len(shared_texts), bool), (shared_texts, text_languages[counterparts])),
        (text_count, language_count),
    )
    occurrences = csr_array(
        (np.ones(len(text_indices)), (languages, text_indices)), (language_count, text_count)
    )
    shared_counts = (occurrences @ is_shared_with).toarray()
    min_fractions = np.full((language_count, language_count), _MIN_SHARED_FRACTION)
    min_fractions[_FINNIC] = min_fractions[:, _FINNIC] = _MIN_SHARED_FRACTION_WITH_FINNIC
    return connected_components(shared_counts > min_fractions * np.bincount(languages)[:, None])[1]
