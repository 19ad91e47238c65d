"""A pair hidden Markov model (HMM) that scores whether one line or word is a copy of another.

The model has four states. In *copy*, the scribe reproduces the text character by character, in his
own spelling. In *rewrite*, he replaces a stretch of text, in *delete* he omits one, and in *insert*
he adds one. The score is the log-likelihood ratio of this model against two independent texts. A
shared rare word therefore counts for more than a common one, and a line that is mostly a lacuna
scores about zero.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import Levenshtein

from ..kernels.arrays import Floats, Indices
from ..kernels.jit import kernel
from ..kernels.threads import run_in_threads
from .character_model import compute_rarities
from .witness import FIRST_LETTER_CODE, LACUNA, LACUNA_CODE, SPACE_CODE, EncodedLines, encode_lines

# The odds of a longer text could overflow, and the cost is quadratic in the length.
MAX_HMM_TEXT_LENGTH = 140

# The spelling model's prior, and how it is updated.
PRIOR_IDENTITY_PROBABILITY = 0.88  # That a character is copied unchanged.
PRIOR_INDEL_PROBABILITY = 0.04  # That a single character is deleted; likewise that one is inserted.
PRIOR_CHARACTER_COUNT = 30.0  # The weight of the prior, in observations of each character.
FREQUENCY_PSEUDOCOUNT = 3.0
MAX_TRAINING_PAIRS = 800
MAX_SUBSTITUTION_LENGTH = 2  # A longer replacement is a rewrite, not a difference in spelling.
# However similar the witnesses are overall, a doubtful pair of lines is among the less similar.
MIN_SUBSTITUTION_ODDS = (1 - PRIOR_IDENTITY_PROBABILITY) * 0.8

# The transition probabilities. Those out of each state sum to 1, and a state's self-transition sets
# its expected duration. Unlike the spelling model, they are not learned from the texts.
# With a single-character indel on either side, the copy state is left about once in 13 characters.
COPY_TO_COPY, COPY_TO_REWRITE = 0.845, 0.035
# A rewrite lasts about 5 characters, or one word. It may also advance in only one of the texts.
REWRITE_TO_REWRITE, REWRITE_TO_COPY, REWRITE_ONE_SIDE = 0.65, 0.15, 0.08
# A gap is the delete or the insert state. It opens from copy or rewrite, and lasts about a word.
GAP_OPEN, GAP_EXTEND, GAP_TO_COPY, GAP_TO_REWRITE = 0.02, 0.8, 0.15, 0.05
# Approximately the fractions of a line that are spent in and out of the copy state.
START_COPY, START_REWRITE = 0.8, 0.2
LACUNA_EXTEND = 0.9  # That a lacuna covers one more character, so it covers about 10 in all.
# The weight of ending in a state other than copy. It is low because rewrites preserve the rhyme.
NON_COPY_END_WEIGHT = 0.3

_COPY, _REWRITE, _DELETE, _INSERT = range(4)
_BATCH_SIZE = 20_000
_MIN_ODDS, _MAX_ODDS = 1e-300, 1e300

# One side's character codes, line offsets, rarity per character, and indel probability per code.
type _KernelInput = tuple[Indices, Indices, Floats, Floats]


@kernel(fastmath={"contract"})
def _compute_forward_odds(
    rows: Indices, columns: Indices, a: _KernelInput, b: _KernelInput, substitution_odds: Floats
) -> Floats:
    """Run the forward algorithm on each pair of text `rows[k]` of `a` and `columns[k]` of `b`."""
    codes_a, offsets_a, rarities_a, indel_probabilities_a = a
    codes_b, offsets_b, rarities_b, indel_probabilities_b = b
    odds = np.zeros(len(rows))
    # One row of the dynamic programming table, which is updated in place.
    table = np.zeros((MAX_HMM_TEXT_LENGTH + 1, 4))
    for pair in range(len(rows)):
        start_b = offsets_b[columns[pair]]
        length_b = offsets_b[columns[pair] + 1] - start_b
        for j in range(length_b + 1):
            table[j, _COPY] = table[j, _REWRITE] = table[j, _DELETE] = table[j, _INSERT] = 0.0
        # The row before the first character of `a` is reachable only by insertions.
        initial_row = offsets_a[rows[pair]] - 1
        for i in range(initial_row, offsets_a[rows[pair] + 1]):
            code_a = codes_a[i] if i > initial_row else SPACE_CODE
            rarity_a = rarities_a[i] if i > initial_row else 0.0
            indel_a = indel_probabilities_a[code_a] if i > initial_row else 0.0
            lacuna_extension = LACUNA_EXTEND if code_a == LACUNA_CODE else 0.0
            # On entering column j, these hold the transitions from (i - 1, j - 1) and the states
            # at (i, j - 1).
            diagonal_to_copy = diagonal_to_rewrite = copy = rewrite = insert = 0.0
            for j in range(length_b + 1):
                code_b = codes_b[start_b + j - 1] if j else SPACE_CODE
                emission = substitution_odds[code_a, code_b]
                if j and code_a == code_b:
                    emission *= rarity_a * rarities_b[start_b + j - 1]
                copy_above, rewrite_above = table[j, _COPY], table[j, _REWRITE]
                gap_above = table[j, _DELETE] + table[j, _INSERT]
                insert = GAP_OPEN * (copy + rewrite) + GAP_EXTEND * insert
                copy = max(indel_probabilities_b[code_b], lacuna_extension) * copy + (
                    emission * diagonal_to_copy
                    + (LACUNA_EXTEND if code_b == LACUNA_CODE else indel_a) * copy_above
                )
                rewrite = REWRITE_ONE_SIDE * rewrite + (
                    diagonal_to_rewrite + REWRITE_ONE_SIDE * rewrite_above
                )
                if i == initial_row and not j:
                    copy, rewrite = START_COPY, START_REWRITE
                diagonal_to_copy = (
                    COPY_TO_COPY * copy_above
                    + REWRITE_TO_COPY * rewrite_above
                    + GAP_TO_COPY * gap_above
                )
                diagonal_to_rewrite = (
                    COPY_TO_REWRITE * copy_above
                    + REWRITE_TO_REWRITE * rewrite_above
                    + GAP_TO_REWRITE * gap_above
                )
                table[j, _COPY], table[j, _REWRITE], table[j, _INSERT] = copy, rewrite, insert
                table[j, _DELETE] = (
                    GAP_OPEN * (copy_above + rewrite_above) + GAP_EXTEND * table[j, _DELETE]
                )
        non_copy = table[length_b, _REWRITE] + table[length_b, _DELETE] + table[length_b, _INSERT]
        odds[pair] = table[length_b, _COPY] + NON_COPY_END_WEIGHT * non_copy
    return odds


@dataclass
class _SpellingModel:
    """The learned parameters, indexed by character code.

    Attributes:
        substitution_odds: How much likelier than chance a code of `a` aligns with a code of `b`.
        indel_probabilities_a: The probability that a character of `a` has no counterpart.
        indel_probabilities_b: The same for `b`.
    """

    substitution_odds: Floats
    indel_probabilities_a: Floats
    indel_probabilities_b: Floats


class PairHMM:
    """The model for two lists of folded lines or words, `a` and `b`.

    Texts that are scored must have at most `MAX_HMM_TEXT_LENGTH` characters.
    """

    def __init__(self, a: Sequence[str], b: Sequence[str]) -> None:
        self.a, self.b = encode_lines(a, b)
        codes = np.concatenate([self.a.codes, self.b.codes])
        counts = np.bincount(codes, minlength=FIRST_LETTER_CODE) + FREQUENCY_PSEUDOCOUNT
        self._frequencies = counts / counts.sum()
        self._rarities_a = compute_rarities(self.a, self._frequencies)
        self._rarities_b = compute_rarities(self.b, self._frequencies)
        self._shape_ids_a, shapes_a = _index_shapes(a)
        self._shape_ids_b, shapes_b = _index_shapes(b)
        self._shapes_a, self._shapes_b = encode_lines(shapes_a, shapes_b)
        self.learn_spelling(np.zeros(0, np.int64), np.zeros(0, np.int64))

    def learn_spelling(self, rows: Indices, columns: Indices) -> None:
        """Estimate the spelling model from pairs `a[rows[k]]`, `b[columns[k]]` that correspond."""
        pair_counts, indel_counts_a, indel_counts_b = self._count_edits(rows, columns)
        frequencies = self._frequencies
        prior_counts = PRIOR_CHARACTER_COUNT * (
            PRIOR_IDENTITY_PROBABILITY * np.eye(len(frequencies))
            + (1 - PRIOR_IDENTITY_PROBABILITY) * frequencies
        )
        totals_a = pair_counts.sum(1) + PRIOR_CHARACTER_COUNT
        totals_b = pair_counts.sum(0) + PRIOR_CHARACTER_COUNT
        odds_a_to_b = (pair_counts + prior_counts) / totals_a[:, None] / frequencies
        odds_b_to_a = (pair_counts.T + prior_counts) / totals_b[:, None] / frequencies
        substitution_odds = np.maximum(np.sqrt(odds_a_to_b * odds_b_to_a.T), MIN_SUBSTITUTION_ODDS)
        substitution_odds[LACUNA_CODE] = substitution_odds[:, LACUNA_CODE] = 1.0
        self._spelling = _SpellingModel(
            substitution_odds,
            _estimate_indel_probabilities(indel_counts_a, totals_a),
            _estimate_indel_probabilities(indel_counts_b, totals_b),
        )

    def compute_log_odds(self, rows: Indices, columns: Indices) -> Floats:
        """Return the log-likelihood ratio of each pair `a[rows[k]]`, `b[columns[k]]`."""
        spelling = self._spelling
        a = self.a.codes, self.a.offsets, self._rarities_a, spelling.indel_probabilities_a
        b = self.b.codes, self.b.offsets, self._rarities_b, spelling.indel_probabilities_b

        def score_batch(start: int) -> Floats:
            batch = slice(start, start + _BATCH_SIZE)
            return _compute_forward_odds(
                rows[batch], columns[batch], a, b, spelling.substitution_odds
            )

        batch_starts = range(0, len(rows) + 1, _BATCH_SIZE)
        odds = np.concatenate(run_in_threads(score_batch, batch_starts, "Comparing"))
        null_odds = self._compute_null_odds(rows, columns)
        return np.log(np.fmin(odds, _MAX_ODDS) + _MIN_ODDS) - np.log(null_odds)

    def _count_edits(self, rows: Indices, columns: Indices) -> tuple[Floats, Floats, Floats]:
        """Count the aligned pairs of codes, and each side's indels, in a sample of the pairs."""
        code_count = len(self._frequencies)
        pair_counts = np.zeros((code_count, code_count))
        indel_counts_a, indel_counts_b = np.zeros(code_count), np.zeros(code_count)
        step = len(rows) // MAX_TRAINING_PAIRS + 1
        for row, column in zip(rows[::step], columns[::step], strict=True):
            a, b = self.a.get_line(row).tolist(), self.b.get_line(column).tolist()
            if LACUNA_CODE in a or LACUNA_CODE in b or max(len(a), len(b)) > MAX_HMM_TEXT_LENGTH:
                continue
            for tag, start_a, end_a, start_b, end_b in Levenshtein.opcodes(a, b).as_list():
                is_short = end_a - start_a <= MAX_SUBSTITUTION_LENGTH
                if tag == "equal" or (tag == "replace" and is_short):
                    for code_pair in zip(a[start_a:end_a], b[start_b:end_b], strict=True):
                        pair_counts[code_pair] += 1
                elif tag == "delete" and end_a - start_a == 1:
                    indel_counts_a[a[start_a]] += 1
                elif tag == "insert" and end_b - start_b == 1:
                    indel_counts_b[b[start_b]] += 1
        return pair_counts, indel_counts_a, indel_counts_b

    def _compute_null_odds(self, rows: Indices, columns: Indices) -> Floats:
        """Return the odds of texts with the same lengths and lacunae but uninformative letters."""
        shape_count_b = len(self._shapes_b.lengths)
        shape_pairs, inverse = np.unique(
            self._shape_ids_a[rows] * shape_count_b + self._shape_ids_b[columns],
            return_inverse=True,
        )
        a = self._build_null_input(self._shapes_a, self._spelling.indel_probabilities_a)
        b = self._build_null_input(self._shapes_b, self._spelling.indel_probabilities_b)
        shape_rows, shape_columns = np.divmod(shape_pairs, shape_count_b)
        return _compute_forward_odds(shape_rows, shape_columns, a, b, np.ones((2, 2)))[inverse]

    def _build_null_input(self, shapes: EncodedLines, indel_probabilities: Floats) -> _KernelInput:
        mean_indel_probability = indel_probabilities[SPACE_CODE:] @ self._frequencies[SPACE_CODE:]
        rarities = np.ones(len(shapes.codes))
        return shapes.codes, shapes.offsets, rarities, np.array([1.0, mean_indel_probability])


def _estimate_indel_probabilities(indel_counts: Floats, aligned_counts: Floats) -> Floats:
    smoothed_counts = indel_counts + PRIOR_CHARACTER_COUNT * PRIOR_INDEL_PROBABILITY
    probabilities = np.maximum(
        smoothed_counts / (indel_counts + aligned_counts), PRIOR_INDEL_PROBABILITY / 2
    )
    probabilities[LACUNA_CODE] = 1.0
    return probabilities


def _index_shapes(texts: Sequence[str]) -> tuple[Indices, list[str]]:
    """Return each text's shape id, and the distinct shapes.

    A text's shape is the text with every character except a lacuna replaced by a space.
    """
    shapes = (
        LACUNA.join(" " * len(part) for part in text.split(LACUNA))
        if LACUNA in text
        else " " * len(text)
        for text in texts
    )
    id_by_shape: dict[str, int] = {}
    shape_ids = [id_by_shape.setdefault(shape, len(id_by_shape)) for shape in shapes]
    return np.array(shape_ids, np.int64), list(id_by_shape)
