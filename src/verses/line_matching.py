"""Find copies of a verse that word matching misses: respelled, divided differently or reworded.

Two lines are aligned letter by letter, under a spelling model learned from the corpus. No fixed
similarity threshold separates copies from merely similar lines in every language and genre, so a
pair is scored by its *margin*: how far its similarity exceeds the *background* similarity of its
two verses to their other neighbours. A scribe's rewording has a wide margin over unrelated lines.
A formula with one word replaced has no margin over the formula's other occurrences.
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from ..data.cleaning import fold_spelling
from ..kernels.jit import allocation_free_kernel
from ..kernels.packed import pack_texts
from ..kernels.pairs import Pairs, merge_pairs
from ..kernels.ragged import compute_offsets
from ..kernels.search.sketches import SketchSearchSettings, find_candidate_pairs, sketch_lines
from ..kernels.threads import run_in_threads
from .spelling import SpellingModel, fit_spelling_model, initialize_spelling_model, normalize_lines
from .word_search import WordSearch, compute_prose_similarities

MIN_VERSES = 40  # With fewer, every pair has a wide margin.
_CANDIDATE_SEARCH = SketchSearchSettings(k=16, min_similarity=0.05, round_count=24)
_NGRAM_RANGE = (1, 3)
# A verse's background is its mean similarity to its neighbours of these ranks.
_BACKGROUND_RANKS = range(5, 12)
_MIN_BACKGROUND = 0.2  # The similarity that lines have by chance.
# Margins are interpolated to scores of the rules: 0, and the loose, default and tight thresholds.
_MARGIN_KNOTS = (0, 0.23, 0.32, 0.9)
_SCORE_KNOTS = (0, 0.6, 0.75, 0.9)

_SEARCH_ROUNDS = 2
_FITS_PER_SEARCH = 2
_MAX_TRAINING_VERSES = 3000  # The spelling model is fitted to the pairs of this many verses.
_MIN_TRAINING_MARGIN = 0.3

# The "poems" are taken to be files of many versions if more than this fraction and this number of
# the confident pairs have both verses in one poem.
_MIN_CONFIDENT_SCORE = 0.8
_MAX_SAME_POEM_FRACTION = 0.8
_MAX_SAME_POEM_PAIRS = 5

_JUMP_COST = 2.0  # Of ending an alignment and resuming it later, in letters.
# The shorter line's weight in a pair's length. It lets a fragment match the complete line.
_SHORTER_LINE_WEIGHT = 0.7
_MAX_ALIGNED_LETTERS = 400  # A longer line is compared as prose.
_BATCH_SIZE = 1 << 14


class LineSearch(WordSearch):
    """A word search that also links clusters by aligning their representatives as whole lines."""

    def link_clusters(self, representatives: np.ndarray, threshold: float) -> Pairs:
        text_indices = np.unique(representatives)
        texts = [self.texts[index] for index in text_indices.tolist()]
        line_pairs = find_pairs_with_margins(texts).map_indices(text_indices)
        line_pairs.similarity[:] = np.interp(line_pairs.similarity, _MARGIN_KNOTS, _SCORE_KNOTS)
        line_pairs = line_pairs.select(line_pairs.similarity > np.float32(threshold))
        word_pairs = super().link_clusters(representatives, threshold)
        return merge_pairs(word_pairs, self._drop_same_poem_pairs(line_pairs, representatives))

    def detect_unrelated_pairs(self, pairs: Pairs, threshold: float) -> np.ndarray:
        return np.zeros(pairs.size, bool)  # Copies need not have any similarly spelled word.

    def _drop_same_poem_pairs(self, pairs: Pairs, representatives: np.ndarray) -> Pairs:
        """Drop the pairs whose two clusters occur in the same poem.

        Copies of a verse replace each other, so two wordings in one poem are different verses.
        That is not true if a "poem" is a file of many versions, in which case all pairs are kept.
        """
        text_indices, poem_indices = self.poem_memberships
        occurs_in_poem = csr_array(
            (np.ones(len(text_indices), bool), (representatives[text_indices], poem_indices)),
            (len(representatives), poem_indices.max(initial=0) + 1),
        )
        common_poems = occurs_in_poem[pairs.first].multiply(occurs_in_poem[pairs.second])
        same_poem_mask = np.diff(common_poems.indptr) > 0
        confident_mask = pairs.similarity > _MIN_CONFIDENT_SCORE
        max_count = max(_MAX_SAME_POEM_FRACTION * confident_mask.sum(), _MAX_SAME_POEM_PAIRS)
        if same_poem_mask[confident_mask].sum() > max_count or len(np.unique(poem_indices)) < 2:
            return pairs
        return pairs.select(~same_poem_mask)


def find_pairs_with_margins(texts: Sequence[str]) -> Pairs:
    """Return candidate pairs of the distinct `texts`, with margins of at most 1 as similarities."""
    if len(texts) < MIN_VERSES:
        return Pairs.create_empty()
    model = initialize_spelling_model(pack_texts([fold_spelling(text) or text for text in texts]))
    sampling_step = -(-len(texts) // _MAX_TRAINING_VERSES)
    sample_mask = np.arange(len(texts)) % sampling_step == 0
    for _ in range(_SEARCH_ROUNDS):
        sketches = sketch_lines(normalize_lines(model), *_NGRAM_RANGE)
        pairs = find_candidate_pairs(sketches, _CANDIDATE_SEARCH)
        del sketches  # Lowers the peak memory of the alignment.
        sample = pairs.select(sample_mask[pairs.first] | sample_mask[pairs.second])
        for _ in range(_FITS_PER_SEARCH):
            _score_lines(texts, model, sample)
            backgrounds = np.where(sample_mask, _compute_backgrounds(sample, len(texts)), 0)
            pair_backgrounds = np.maximum(backgrounds[sample.first], backgrounds[sample.second])
            margins = _compute_margins(sample.similarity, pair_backgrounds)
            model = fit_spelling_model(model, sample.select(margins > _MIN_TRAINING_MARGIN))
    _score_lines(texts, model, pairs)
    backgrounds = _compute_backgrounds(pairs, len(texts))
    pair_backgrounds = (backgrounds[pairs.first] + backgrounds[pairs.second]) / 2
    return pairs._replace(similarity=_compute_margins(pairs.similarity, pair_backgrounds))


def _compute_margins(similarities: np.ndarray, backgrounds: np.ndarray) -> np.ndarray:
    margins = (similarities - backgrounds) / np.sqrt(np.maximum(1 - backgrounds, 1e-3))
    return margins.astype(np.float32)


def _compute_backgrounds(pairs: Pairs, text_count: int) -> np.ndarray:
    """Return each text's background similarity, shape [text_count]."""
    # A key is a text's index followed by a 16-bit distance, so one sort ranks all neighbours.
    keys = np.append(pairs.first, pairs.second).astype(np.int64)
    distances = np.tile((0xFFFF * (1 - pairs.similarity.clip(0, 1))).astype(np.uint16), 2)
    starts = compute_offsets(np.bincount(keys, minlength=text_count), np.int64)
    keys <<= 16
    keys |= distances
    keys.sort()
    similarity_sums = np.zeros(text_count)
    for rank in _BACKGROUND_RANKS:
        text_indices = np.flatnonzero(np.diff(starts) > rank)
        similarity_sums[text_indices] += 1 - (keys[starts[text_indices] + rank] & 0xFFFF) / 0xFFFF
    return np.maximum(similarity_sums / len(_BACKGROUND_RANKS), _MIN_BACKGROUND)


def _score_lines(texts: Sequence[str], model: SpellingModel, pairs: Pairs) -> None:
    """Set `pairs.similarity` by aligning the lines, or for long lines by comparing as prose."""

    def score_batch(start: int) -> None:
        buffers = np.empty((4, _MAX_ALIGNED_LETTERS), np.float32)
        _align_lines(model, pairs.select(slice(start, start + _BATCH_SIZE)), buffers)

    run_in_threads(score_batch, range(0, pairs.size, _BATCH_SIZE), "Matching lines")
    is_prose = model.lines.lengths > _MAX_ALIGNED_LETTERS
    prose_indices = np.flatnonzero(is_prose[pairs.first] | is_prose[pairs.second])
    pairs.similarity[prose_indices] = compute_prose_similarities(texts, pairs.select(prose_indices))


@allocation_free_kernel(fastmath=True)
def _align_lines(model: SpellingModel, pairs: Pairs, buffers: np.ndarray) -> None:
    """Set each pair's similarity to its best alignment's score, relative to the lines' weight.

    An alignment gains the weight of its matched letters, and pays for skipped letters and jumps.
    `buffers` has shape [4, _MAX_ALIGNED_LETTERS], and pairs with a longer line are skipped.

    The dynamic programming matrix is computed a row at a time. `open_scores[j]` is the best score
    of an alignment that reaches column j, and `closed_scores[j]` of one that ends there or earlier.
    """
    (letters, starts), letter_ids, context_ids = model.lines, model.letter_ids, model.context_ids
    open_scores, closed_scores = buffers[0], buffers[1]
    b_weights, b_skip_costs = buffers[2], buffers[3]
    jump_cost, zero = np.float32(_JUMP_COST), np.float32(0)
    for pair in range(len(pairs.first)):
        a_start, a_end = starts[pairs.first[pair]], starts[pairs.first[pair] + 1]
        b_start, b_end = starts[pairs.second[pair]], starts[pairs.second[pair] + 1]
        if max(a_end - a_start, b_end - b_start) > _MAX_ALIGNED_LETTERS:
            continue
        a_total_weight = b_total_weight = open_score = closed_score = zero
        for j in range(np.uint64(b_end - b_start)):
            b_letter = np.uint64(b_start) + j
            b_weights[j] = model.surprisals[b_letter] * model.context_weights[context_ids[b_letter]]
            open_scores[j], closed_scores[j] = -jump_cost, zero
            b_skip_costs[j] = model.skip_costs[context_ids[b_letter]]
            b_total_weight += b_weights[j]
        for a_letter in range(np.uint64(a_start), np.uint64(a_end)):
            a_weight = model.surprisals[a_letter] * model.context_weights[context_ids[a_letter]]
            a_skip_cost = model.skip_costs[context_ids[a_letter]]
            similarities = model.letter_similarities[letter_ids[a_letter]]
            a_total_weight += a_weight
            diagonal_score = zero if a_letter == np.uint64(a_start) else -jump_cost
            open_score, closed_score = -jump_cost, zero
            for j in range(np.uint64(b_end - b_start)):
                b_letter = np.uint64(b_start) + j
                is_equal = letters[a_letter] == letters[b_letter]
                similarity = np.float32(1) if is_equal else similarities[letter_ids[b_letter]]
                match_score = diagonal_score + similarity * (a_weight + b_weights[j])
                diagonal_score = open_scores[j]
                score_from_previous_row = max(match_score, diagonal_score - a_skip_cost)
                closed_score = max(closed_score, max(closed_scores[j], score_from_previous_row))
                closed_scores[j] = closed_score
                open_score = max(
                    max(score_from_previous_row, closed_score - jump_cost),
                    open_score - b_skip_costs[j],
                )
                open_scores[j] = open_score
        min_weight = min(a_total_weight, b_total_weight)
        max_weight = max(a_total_weight, b_total_weight)
        pair_weight = _SHORTER_LINE_WEIGHT * min_weight + (1 - _SHORTER_LINE_WEIGHT) * max_weight
        pairs.similarity[pair] = min(1, open_score / (2 * pair_weight))
