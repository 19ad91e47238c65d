"""Search by lemma, and the frequency lists of lemmas and forms."""

from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from ...data.tokens import has_letter, tokenize
from ..store import Index, find_numerals
from .filters import NO_FILTERS, Filters, filter_lines
from .lookup import cache_per_index, count_distinct_values, sort_unique
from .records import Records
from .results import Occurrences
from .words import (
    fetch_lemma_texts,
    find_lemma_words,
    get_word_lines,
    normalize_word,
    require_lemmas,
    resolve_lemmas,
)

_FORM_COLUMNS = "t.form, (SELECT lemma FROM lemmas WHERE number = t.lemma), t.confidence"
# char(1114111) is U+10FFFF, the last code point.
_SELECT_LEMMAS_BY_PREFIX = (
    "SELECT number FROM lemmas WHERE lemma >= ?1 AND lemma < ?1 || char(1114111)"
)


class FormFrequency(NamedTuple):
    form: str
    lemma: str
    words: int  # Its occurrence count.
    poems: int  # The number of poems that contain it.
    confidence: float  # The model's mean confidence, over the whole corpus.


class LemmaFrequency(NamedTuple):
    lemma: str
    words: int  # Its occurrence count.
    per_million: float
    poems: int  # The number of poems that contain it.
    forms: int  # The number of its distinct forms.
    commonest_form: str


def search_lemmas(index: Index, query: str, filters: Filters = NO_FILTERS) -> Occurrences:
    """Find the verses and prose lines that contain a form of each lemma of a query.

    Args:
        index: An open index that has lemmas.
        query: Lemmas. A word that is not a lemma stands for all lemmas that it has as a form, and
            a numeral must occur as it is.
        filters: The conditions that the poems of the results must satisfy.

    Returns:
        A lazy sequence of lines, in corpus order.

    Raises:
        MouvanceError: The index has no lemmas, or `filters` is invalid.

    Example:
        >>> verses = search_lemmas(index, "saari neito")
    """
    require_lemmas(index)
    no_lines = np.zeros(0, np.int64)
    line_sets = [index.numerals.get(numeral, no_lines) for numeral in find_numerals(query)]
    for word in set(filter(has_letter, tokenize(query))):
        word_numbers = find_lemma_words(index, list(resolve_lemmas(index, word)))
        line_sets.append(sort_unique(get_word_lines(index, word_numbers)))
    intersect = partial(np.intersect1d, assume_unique=True)
    line_numbers = reduce(intersect, line_sets) if line_sets else no_lines
    line_numbers = index.reading_order.sort_lines(filter_lines(index, line_numbers, filters))
    return Occurrences(index, line_numbers)


def lemma_frequencies(
    index: Index, prefix: str = "", filters: Filters = NO_FILTERS
) -> Records[LemmaFrequency]:
    """Count the lemmas of the corpus.

    Args:
        index: An open index that has lemmas.
        prefix: Only lemmas that start with it: as typed, in lower case or capitalized.
        filters: The conditions that select the poems to count.

    Returns:
        A lazy sequence by descending frequency, with the fields `lemma`, `words`, `per_million`,
        `poems`, `forms` and `commonest_form`.

    Raises:
        MouvanceError: The index has no lemmas, or `filters` is invalid.

    Example:
        >>> top_lemmas = [row.lemma for row in lemma_frequencies(index)[:10]]
    """
    require_lemmas(index)
    poem_mask = filters.compute_mask(index)
    form_word_counts, poem_counts = (
        index.get_cached("frequencies", lambda: _count_occurrences(index, poem_mask))
        if poem_mask.all()
        else _count_occurrences(index, poem_mask)
    )
    form_starts = get_form_starts(index)
    word_counts = np.diff(np.append(0, np.cumsum(form_word_counts))[form_starts])
    lemma_numbers = np.flatnonzero(word_counts)
    if normalized_prefix := normalize_word(prefix.rstrip("* ")):
        lemma_numbers = np.intersect1d(lemma_numbers, _find_by_prefix(index, normalized_prefix))
    # One sort of packed integers orders by descending count, and then by lemma number.
    lemma_numbers = np.sort(-word_counts[lemma_numbers] << 32 | lemma_numbers) & 0xFFFFFFFF
    per_million_scale = 1e6 / max(int(word_counts.sum()), 1)

    def read_frequencies(item_slice: slice) -> list[LemmaFrequency]:
        numbers = lemma_numbers[item_slice]
        counts_by_lemma = [
            form_word_counts[form_starts[number] : form_starts[number + 1]]
            for number in numbers.tolist()
        ]
        top_offsets = np.array([counts.argmax() for counts in counts_by_lemma], np.int64)
        top_forms = index.fetch_by_number("t.form", "forms", form_starts[numbers] + top_offsets)
        rows = zip(
            fetch_lemma_texts(index, numbers),
            word_counts[numbers].tolist(),
            (word_counts[numbers] * per_million_scale).round(1).tolist(),
            poem_counts[numbers].tolist(),
            [int(np.count_nonzero(counts)) for counts in counts_by_lemma],
            [form for (form,) in top_forms],
            strict=True,
        )
        return list(map(LemmaFrequency._make, rows))

    return Records(LemmaFrequency, lemma_numbers, read_frequencies)


def form_frequencies(index: Index, filters: Filters = NO_FILTERS) -> Records[FormFrequency]:
    """Count the word forms of the corpus. A homograph has a row for each of its lemmas.

    Args:
        index: An open index that has lemmas.
        filters: The conditions that select the poems to count.

    Returns:
        A lazy sequence by descending frequency, with the fields `form`, `lemma`, `words`, `poems`
        and `confidence`.

    Raises:
        MouvanceError: The index has no lemmas, or `filters` is invalid.

    Example:
        >>> top_forms = [(row.form, row.lemma) for row in form_frequencies(index)[:10]]
    """
    require_lemmas(index)
    return count_forms(index, *_select_words(index, filters.compute_mask(index)))


def count_forms(
    index: Index, word_forms: np.ndarray, word_poems: np.ndarray
) -> Records[FormFrequency]:
    """Return the frequency list of some words, given each word's form number and poem number."""
    form_numbers, word_counts = np.unique(word_forms, return_counts=True)
    order = np.argsort(-word_counts, kind="stable")
    form_numbers, word_counts = form_numbers[order], word_counts[order]
    poem_counts = count_distinct_values(word_forms, word_poems)[form_numbers]

    def read_frequencies(item_slice: slice) -> list[FormFrequency]:
        rows = zip(
            index.fetch_by_number(_FORM_COLUMNS, "forms", form_numbers[item_slice]),
            word_counts[item_slice].tolist(),
            poem_counts[item_slice].tolist(),
            strict=True,
        )
        return [
            FormFrequency(form, lemma, word_count, poem_count, confidence)
            for (form, lemma, confidence), word_count, poem_count in rows
        ]

    return Records(FormFrequency, form_numbers, read_frequencies)


def count_lemma_words(index: Index, filters: Filters) -> np.ndarray:
    """Return each lemma's word count in the poems that match `filters`."""
    poem_mask, form_lemmas = filters.compute_mask(index), index.get_array("form_lemmas")
    if poem_mask.all():
        return _get_lemma_totals(index)
    word_forms, _ = _select_words(index, poem_mask)
    return np.bincount(form_lemmas[word_forms], minlength=len(_get_lemma_totals(index)))


@cache_per_index
def get_form_totals(index: Index) -> np.ndarray:
    """Return each form's word count in the whole corpus."""
    return np.bincount(index.get_array("word_forms"))


@cache_per_index
def _get_lemma_totals(index: Index) -> np.ndarray:
    return np.bincount(index.get_array("form_lemmas"), get_form_totals(index)).astype(np.int64)


@cache_per_index
def get_form_starts(index: Index) -> np.ndarray:
    """Return the number of each lemma's first form, followed by the form count."""
    return np.flatnonzero(np.diff(index.get_array("form_lemmas"), prepend=-1, append=-1))


def _find_by_prefix(index: Index, prefix: str) -> np.ndarray:
    """Return the numbers of the lemmas that start with `prefix`, in one of three letter cases."""
    lemma_numbers = [
        number
        for spelling in {prefix, prefix.lower(), prefix.capitalize()}
        for (number,) in index.fetch_rows(_SELECT_LEMMAS_BY_PREFIX, spelling)
    ]
    return np.array(lemma_numbers, np.int64)


def _count_occurrences(index: Index, poem_mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each form's word count and each lemma's poem count, in the selected poems."""
    word_forms, word_poems = _select_words(index, poem_mask)
    form_lemmas = index.get_array("form_lemmas")
    return (
        np.bincount(word_forms, minlength=len(form_lemmas)),
        count_distinct_values(form_lemmas[word_forms], word_poems),
    )


def _select_words(index: Index, poem_mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the form number and the poem number of each word of the selected poems."""
    word_counts = np.diff(index.get_array("word_starts")[index.reading_order.poem_starts])
    poem_numbers = np.flatnonzero(poem_mask).astype(np.int32)
    word_forms = index.get_array("word_forms")[np.repeat(poem_mask, word_counts)]
    return word_forms, np.repeat(poem_numbers, word_counts[poem_numbers])
