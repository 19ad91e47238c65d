"""CTC prefix beam search (Hannun et al. 2014), with pruning biased towards a word list.

A frame y gives a probability to each symbol and to the blank. A path has one symbol per frame, and
spells the string that remains after merging repeats and removing blanks. The probability of a
string is the sum over its paths. For each prefix p the search keeps that sum in two parts: B(p) for
the paths that end in a blank, and S(p) for those that end in p's last symbol l. A frame updates
them to

    B'(p)  = (B(p) + S(p)) y[blank]
    S'(p)  = S(p) y[l]  +  (B(q) + S(q)) y[l],   where p is q followed by l,

without S(q) if q also ends in l, because a doubled symbol needs a blank between its copies. After
each frame the prefixes of highest *priority* are kept. The priority is B + S, discounted if no
listed word starts with p, so the list affects pruning but never a probability.
"""

from itertools import islice
from math import exp, log

import numpy as np
from numpy.typing import NDArray

from ....kernels.arrays import Floats, Indices
from ....kernels.jit import LazyKernel, select_implementation
from ....kernels.packed import pack_texts
from ..alphabet import UNKNOWN
from . import search_tree
from .search import MAX_SCORE_GAP, Hypothesis, KnownWords
from .search_tree import LENGTH, PARENT, SLOT, SYMBOL, Tree, WordList

EXTRA_BEAM_WIDTH = 10  # Prefixes that the beam holds in addition to those that are returned.
MIN_SYMBOL_SCORE = np.float32(log(1e-4))
MIN_RELATIVE_PRIORITY = 1e-4  # As a fraction of the best prefix's priority.
UNLISTED_DISCOUNT = 0.02  # The factor on the priority of a prefix that starts no listed word.
MAX_INTERPRETED_FRAME_COUNT = 1000
# The columns of a beam, whose rows are in descending order of priority: a node, B, S, the priority.
NODE, BLANK_MASS, SYMBOL_MASS, PRIORITY = range(4)


def run_prefix_search(
    frames: NDArray[np.float32],
    frame_counts: NDArray[np.int64],
    hypothesis_count: int,
    known_words: KnownWords | None = None,
    max_score_gap: float = MAX_SCORE_GAP,
) -> list[list[Hypothesis]]:
    """Return up to `hypothesis_count` hypotheses for each example, most probable first.

    `frames` holds log-probabilities, [batch, frame_count, symbol_count]. A hypothesis whose
    priority is more than `max_score_gap` nats below the best is omitted.
    """
    if known_words:
        word_list = known_words.symbol_letters, *known_words.sorted_words
    else:
        word_list = np.zeros(frames.shape[2], np.int64), *pack_texts([])
    beam_width = hypothesis_count + EXTRA_BEAM_WIDTH
    strings = np.zeros((len(frames), beam_width, frames.shape[1] + 1), dtype=np.int32)
    probabilities, priorities = np.zeros((2, len(frames), beam_width))
    search = select_implementation(_SEARCH, int(frame_counts.sum()), MAX_INTERPRETED_FRAME_COUNT)
    discount = UNLISTED_DISCOUNT if known_words else 1.0
    search(frames, frame_counts, word_list, discount, strings, probabilities, priorities)
    rows = np.arange(len(frames))[:, None]
    columns = np.argsort(-priorities, kind="stable")[:, :hypothesis_count]
    columns = columns[rows, np.argsort(-probabilities[rows, columns], kind="stable")]
    scores = np.log(probabilities[rows, columns].clip(1e-300))
    min_priorities = priorities.max(1, keepdims=True) * np.exp(-max_score_gap)
    keep_mask = priorities[rows, columns] > min_priorities
    strings = strings[rows, columns][keep_mask]
    trimmed_strings = strings[:, : strings[:, 0].max(initial=0) + 1].tolist()
    symbol_lists = (string[1 : string[0] + 1] for string in trimmed_strings)
    hypotheses = map(Hypothesis, symbol_lists, scores[keep_mask].tolist(), strict=True)
    return [list(islice(hypotheses, count)) for count in keep_mask.sum(1).tolist()]


def _search_examples(
    frames: NDArray[np.float32],
    frame_counts: Indices,
    word_list: WordList,
    discount: float,
    strings: NDArray[np.int32],
    probabilities: Floats,
    priorities: Floats,
) -> None:
    """Write each final beam to the last three arrays. A string is a length, then symbols."""
    beam_width, symbols = strings.shape[1], np.empty(frames.shape[2], np.int64)
    max_node_count = beam_width * frames.shape[1] * frames.shape[2]
    tree = np.empty((max_node_count + 1, SLOT + 1), np.int32)
    beam, next_beam = np.empty((beam_width, PRIORITY + 1)), np.empty((beam_width, PRIORITY + 1))
    for example in range(len(frames)):
        search_tree.reset_tree(tree, word_list)
        beam[0], beam_size = (0.0, 1.0, 0.0, 1.0), 1
        for frame in frames[example, : frame_counts[example]]:
            beam_size = _advance_beam(
                frame, beam[:beam_size], next_beam, tree, word_list, discount, symbols
            )
            beam, next_beam = next_beam, beam
        for i in range(beam_size):
            node, mass = int(beam[i, NODE]), beam[i, BLANK_MASS] + beam[i, SYMBOL_MASS]
            is_listed = search_tree.is_listed_word(tree, node, word_list)
            probabilities[example, i] = mass
            priorities[example, i] = mass * (1.0 if is_listed else discount)
            strings[example, i, 0] = tree[node, LENGTH]
            for position in range(tree[node, LENGTH], 0, -1):
                strings[example, i, position], node = tree[node, SYMBOL], tree[node, PARENT]


def _advance_beam(
    frame: NDArray[np.float32],
    beam: Floats,
    next_beam: Floats,
    tree: Tree,
    word_list: WordList,
    discount: float,
    symbols: Indices,
) -> int:
    """Fill `next_beam` from `beam` and `frame`, and return its size. `symbols` is scratch space."""
    symbol_count, size = 0, 0
    for symbol in range(UNKNOWN, len(frame)):
        if frame[symbol] >= MIN_SYMBOL_SCORE:
            symbols[symbol_count] = symbol
            if frame[symbol] > frame[symbols[0]]:  # The best comes first, to prune the others.
                symbols[0], symbols[symbol_count] = symbol, symbols[0]
            symbol_count += 1
    max_score = max(frame[0], frame[symbols[0]]) if symbol_count else frame[0]
    min_mass = MIN_RELATIVE_PRIORITY * _sum_masses(beam, 0, False) * _to_probability(max_score)
    for i in range(len(beam)):
        tree[int(beam[i, NODE]), SLOT] = i

    # A prefix in the beam stays as it is, or extends its parent if the beam has that too.
    for i in range(len(beam)):
        node = int(beam[i, NODE])
        parent, symbol = tree[node, PARENT], tree[node, SYMBOL]
        blank_mass, probability = (
            _sum_masses(beam, i, False) * _to_probability(frame[0]),
            _to_probability(frame[symbol]),
        )
        symbol_mass = beam[i, SYMBOL_MASS] * probability
        if node and tree[parent, SLOT] >= 0 and frame[symbol] >= MIN_SYMBOL_SCORE:
            is_repeat = symbol == tree[parent, SYMBOL]
            mass = _sum_masses(beam, tree[parent, SLOT], is_repeat) * probability
            symbol_mass += mass if mass >= min_mass else 0.0
        factor = 1.0 if search_tree.is_listed_prefix(tree, node) else discount
        size = _insert_prefix(next_beam, size, node, blank_mass, symbol_mass, factor)

    # Any other prefix has only its parent's mass, so most are pruned before they get a node.
    for symbol in symbols[:symbol_count]:
        probability = _to_probability(frame[symbol])
        for i in range(len(beam)):
            if beam[i, PRIORITY] * probability <= _get_min_priority(next_beam, size):
                break
            parent = int(beam[i, NODE])
            mass = _sum_masses(beam, i, symbol == tree[parent, SYMBOL]) * probability
            if mass >= min_mass:
                node = search_tree.get_child(tree, parent, symbol, word_list)
                if tree[node, SLOT] < 0:
                    factor = 1.0 if search_tree.is_listed_prefix(tree, node) else discount
                    size = _insert_prefix(next_beam, size, node, 0.0, mass, factor)

    for i in range(len(beam)):
        tree[int(beam[i, NODE]), SLOT] = -1
    while size > 1 and next_beam[size - 1, PRIORITY] <= _get_min_priority(next_beam, 1):
        size -= 1
    return size


def _to_probability(score: np.float32) -> float:
    """The conversion makes Numba compute in double precision, as the interpreter does."""
    return exp(np.float64(score))


def _sum_masses(beam: Floats, row: int, is_repeat: bool) -> float:
    """Return the mass of the paths that a symbol can extend."""
    return beam[row, BLANK_MASS] + (0.0 if is_repeat else beam[row, SYMBOL_MASS])


def _get_min_priority(beam: Floats, size: int) -> float:
    """Return the priority that a prefix must exceed to enter a non-empty `beam`."""
    worst_priority = beam[size - 1, PRIORITY] if size == len(beam) else 0.0
    return max(worst_priority, MIN_RELATIVE_PRIORITY * beam[0, PRIORITY])


def _insert_prefix(
    beam: Floats, size: int, node: int, blank_mass: float, symbol_mass: float, factor: float
) -> int:
    """Insert a row in order of priority, and return the new size. A full beam drops its last."""
    row, priority = size, (blank_mass + symbol_mass) * factor
    while row and beam[row - 1, PRIORITY] < priority:
        if row < len(beam):
            for column in range(PRIORITY + 1):
                beam[row, column] = beam[row - 1, column]
        row -= 1
    if row < len(beam):
        beam[row, NODE], beam[row, PRIORITY] = node, priority
        beam[row, BLANK_MASS], beam[row, SYMBOL_MASS] = blank_mass, symbol_mass
    return min(size + 1, len(beam))


_SEARCH = LazyKernel(
    _search_examples,
    *(_advance_beam, _to_probability, _sum_masses, _get_min_priority, _insert_prefix),
    *search_tree.KERNEL_HELPERS,
)
