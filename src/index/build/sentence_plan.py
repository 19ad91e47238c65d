"""Chooses the fewest sentences that give a lemmatizer every word of a corpus."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import chain, count

import numpy as np

from ...kernels.arrays import Indices
from ...kernels.ragged import compute_offsets
from .tokens import Tokens


def plan_sentences(
    tokens: Tokens,
    token_indices: Indices,
    forms: Sequence[str],
    form_by_spelling: Indices,
    depends_on_context: Callable[[str], bool],
) -> tuple[list[list[str]], Indices]:
    """Return sentences, and the index of each of `token_indices` among their concatenated tokens.

    The sentences are the distinct lines with a token that depends on its context, and then each
    other form alone. `form_by_spelling` maps the spellings of `tokens` to the lowercase `forms`.
    """
    spelling_numbers = tokens.spelling_numbers[token_indices]
    needs_context = np.fromiter(map(depends_on_context, tokens.spellings), bool)
    context_mask = needs_context[spelling_numbers]
    lines, indices_in_lines = _collect_distinct_lines(tokens, token_indices[context_mask])

    # A form that needs no context is read alone only if those lines lack it.
    line_spellings = np.fromiter(chain.from_iterable(lines), np.int64)
    reusable_indices = np.flatnonzero(~needs_context[line_spellings])
    index_by_form = np.full(len(forms), -1)
    index_by_form[form_by_spelling[line_spellings[reusable_indices]]] = reusable_indices
    token_forms = form_by_spelling[spelling_numbers]
    is_used = np.bincount(token_forms[~context_mask], minlength=len(forms)) > 0
    other_forms = np.flatnonzero(is_used & (index_by_form < 0))
    index_by_form[other_forms] = len(line_spellings) + np.arange(len(other_forms))

    indices = index_by_form[token_forms]
    indices[context_mask] = indices_in_lines
    sentences = [[tokens.spellings[number] for number in line] for line in lines]
    return sentences + [[forms[number]] for number in other_forms.tolist()], indices


def _collect_distinct_lines(
    tokens: Tokens, token_indices: Indices
) -> tuple[list[tuple[int, ...]], Indices]:
    """Return the spelling numbers of the distinct lines of some tokens, and each token's index."""
    line_starts = compute_offsets(np.bincount(tokens.line_ranks))
    ranks, rank_indices = np.unique(tokens.line_ranks[token_indices], return_inverse=True)
    number_by_line: dict[tuple[int, ...], int] = defaultdict(count().__next__)
    bounds = zip(line_starts[ranks].tolist(), line_starts[ranks + 1].tolist(), strict=True)
    line_numbers = [
        number_by_line[tuple(tokens.spelling_numbers[start:stop].tolist())]
        for start, stop in bounds
    ]
    shifts = compute_offsets(list(map(len, number_by_line)))[line_numbers] - line_starts[ranks]
    return list(number_by_line), token_indices + shifts[rank_indices]
