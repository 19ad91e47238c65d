"""The types that queries return: lazy sequences that read the index only for the items in use.

The fields of the item types are the columns and JSON keys that users see.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, overload

import numpy as np

from ...data.cleaning import clean_verse
from ...data.documents import Line
from ...data.tables import Table
from ..store import Index
from ..terms import Term

BATCH_SIZE = 500
POEM_COLUMNS = ("title", "year", "place", "region", "collector", "types", "duplicate_of")

_POEM_INFO_COLUMNS = (
    "t.number, t.id, t.title, t.year, t.verses, t.first_verse, "
    "(SELECT id FROM poems WHERE number = t.duplicate_of)"
)
_SELECT_POEM_TERMS = """
SELECT poem, term FROM poem_terms WHERE poem IN (SELECT value FROM json_each(?))
ORDER BY poem, minor, term
"""


@dataclass
class PoemInfo:
    """The summary of a poem that result lists show."""

    number: int
    id: str
    title: str
    year: int | None
    verses: int  # The count of verses that contain a letter.
    first_verse: str
    duplicate_of: str | None  # The id of its earliest near-duplicate, if that is earlier.
    places: list[Term] = field(default_factory=list)
    regions: list[Term] = field(default_factory=list)
    collectors: list[Term] = field(default_factory=list)
    types: list[Term] = field(default_factory=list)

    @property
    def provenance(self) -> str:
        """Where, when and by whom the poem was collected, as one line of text."""
        places, regions, collectors = map(_join_names, (self.places, self.regions, self.collectors))
        origin = ", ".join(filter(None, dict.fromkeys((places, regions))))
        return " · ".join(filter(None, (origin, str(self.year or ""), collectors)))

    def to_cells(self) -> tuple[Any, ...]:
        """Return the values of `POEM_COLUMNS`."""
        names = map(_join_names, (self.places, self.regions, self.collectors, self.types))
        return self.title, self.year, *names, self.duplicate_of


@dataclass(init=False)
class PoemRow:
    """The base of items that belong to a poem. The flat fields are the columns of a DataFrame."""

    poem_id: str
    title: str
    year: int | None
    place: str
    region: str
    collector: str
    types: str
    duplicate_of: str | None

    def __init__(self, poem: PoemInfo) -> None:
        self.poem, self.poem_id = poem, poem.id
        vars(self).update(zip(POEM_COLUMNS, poem.to_cells(), strict=True))


@dataclass(init=False)
class ListedPoem(PoemRow):
    """An item of `list_poems`. It also has most attributes of its `PoemInfo`."""

    verses: int
    first_verse: str

    def __init__(self, poem: PoemInfo) -> None:
        super().__init__(poem)
        self.id, self.number = poem.id, poem.number
        self.places, self.regions, self.collectors = poem.places, poem.regions, poem.collectors
        self.verses, self.first_verse = poem.verses, poem.first_verse

    def to_cells(self) -> tuple[Any, ...]:
        """Return the values of `POEM_COLUMNS`."""
        return self.poem.to_cells()


@dataclass(init=False)
class Occurrence(PoemRow):
    """A verse or a prose line at one position of a poem."""

    pos: int
    text: str
    cluster: int | None  # None for prose.
    cleaned: str
    label: str  # The line's citation in the edition.

    def __init__(self, poem: PoemInfo, line: Line, cleaned_text: str, cluster: int | None) -> None:
        super().__init__(poem)
        self.line, self.pos, self.text, self.label = line, line.pos, line.text, line.label
        self.cleaned, self.cluster = cleaned_text, cluster


class Wording(NamedTuple):
    """A distinct cleaned verse."""

    number: int
    text: str  # One of its verses, as written.
    verses: int  # Its occurrence count in a result.


class Results[T](Sequence[T]):
    """A sequence whose items `read_items` fetches on demand. Item i belongs to `poems[i]`."""

    def __init__(self, poems: np.ndarray, read_items: Callable[[slice], list[T]]) -> None:
        self.poems, self._read_items = poems, read_items

    def __len__(self) -> int:
        return len(self.poems)

    @overload
    def __getitem__(self, key: int) -> T: ...
    @overload
    def __getitem__(self, key: slice) -> list[T]: ...
    def __getitem__(self, key: int | slice) -> T | list[T]:
        if isinstance(key, slice):
            return self._read_items(key)
        position = range(len(self))[key]  # It resolves a negative key, or raises IndexError.
        return self._read_items(slice(position, position + 1))[0]

    def __iter__(self) -> Iterator[T]:
        for start in range(0, len(self), BATCH_SIZE):
            yield from self._read_items(slice(start, start + BATCH_SIZE))


class Occurrences(Results[Occurrence]):
    """The verses and prose lines with the line numbers `lines`."""

    ranked = False  # Whether the verses are ordered by relevance.

    def __init__(self, index: Index, lines: np.ndarray, clustering: str = "default") -> None:
        super().__init__(index.all_line_poems[lines], self._read_occurrences)
        self._index, self.lines, self.clustering = index, lines, clustering
        self._verse_mask = lines < len(index.line_wordings)
        self.verse_count = int(np.count_nonzero(self._verse_mask))

    def count_wordings(self, limit: int | None = None) -> list[Wording]:
        """Return the distinct cleaned verses, by relevance if `ranked`, otherwise by frequency."""
        numbers, first_indices, counts = self._unique_wordings
        order = np.argsort(first_indices if self.ranked else -counts, kind="stable")[:limit]
        numbers, counts = numbers[order], counts[order]
        texts = self._index.fetch_wording_examples(numbers)
        return list(map(Wording, numbers.tolist(), texts, counts.tolist(), strict=True))

    @property
    def distinct(self) -> int:
        """The number of distinct cleaned verses."""
        return len(self._unique_wordings[0])

    def to_table(self) -> Table:
        rows = (
            (
                row.poem_id,
                row.pos,
                row.text,
                row.cluster,
                row.cleaned,
                *row.poem.to_cells(),
                row.label,
            )
            for row in self
        )
        return Table(("poem_id", "pos", "text", "cluster", "cleaned", *POEM_COLUMNS, "label"), rows)

    @cached_property
    def _unique_wordings(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The distinct wording numbers, the index of each one's first verse, and their counts."""
        return np.unique(
            self._index.line_wordings[self.lines[self._verse_mask]],
            return_index=True,
            return_counts=True,
        )

    def _read_occurrences(self, item_slice: slice) -> list[Occurrence]:
        index, line_numbers = self._index, self.lines[item_slice]
        verse_mask = self._verse_mask[item_slice]
        wording_numbers = index.line_wordings[line_numbers[verse_mask]]
        verse_cells = zip(
            index.fetch_wordings(wording_numbers),
            index.get_cluster_numbers(self.clustering)[wording_numbers].tolist(),
            strict=True,
        )
        poems = fetch_poem_infos(index, self.poems[item_slice])
        rows = zip(poems, index.fetch_lines(line_numbers), verse_mask.tolist(), strict=True)
        return [
            Occurrence(poem, line, *next(verse_cells))
            if is_verse
            else Occurrence(poem, line, clean_verse(line.text), None)
            for poem, line, is_verse in rows
        ]


def fetch_poem_infos(index: Index, poem_numbers: Iterable[int]) -> list[PoemInfo]:
    """Return the summaries of the poems, in the order of `poem_numbers`, which may repeat."""
    numbers = [int(number) for number in poem_numbers]
    rows = index.fetch_by_number(_POEM_INFO_COLUMNS, "poems", set(numbers))
    info_by_number = {row[0]: PoemInfo(*row) for row in rows}
    links = index.fetch_rows(_SELECT_POEM_TERMS, json.dumps(list(info_by_number)))
    for poem_number, term_number in links:
        term, info = index.terms[term_number], info_by_number[poem_number]
        getattr(info, f"{term.facet}s").append(term)
        parent = None if term.parent is None else index.terms[term.parent]
        if parent and parent.facet == "place" and parent not in info.regions:
            info.regions.append(parent)
    return [info_by_number[number] for number in numbers]


def list_poem_infos(index: Index, poem_numbers: np.ndarray) -> Results[PoemInfo]:
    """Return what `fetch_poem_infos` does, as a lazy sequence."""
    return Results(
        poem_numbers, lambda item_slice: fetch_poem_infos(index, poem_numbers[item_slice])
    )


def build_poem_table(poems: Iterable[PoemInfo | ListedPoem]) -> Table:
    rows = ((poem.id, *poem.to_cells(), poem.verses, poem.first_verse) for poem in poems)
    return Table(("poem_id", *POEM_COLUMNS, "verses", "first_verse"), rows)


def format_label_range(first_line: Line, last_line: Line) -> str:
    """Return the edition's citation of a range of lines, or "" unless both ends have a label."""
    labels = dict.fromkeys((first_line.label, last_line.label))
    return "–".join(labels) if all(labels) else ""


def _join_names(terms: list[Term]) -> str:
    return "; ".join([term.name for term in terms])
