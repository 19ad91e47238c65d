"""The tree of the prefixes that a CTC search has visited, for use inside its kernel.

A node is a row of an array, and the root is node 0. The word list is sorted, so the words that
start with a node's prefix are a range of it, which a bisection finds within the parent's range.
"""

import numpy as np
from numpy.typing import NDArray

from ....kernels.arrays import Indices

# The columns. A child or sibling of 0 is none. SLOT is the node's row in the beam, or -1.
PARENT, SYMBOL, LENGTH, FIRST_CHILD, NEXT_SIBLING, FIRST_WORD, END_WORD, SLOT = range(8)
NODE_COUNT = PARENT  # The root has no parent, so that cell counts the nodes.

type Tree = NDArray[np.int32]
type WordList = tuple[Indices, NDArray[np.uint32], Indices]  # Symbol letters, letters, word starts.


def reset_tree(tree: Tree, word_list: WordList) -> None:
    for column in range(SLOT + 1):
        tree[0, column] = 0
    tree[0, NODE_COUNT], tree[0, END_WORD] = 1, len(word_list[2]) - 1


def is_listed_prefix(tree: Tree, node: int) -> bool:
    return node == 0 or tree[node, FIRST_WORD] < tree[node, END_WORD]


def is_listed_word(tree: Tree, node: int, word_list: WordList) -> bool:
    word = tree[node, FIRST_WORD]
    return word < tree[node, END_WORD] and _get_letter(word_list, word, tree[node, LENGTH]) < 0


def get_child(tree: Tree, parent: int, symbol: int, word_list: WordList) -> int:
    """Return the node of `parent` followed by `symbol`, after adding it if it is new."""
    child = tree[parent, FIRST_CHILD]
    while child and tree[child, SYMBOL] != symbol:
        child = tree[child, NEXT_SIBLING]
    if child:
        return child
    child = tree[0, NODE_COUNT]
    tree[0, NODE_COUNT] += 1
    length, letter, end_word = tree[parent, LENGTH], word_list[0][symbol], tree[parent, END_WORD]
    tree[child, PARENT], tree[child, SYMBOL], tree[child, LENGTH] = parent, symbol, length + 1
    tree[child, FIRST_CHILD], tree[child, SLOT] = 0, -1
    tree[child, NEXT_SIBLING], tree[parent, FIRST_CHILD] = tree[parent, FIRST_CHILD], child
    first_word = _bisect_words(word_list, tree[parent, FIRST_WORD], end_word, length, letter)
    tree[child, FIRST_WORD] = first_word
    tree[child, END_WORD] = _bisect_words(word_list, first_word, end_word, length, letter + 1)
    return child


def _bisect_words(word_list: WordList, low: int, high: int, position: int, letter: int) -> int:
    """Return the first word from `low` to `high` that has at least `letter` at `position`."""
    while low < high:
        middle = (low + high) // 2
        if _get_letter(word_list, middle, position) < letter:
            low = middle + 1
        else:
            high = middle
    return low


def _get_letter(word_list: WordList, word: int, position: int) -> int:
    """Return the code point at `position` in `word`, or -1 at the word's end."""
    _, letters, starts = word_list
    index = starts[word] + position
    return int(letters[index]) if index < starts[word + 1] else -1


KERNEL_HELPERS = reset_tree, is_listed_prefix, is_listed_word, get_child, _bisect_words, _get_letter
