"""Finds the lemmas under which other words of one lemma's family are filed.

A lemmatizer, or a dictionary, divides a family among dialect variants and derivatives. Two kinds of
evidence join them again, neither of which depends on the language:

- A common stem: many words of one lemma start with nearly the whole of the other lemma.
- Alternation: two lemmas that start alike replace each other in equivalent verses.
"""

import math
from bisect import bisect_left
from collections import Counter
from typing import NamedTuple

import numpy as np

from ...kernels.ragged import expand_rows
from ..store import Index
from .filters import NO_FILTERS, Filters
from .lemmas import count_lemma_words, get_form_starts, get_form_totals
from .lookup import cache_per_index, count_distinct_values, get_lines_by_cluster, sort_unique
from .names import fold_accents
from .words import fetch_lemma_texts, find_lemma_words, get_word_lines, resolve_lemma

STEM_FRACTION = 0.75  # A stem is this fraction of a lemma's letters,
MIN_STEM_LENGTH = 5  # and at least this many, or else the whole lemma.
MIN_LEMMA_LENGTH = 4  # A shorter lemma has no distinctive stem.
MIN_STEM_WORD_FRACTION = 0.25  # Of a lemma's words, those that must start with the other's stem.
MIN_ALTERNATING_CLUSTERS = 2
# By the length of two lemmas' common prefix: the minimum ratio of the clusters in which they
# alternate to those in which the rarer one can occur.
MIN_ALTERNATING_FRACTIONS = {2: 0.15, 3: 0.03}
MAX_SAMPLED_CLUSTERS = 2000


class RelatedLemma(NamedTuple):
    lemma: str
    words: int  # Its occurrence count in the poems that match the filters.


class _Spellings(NamedTuple):
    lemmas: list[str]  # Without case and accents, by lemma number.
    sorted_forms: list[str]  # Likewise.
    form_numbers: np.ndarray  # Of `sorted_forms`.
    lemmas_by_stem: dict[str, list[int]]


def find_related_lemmas(
    index: Index, lemma: str, filters: Filters = NO_FILTERS
) -> list[RelatedLemma]:
    """Return the probable variants and derivatives of `lemma`, the most frequent first."""
    lemma_number, _ = resolve_lemma(index, lemma)
    numbers = _find_by_stem(index, lemma_number) | _find_by_alternation(index, lemma_number)
    related_numbers = sorted(numbers - {lemma_number})
    word_counts = count_lemma_words(index, filters)[related_numbers].tolist()
    rows = map(RelatedLemma, fetch_lemma_texts(index, related_numbers), word_counts, strict=True)
    return sorted((row for row in rows if row.words), key=lambda row: -row.words)


def _find_by_stem(index: Index, lemma_number: int) -> set[int]:
    """Return the lemmas whose words have this one's stem, or whose stem this one's words have."""
    spellings, form_totals = get_folded_spellings(index), get_form_totals(index)
    lemma_totals = count_lemma_words(index, NO_FILTERS)
    related_numbers = set()
    if stem := _get_stem(spellings.lemmas[lemma_number]):
        start = bisect_left(spellings.sorted_forms, stem)
        stop = bisect_left(spellings.sorted_forms, f"{stem}\U0010ffff")
        forms = spellings.form_numbers[start:stop]
        counts = np.bincount(
            index.get_array("form_lemmas")[forms], form_totals[forms], len(lemma_totals)
        )
        related_numbers.update(
            np.flatnonzero(counts >= MIN_STEM_WORD_FRACTION * lemma_totals).tolist()
        )

    form_numbers = range(*get_form_starts(index)[lemma_number : lemma_number + 2].tolist())
    own_forms = _fold_words(
        [form for (form,) in index.fetch_by_number("t.form", "forms", form_numbers)]
    )
    count_by_prefix = Counter[str]()
    for form, count in zip(own_forms, form_totals[form_numbers].tolist(), strict=True):
        for length in range(MIN_LEMMA_LENGTH, len(form) + 1):
            count_by_prefix[form[:length]] += count
    for prefix, count in count_by_prefix.items():
        if count >= MIN_STEM_WORD_FRACTION * lemma_totals[lemma_number]:
            related_numbers.update(spellings.lemmas_by_stem.get(prefix, ()))
    return related_numbers


def _find_by_alternation(index: Index, lemma_number: int) -> set[int]:
    """Return the lemmas that start like this one, and that equivalent verses have in its place."""
    line_clusters = index.get_line_clusters("default")
    own_lines = get_word_lines(index, find_lemma_words(index, [lemma_number]))
    own_lines = own_lines[own_lines < len(line_clusters)]
    clusters = sort_unique(line_clusters[own_lines])
    sampling_step = len(clusters) // MAX_SAMPLED_CLUSTERS + 1
    other_lines = get_lines_by_cluster(index, "default").find_positions(clusters[::sampling_step])
    other_lines = other_lines[~np.isin(other_lines, own_lines, kind="table")]
    word_numbers, line_indices = expand_rows(
        index.get_array("word_starts"), index.reading_order.ranks[other_lines]
    )
    word_lemmas = index.get_array("form_lemmas")[index.get_array("word_forms")[word_numbers]]
    cluster_counts = count_distinct_values(word_lemmas, line_clusters[other_lines[line_indices]])
    candidates = np.flatnonzero(cluster_counts >= MIN_ALTERNATING_CLUSTERS)
    rarer_counts = np.minimum(count_lemma_words(index, NO_FILTERS)[candidates], len(clusters))
    fractions = cluster_counts[candidates] * sampling_step / rarer_counts
    spellings = get_folded_spellings(index).lemmas
    return {
        number
        for length, min_fraction in MIN_ALTERNATING_FRACTIONS.items()
        for number in candidates[fractions >= min_fraction].tolist()
        if spellings[number][:length] == spellings[lemma_number][:length]
    }


def _get_stem(folded_lemma: str) -> str:
    """Return the stem, or "" if the lemma is too short to have a distinctive one."""
    length = max(math.ceil(STEM_FRACTION * len(folded_lemma)), MIN_STEM_LENGTH)
    return folded_lemma[:length] if len(folded_lemma) >= MIN_LEMMA_LENGTH else ""


def _fold_words(words: list[str]) -> list[str]:
    return fold_accents("\n".join(words)).split("\n")


@cache_per_index
def get_folded_spellings(index: Index) -> _Spellings:
    lemmas, forms = (
        _fold_words([text for (text,) in index.stream_rows(query)])
        for query in (
            "SELECT lemma FROM lemmas ORDER BY number",
            "SELECT form FROM forms ORDER BY number",
        )
    )
    order = sorted(range(len(forms)), key=forms.__getitem__)
    lemmas_by_stem: dict[str, list[int]] = {}
    for number, lemma in enumerate(lemmas):
        lemmas_by_stem.setdefault(_get_stem(lemma), []).append(number)
    return _Spellings(lemmas, [forms[i] for i in order], np.array(order, np.int32), lemmas_by_stem)
