"""The concordance of a lemma: each of its occurrences, with the text on both sides."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...errors import MouvanceError
from ..store import Index
from .filters import NO_FILTERS, Filters
from .lemmas import FormFrequency, count_forms
from .records import Records
from .results import fetch_poem_infos
from .words import find_lemma_words, get_word_lines, get_word_ranks, normalize_word, resolve_lemma

SORT_ORDERS = ("corpus", "left", "right", "form", "year")
MAX_CONTEXT = 20
# Context is cut at this length, or else each word of a paragraph would repeat the whole paragraph.
CHARACTERS_PER_CONTEXT_LINE = 200
SORT_WORD_COUNT = 3  # The number of adjacent words on one side that are sort keys.


class ConcordanceLine(NamedTuple):
    poem_id: str
    pos: int
    before: str  # The verses before the word's verse.
    left: str  # The part of the word's verse before the word.
    word: str
    right: str  # The part of the word's verse after the word.
    after: str  # The verses after the word's verse.
    lemma: str
    title: str
    year: int | None
    place: str
    region: str
    collector: str
    types: str
    duplicate_of: str | None
    label: str  # The citation of the word's line in the edition.


class Concordance(Records[ConcordanceLine]):
    """The words with the numbers `word_numbers`, each with `context` lines on both sides."""

    def __init__(self, index: Index, lemma: str, word_numbers: np.ndarray, context: int) -> None:
        self.lemma = lemma
        self._index, self._word_numbers, self._context = index, word_numbers, context
        self._ranks = get_word_ranks(index, word_numbers)
        poem_numbers = index.all_line_poems[index.reading_order.lines[self._ranks]]
        super().__init__(ConcordanceLine, poem_numbers, self._read_lines)

    @cached_property
    def forms(self) -> Records[FormFrequency]:
        """The forms of these words, by descending frequency."""
        word_forms = self._index.get_array("word_forms")[self._word_numbers]
        return count_forms(self._index, word_forms, self.poems)

    def _read_lines(self, item_slice: slice) -> list[ConcordanceLine]:
        index, order = self._index, self._index.reading_order
        ranks, poem_numbers = self._ranks[item_slice], self.poems[item_slice]
        starts = np.maximum(ranks - self._context, order.poem_starts[poem_numbers])
        stops = np.minimum(ranks + self._context + 1, order.poem_starts[poem_numbers + 1])
        windows = list(map(range, starts.tolist(), stops.tolist(), strict=True))
        required_ranks = sorted({rank for window in windows for rank in window})
        rows = index.fetch_by_number("t.pos, t.text, t.label", "lines", order.lines[required_ranks])
        row_by_rank = dict(zip(required_ranks, rows, strict=True))
        word_starts, word_ends = index.get_array("word_spans")[
            :, self._word_numbers[item_slice]
        ].tolist()

        def join_lines(start: int, stop: int) -> str:
            return " / ".join([row_by_rank[rank][1] for rank in range(start, stop)])

        max_length = CHARACTERS_PER_CONTEXT_LINE * max(self._context, 1)
        concordance_lines = []
        for poem, rank, window, word_start, word_end in zip(
            fetch_poem_infos(index, poem_numbers),
            ranks.tolist(),
            windows,
            word_starts,
            word_ends,
            strict=True,
        ):
            pos, text, label = row_by_rank[rank]
            segments = (
                _clip_start(join_lines(window.start, rank), max_length),
                _clip_start(text[:word_start], max_length),
                text[word_start:word_end],
                _clip_end(text[word_end:], max_length),
                _clip_end(join_lines(rank + 1, window.stop), max_length),
            )
            concordance_lines.append(
                ConcordanceLine._make(
                    (poem.id, pos, *segments, self.lemma, *poem.to_cells(), label)
                )
            )
        return concordance_lines


def concordance(
    index: Index,
    lemma: str,
    sort: str = "corpus",
    form: str = "",
    context: int = 1,
    filters: Filters = NO_FILTERS,
) -> Concordance:
    """List every occurrence of a lemma with its context.

    Args:
        index: An open index that has lemmas.
        lemma: A lemma. A word that is not a lemma stands for the lemma that it has most often.
        sort: `corpus`, `left`, `right`, `form` or `year`.
        form: Only occurrences of this form. An empty string selects all forms.
        context: The number of verses or prose lines on each side, from 0 to 20.
        filters: The conditions that the poems of the results must satisfy.

    Returns:
        A lazy sequence with a row for each word. `left` and `right` hold the rest of its verse,
        and `before` and `after` the surrounding verses.

    Raises:
        MouvanceError: The index has no lemmas or no such lemma or form as `lemma`, or another
            argument is invalid.

    Example:
        >>> rows = [(row.left, row.word, row.right) for row in concordance(index, "saari", "left")]
    """
    if sort not in SORT_ORDERS:
        raise MouvanceError(f"sort must be one of {', '.join(SORT_ORDERS)}, got “{sort}”")
    if not 0 <= context <= MAX_CONTEXT:
        raise MouvanceError(f"context must be between 0 and {MAX_CONTEXT}, got {context}")
    lemma_number, resolved_lemma = resolve_lemma(index, lemma)
    word_numbers = find_lemma_words(index, [lemma_number])
    if form:
        form_numbers = index.fetch_rows(
            "SELECT number FROM forms WHERE form = ?", normalize_word(form).lower()
        )
        word_numbers = word_numbers[
            np.isin(index.get_array("word_forms")[word_numbers], form_numbers)
        ]
    word_poems = index.all_line_poems[get_word_lines(index, word_numbers)]
    word_numbers = word_numbers[filters.compute_mask(index)[word_poems]]
    if sort != "corpus":
        sort_keys = _build_sort_keys(index, word_numbers, sort)
        word_numbers = word_numbers[np.lexsort(sort_keys[::-1])]
    return Concordance(index, resolved_lemma, word_numbers, context)


def _clip_start(text: str, max_length: int) -> str:
    return text if len(text) <= max_length else f"… {text[-max_length:].split(' ', 1)[-1]}"


def _clip_end(text: str, max_length: int) -> str:
    return text if len(text) <= max_length else f"{text[:max_length].rsplit(' ', 1)[0]} …"


def _build_sort_keys(index: Index, word_numbers: np.ndarray, sort: str) -> list[np.ndarray]:
    """Return the words' sort keys, the primary key first.

    An adjacent word in the same verse sorts before one in another verse, and that before the edge
    of the poem.
    """
    line_ranks = get_word_ranks(index, word_numbers)
    poem_numbers = index.all_line_poems[index.reading_order.lines[line_ranks]]
    if sort == "year":
        years = index.get_array("years")[poem_numbers]
        return [years == 0, years]

    form_ranks, word_forms = index.get_array("form_ranks"), index.get_array("word_forms")
    word_starts, poem_starts = index.get_array("word_starts"), index.reading_order.poem_starts
    verse_start, verse_stop = word_starts[line_ranks], word_starts[line_ranks + 1]
    poem_start = word_starts[poem_starts[poem_numbers]]
    poem_stop = word_starts[poem_starts[poem_numbers + 1]]
    rank_count = int(form_ranks.max(initial=0)) + 1
    keys = [form_ranks[word_forms[word_numbers]]] if sort == "form" else []
    for distance in range(1, SORT_WORD_COUNT + 1):
        neighbours = word_numbers + (-distance if sort == "left" else distance)
        same_verse_mask = (neighbours >= verse_start) & (neighbours < verse_stop)
        same_poem_mask = (neighbours >= poem_start) & (neighbours < poem_stop)
        ranks = form_ranks[word_forms.take(neighbours, mode="clip")] + rank_count * ~same_verse_mask
        keys.append(np.where(same_poem_mask, ranks, 2 * rank_count))
    return keys
