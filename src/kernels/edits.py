"""Weighted edit distance between words, with separate costs for every letter occurrence."""

from typing import NamedTuple

import numpy as np

from .jit import allocation_free_kernel, kernel
from .packed import PackedTexts, pack_texts

MAX_LETTERS = 48  # A longer word has an infinite edit cost, and so matches only itself.
DELETE, REPLACE = 0, 1  # The columns of `EditCosts.letter_costs`.


class EditCosts(NamedTuple):
    """Packed words, with the costs that an encoder assigns to their letters.

    Attributes:
        words: The words' letters.
        letter_costs: The cost of deleting and of replacing each letter, shape [letter_count, 2].
        letter_ids: Each letter's index in the model's alphabet, shape [letter_count].
        letter_distances: The distances within that alphabet, shape [alphabet_size, alphabet_size].
    """

    words: PackedTexts
    letter_costs: np.ndarray
    letter_ids: np.ndarray
    letter_distances: np.ndarray


def create_empty_edit_costs() -> EditCosts:
    """Return a placeholder with the right Numba type, for a model that has no edit costs."""
    empty_matrix = np.zeros((0, 0), np.float32)
    return EditCosts(pack_texts([]), empty_matrix, np.zeros(0, np.uint8), empty_matrix)


def allocate_edit_matrix() -> np.ndarray:
    """Return the dynamic programming buffer that `compute_edit_cost` needs, one per thread."""
    return np.zeros((MAX_LETTERS + 1, MAX_LETTERS + 1), np.float32)


@allocation_free_kernel(forceinline=True)
def _compute_replacement_cost(costs: EditCosts, first_letter: int, second_letter: int) -> float:
    """Return the cost of aligning the letters at two offsets, which is 0 if they are equal."""
    x, y = np.uint64(first_letter), np.uint64(second_letter)
    cost = costs.letter_costs[x, REPLACE] + costs.letter_costs[y, REPLACE]
    is_different = np.float32(costs.words.letters[x] != costs.words.letters[y])
    return cost * costs.letter_distances[costs.letter_ids[x], costs.letter_ids[y]] * is_different


@allocation_free_kernel(fastmath={"nnan", "nsz"})
def compute_edit_cost(
    costs: EditCosts, first_word: int, second_word: int, max_cost: float, matrix: np.ndarray
) -> float:
    """Return the minimum cost of editing one word of `costs` into another.

    Return infinity as soon as the cost is certain to exceed `max_cost`. `matrix` comes from
    `allocate_edit_matrix`; its cell [i, j] receives the cost for the prefixes of lengths i and j.
    """
    a_start, a_end = costs.words.starts[first_word], costs.words.starts[first_word + 1]
    b_start, b_end = costs.words.starts[second_word], costs.words.starts[second_word + 1]
    if max(a_end - a_start, b_end - b_start) > MAX_LETTERS:
        return np.inf
    # Unsigned indices avoid Numba's check for negative ones.
    one, b_length = np.uint64(1), np.uint64(b_end - b_start)
    for j in range(b_length):
        matrix[0, j + one] = matrix[0, j] + costs.letter_costs[np.uint64(b_start) + j, DELETE]
    for i in range(np.uint64(a_end - a_start)):
        a_letter = np.uint64(a_start) + i
        cost = matrix[i + one, 0] = matrix[i, 0] + costs.letter_costs[a_letter, DELETE]
        row_minimum = cost
        for j in range(b_length):
            b_letter = np.uint64(b_start) + j
            cost_from_previous_row = min(
                matrix[i, j] + _compute_replacement_cost(costs, a_letter, b_letter),
                matrix[i, j + one] + costs.letter_costs[a_letter, DELETE],
            )
            cost = min(cost_from_previous_row, cost + costs.letter_costs[b_letter, DELETE])
            matrix[i + one, j + one] = cost
            row_minimum = min(row_minimum, cost)
        if row_minimum > max_cost:
            return np.inf
    return matrix[a_end - a_start, b_end - b_start]


@kernel
def trace_edits(costs: EditCosts, matrix: np.ndarray, aligned_letters: np.ndarray) -> None:
    """Align the letters of word 0 with those of word 1, of word 2 with word 3, and so on.

    Args:
        costs: The words and their edit costs.
        matrix: A buffer from `allocate_edit_matrix`.
        aligned_letters: Output, shape [letter_count]: the offset of the letter that each letter is
            aligned with. The caller fills it with -1, which a deleted letter keeps.
    """
    for word in range(0, len(costs.words.starts) - 1, 2):
        a_start, b_start = costs.words.starts[word], costs.words.starts[word + 1]
        i, j = b_start - a_start, costs.words.starts[word + 2] - b_start
        if compute_edit_cost(costs, word, word + 1, np.inf, matrix) == np.inf:
            continue
        while i and j:
            a_letter, b_letter = a_start + i - 1, b_start + j - 1
            delete_a_cost = matrix[i - 1, j] + costs.letter_costs[a_letter, DELETE]
            delete_b_cost = matrix[i, j - 1] + costs.letter_costs[b_letter, DELETE]
            align_cost = matrix[i - 1, j - 1] + _compute_replacement_cost(costs, a_letter, b_letter)
            if align_cost <= min(delete_a_cost, delete_b_cost):
                aligned_letters[a_letter], aligned_letters[b_letter] = b_letter, a_letter
                i, j = i - 1, j - 1
            elif delete_a_cost <= delete_b_cost:
                i -= 1
            else:
                j -= 1
