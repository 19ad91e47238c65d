"""Finds short texts inside paragraphs: in prose lines, and in verses as long as prose.

A text's candidates are the occurrences of its rarest pairs of adjacent word stems. A candidate is
a match if the words around it, as many as the text has, have nearly the text's letters. The
paragraphs of one poem are one running text, so a match can cross a line break.
"""

from collections.abc import Sequence
from itertools import count, pairwise, repeat
from typing import NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Indel

from ...data.cleaning import fold_spelling
from ...kernels.ragged import compute_offsets, concatenate_ranges
from ..store import Index
from .lookup import cache_per_index, sort_unique

STEM_LENGTH = 4  # In folded letters.
SEEDS_PER_TEXT = 3
MAX_SEED_OCCURRENCES = 200  # A more frequent pair is a seed only if the text has no rarer one.
MIN_SIMILARITY = 0.85  # The common subsequence's fraction of the folded letters.


class ProseMatches(NamedTuple):
    """Parallel arrays, with an item for each line that a match covers."""

    text_indices: np.ndarray
    line_numbers: np.ndarray
    word_ranges: np.ndarray  # Shape [item_count, 2]: the match's start and stop in cleaned words.


class _StemPairs(NamedTuple):
    number_by_stem: dict[str, int]
    keys: np.ndarray  # The sorted stem pairs of the paragraphs, each packed into an integer.
    positions: np.ndarray  # The token at which each pair starts.


def find_in_paragraphs(index: Index, cleaned_texts: Sequence[str]) -> ProseMatches:
    """Return the occurrences of those `cleaned_texts` that have at least two words."""
    vocabulary, token_starts = index.paragraph_vocabulary, index.paragraph_vocabulary.token_starts
    folded_texts = fold_spelling("\n".join(cleaned_texts)).split("\n")
    word_counts = np.array([text.count(" ") + 1 for text in folded_texts])
    text_indices, starts = _find_candidates(index, folded_texts, word_counts)

    # Clip each candidate to the poem in which its middle word is.
    paragraph_poems = _get_paragraph_poems(index)
    stops = starts + word_counts[text_indices]
    middles = ((starts + stops) // 2).clip(0, len(vocabulary.tokens) - 1)
    poems = paragraph_poems[np.searchsorted(token_starts, middles, "right") - 1]
    starts = np.maximum(starts, token_starts[np.searchsorted(paragraph_poems, poems)])
    stops = np.minimum(stops, token_starts[np.searchsorted(paragraph_poems, poems, "right")])

    tokens = vocabulary.tokens[concatenate_ranges(starts, stops - starts)].tolist()
    words = list(map(vocabulary.folds.__getitem__, tokens))
    offsets = compute_offsets(stops - starts).tolist()
    similarities = process.cpdist(
        [folded_texts[i] for i in text_indices.tolist()],
        [" ".join(words[start:stop]) for start, stop in pairwise(offsets)],
        scorer=Indel.normalized_similarity,
        score_cutoff=MIN_SIMILARITY,
    )
    match_mask = similarities > 0
    return _split_by_line(index, text_indices[match_mask], starts[match_mask], stops[match_mask])


def _find_candidates(
    index: Index, folded_texts: Sequence[str], word_counts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return each candidate's text index and the token position of its first word."""
    stem_pairs = _get_stem_pairs(index)
    stems = [word[:STEM_LENGTH] for word in " ".join(folded_texts).split(" ")]
    unknown_number = len(stem_pairs.number_by_stem)
    numbers = np.fromiter(
        map(stem_pairs.number_by_stem.get, stems, repeat(unknown_number)), np.int64
    )
    word_texts = np.repeat(np.arange(len(word_counts)), word_counts)
    pair_words = np.flatnonzero(word_texts[:-1] == word_texts[1:])
    keys = numbers[pair_words] << 32 | numbers[pair_words + 1]
    key_starts = np.searchsorted(stem_pairs.keys, keys)
    counts = np.searchsorted(stem_pairs.keys, keys, "right") - key_starts

    seeds = np.lexsort((counts, word_texts[pair_words]))
    is_rarest = np.diff(word_texts[pair_words[seeds]], prepend=-1) > 0
    seeds = seeds[(counts[seeds] > 0) & (is_rarest | (counts[seeds] <= MAX_SEED_OCCURRENCES))]
    seed_texts = word_texts[pair_words[seeds]]
    seeds = seeds[np.arange(len(seeds)) - np.searchsorted(seed_texts, seed_texts) < SEEDS_PER_TEXT]

    positions = stem_pairs.positions[concatenate_ranges(key_starts[seeds], counts[seeds])]
    seed_words = np.repeat(pair_words[seeds], counts[seeds])
    text_indices = word_texts[seed_words]
    # The stop position identifies a candidate as its start does, and is never negative.
    stops = positions + compute_offsets(word_counts)[text_indices + 1] - seed_words
    text_indices, stops = np.divmod(sort_unique(text_indices << 32 | stops), 1 << 32)
    return text_indices, stops - word_counts[text_indices]


def _split_by_line(
    index: Index, text_indices: np.ndarray, starts: np.ndarray, stops: np.ndarray
) -> ProseMatches:
    token_starts = index.paragraph_vocabulary.token_starts
    first_paragraphs = np.searchsorted(token_starts, starts, "right") - 1
    paragraph_counts = np.searchsorted(token_starts, stops) - first_paragraphs
    paragraphs = concatenate_ranges(first_paragraphs, paragraph_counts)
    token_ranges = np.repeat(np.column_stack((starts, stops)), paragraph_counts, axis=0)
    return ProseMatches(
        np.repeat(text_indices, paragraph_counts),
        index.paragraph_lines[paragraphs],
        (token_ranges - token_starts[paragraphs, None]).clip(0),
    )


@cache_per_index
def _get_paragraph_poems(index: Index) -> np.ndarray:
    return index.all_line_poems[index.paragraph_lines]


@cache_per_index
def _get_stem_pairs(index: Index) -> _StemPairs:
    vocabulary = index.paragraph_vocabulary
    stems = [fold[:STEM_LENGTH] for fold in vocabulary.folds]
    number_by_stem = dict(zip(dict.fromkeys(stems), count(), strict=False))
    numbers = np.fromiter(map(number_by_stem.__getitem__, stems), np.int64)[vocabulary.tokens]
    keys = numbers[:-1] << 32 | numbers[1:]
    positions = np.argsort(keys)
    return _StemPairs(number_by_stem, keys[positions], positions.astype(np.int32))
