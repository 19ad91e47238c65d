"""Mining hard negatives: different words with similar spellings, such as `savu` and `sauna`.

Singers occasionally substitute one such word for the other, so a shared slot is weak evidence that
two words are variants. The number of shared frames is better evidence: two forms of one word occur
in many of the same frames, and two different words in few.
"""

from collections.abc import Sequence

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Indel
from scipy.sparse import csr_array

from ...data.cleaning import fold_spelling
from .examples import pack_keys
from .slots import SlotFinder

MIN_FRAME_COUNT = 25  # Two rarer forms of one word may share no frame by chance.
_MAX_CANDIDATE_WORDS = 20_000  # All pairs of them are compared.
_MIN_SPELLING_SIMILARITY = 0.62  # Spelling alone distinguishes less similar words.
# As a fraction of the rarer word's frames. Forms of one word usually share a quarter or more.
_MAX_SHARED_FRAME_FRACTION = 0.1
_PREFIX_LENGTH = 3  # Words with the same prefix may be case forms that share no frame.
_MIN_CONTENT_WEIGHT = 0.5
_BLOCK_SIZE = 1000


def find_hard_negatives(
    vocabulary: Sequence[str], finder: SlotFinder, word_weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the key of each hard negative pair, and the frame count of its rarer word."""
    is_content_word = word_weights > _MIN_CONTENT_WEIGHT
    frame_matrix = _build_frame_matrix(finder, is_content_word)
    frame_counts = np.diff(frame_matrix.indptr) * is_content_word
    word_ids = np.sort(np.argsort(-frame_counts, kind="stable")[:_MAX_CANDIDATE_WORDS])
    word_ids = word_ids[frame_counts[word_ids] >= MIN_FRAME_COUNT]
    words = [vocabulary[word_id] for word_id in word_ids]
    folded_words = [fold_spelling(word) for word in words]
    # Fold each letter separately, because a doubled letter distinguishes `tuuli` from `tuli`.
    prefixes = np.array(["-".join(map(fold_spelling, word[:_PREFIX_LENGTH])) for word in words])

    key_blocks, count_blocks = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
    for start in range(0, len(word_ids), _BLOCK_SIZE):
        block = slice(start, start + _BLOCK_SIZE)
        similarities = process.cdist(
            folded_words[block], folded_words, scorer=Indel.normalized_similarity
        )
        rows, columns = np.nonzero(np.triu(similarities > _MIN_SPELLING_SIMILARITY, start + 1))
        first_words, second_words = word_ids[rows + start], word_ids[columns]
        overlaps = (frame_matrix[word_ids[block]] @ frame_matrix[word_ids].T).toarray()
        min_frame_counts = np.minimum(frame_counts[first_words], frame_counts[second_words])
        is_negative = overlaps[rows, columns] < _MAX_SHARED_FRAME_FRACTION * min_frame_counts
        is_negative &= prefixes[rows + start] != prefixes[columns]
        key_blocks.append(pack_keys(first_words[is_negative], second_words[is_negative]))
        count_blocks.append(min_frame_counts[is_negative])
    return np.concatenate(key_blocks), np.concatenate(count_blocks)


def _build_frame_matrix(finder: SlotFinder, is_content_word: np.ndarray) -> csr_array:
    """Return a binary [word_count, frame_count] matrix of the frames in which each word occurs.

    Here a frame is the sum of the stem hashes of the verse's other content words.
    """
    verse_starts, word_ids = finder.verses
    stem_hashes = (finder.stem_hashes * is_content_word)[word_ids]
    verse_hashes = np.add.reduceat(stem_hashes, verse_starts[:-1])
    frames = np.repeat(verse_hashes, np.diff(verse_starts)) - stem_hashes
    has_frame = frames > 0
    unique_frames, frame_ids = np.unique(frames[has_frame], return_inverse=True)
    entries = np.ones(len(frame_ids), np.float32), (word_ids[has_frame], frame_ids)
    return csr_array(entries, (len(is_content_word), len(unique_frames))).sign()
