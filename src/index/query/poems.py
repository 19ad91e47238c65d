"""Queries about one poem: its text, its suggested types and its similar poems."""

import json
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ...data.documents import PROSE, Poem
from ...data.tables import Table
from ...errors import MouvanceError
from ...poems.relations import RELATIONS, PoemPairScores, score_poem_pair
from ..serialization import deserialize_marks
from ..store import Index
from ..terms import Term
from .results import POEM_COLUMNS, PoemInfo, PoemRow, Results, fetch_poem_infos

SIMILAR_COLUMNS = ("poem_id_1", "poem_id_2", "sim_raw", "sim_l", "sim_r", "sim", "relation")


@dataclass(init=False)
class SimilarPoem(PoemRow):
    """An item of `similar_poems`. It unpacks as `poem, scores`."""

    sim_raw: int
    sim_l: float
    sim_r: float
    sim: float | None
    relation: str

    def __init__(self, poem: PoemInfo, pair_scores: PoemPairScores) -> None:
        super().__init__(poem)
        self.scores = pair_scores
        self.sim_raw, self.sim_l, self.sim_r, self.sim, self.relation = pair_scores

    # Unpacking relies on this method, because with __iter__ pandas would treat the item as a list.
    def __getitem__(self, key: int) -> Any:
        return (self.poem, self.scores)[key]


class SuggestedType(NamedTuple):
    type: Term
    support: float  # The type's fraction of the neighbours' votes.
    accuracy: float | None  # Of suggestions with similar support, on the corpus's typed poems.


def get_poem(index: Index, poem_id: str) -> Poem:
    """Get a poem as it was read from its source.

    Args:
        index: An open index.
        poem_id: The poem's id.

    Returns:
        The poem with its lines of every kind, its metadata and its footnotes.

    Raises:
        MouvanceError: No poem has this id.

    Example:
        >>> get_poem(index, "demo01").metadata["year"]
        '1834'
    """
    poem_number = index.get_poem_number(poem_id)
    ((source, metadata_json, footnotes_json),) = index.fetch_by_number(
        "t.source, t.metadata, t.footnotes", "poems", [poem_number]
    )
    lines = index.fetch_poem_lines(poem_number)
    metadata, footnotes = json.loads(metadata_json), json.loads(footnotes_json)
    query = "SELECT footnote, marks FROM footnote_marks WHERE poem = ?"
    footnote_marks = {
        footnote_index: deserialize_marks(marks_json)
        for footnote_index, marks_json in index.fetch_rows(query, poem_number)
    }
    return Poem(poem_id, lines, source, metadata, footnotes, footnote_marks)


def fetch_minor_types(index: Index, poem_number: int) -> set[int]:
    """Return the term numbers of the types that the type index marks as minor for the poem."""
    rows = index.fetch_rows("SELECT term FROM poem_terms WHERE poem = ? AND minor", poem_number)
    return {term_number for (term_number,) in rows}


def fetch_prose_numbers(index: Index, poem_number: int) -> dict[int, int]:
    """Map the `pos` of each prose line of the poem to its line number."""
    start, stop = index.get_array("other_starts")[poem_number : poem_number + 2].tolist()
    query = "SELECT pos, number FROM lines WHERE number >= ? AND number < ? AND kind = ?"
    return dict(index.fetch_rows(query, start, stop, PROSE))


def fetch_verse_numbers(index: Index, poem_number: int) -> dict[int, int]:
    """Map the `pos` of each verse of the poem that contains a letter to its line number."""
    span = index.get_verse_slice(poem_number)
    query = "SELECT pos, number FROM lines WHERE number >= ? AND number < ? ORDER BY number"
    return dict(index.fetch_rows(query, span.start, span.stop))


def similar_poems(index: Index, poem_id: str, relation: str = "") -> Results[SimilarPoem]:
    """List the poems that the index stores as similar to a poem.

    Args:
        index: An open index.
        poem_id: The poem's id.
        relation: Only pairs in which this poem has this relation to the other: `duplicate`,
            `contains`, `contained in` or `similar`. An empty string selects all pairs.

    Returns:
        A lazy sequence by descending similarity. Each item unpacks as `poem, scores`.

    Raises:
        MouvanceError: No poem has this id, or `relation` has another value.

    Example:
        >>> poem, scores = similar_poems(index, "demo01")[0]
        >>> poem.id, scores.relation
        ('demo04', 'duplicate')
    """
    if relation and relation not in RELATIONS:
        raise MouvanceError(f"relation must be one of {', '.join(RELATIONS)}, got “{relation}”")
    scores_by_poem = fetch_stored_scores(index, index.get_poem_number(poem_id))
    poem_numbers = [
        number
        for number, pair_scores in scores_by_poem.items()
        if relation in ("", pair_scores.relation)
    ]

    def read_similar_poems(item_slice: slice) -> list[SimilarPoem]:
        poems = fetch_poem_infos(index, poem_numbers[item_slice])
        return [SimilarPoem(poem, scores_by_poem[poem.number]) for poem in poems]

    return Results(np.array(poem_numbers, np.int64), read_similar_poems)


def fetch_stored_scores(index: Index, poem_number: int) -> dict[int, PoemPairScores]:
    """Map the number of each similar poem to the pair's scores, by descending similarity."""
    rows = index.fetch_rows(
        "SELECT other, sim_raw, sim, duplicate FROM similar_poems WHERE poem = ? ORDER BY rank",
        poem_number,
    )
    length, *other_lengths = index.verse_counts[[poem_number, *(row[0] for row in rows)]].tolist()
    return {
        row[0]: score_poem_pair(length, other_length, *row[1:])
        for row, other_length in zip(rows, other_lengths, strict=True)
    }


def compare_poems(index: Index, first_id: str, second_id: str) -> PoemPairScores:
    """Score any two poems, whether or not the index stores them as similar.

    Args:
        index: An open index.
        first_id: The id of the first poem.
        second_id: The id of the second poem.

    Returns:
        The scores, with the relation of the first poem to the second. `sim` is None for a pair
        that the index does not store.

    Raises:
        MouvanceError: No poem has one of the ids.

    Example:
        >>> compare_poems(index, "demo05", "demo01").relation
        'contained in'
    """
    first_poem, second_poem = index.get_poem_number(first_id), index.get_poem_number(second_id)
    first_length, second_length = index.verse_counts[[first_poem, second_poem]].tolist()
    stored_rows = index.fetch_rows(
        "SELECT sim_raw, sim, duplicate FROM similar_poems "
        "WHERE poem = ?1 AND other = ?2 OR poem = ?2 AND other = ?1",
        first_poem,
        second_poem,
    )
    if stored_rows:
        return score_poem_pair(first_length, second_length, *stored_rows[0])
    from ...poems.overlap import count_aligned_clusters

    clusters = index.get_line_clusters("default" if index.info["method"] == "paper" else "loose")
    aligned_count = count_aligned_clusters(
        clusters[index.get_verse_slice(first_poem)], clusters[index.get_verse_slice(second_poem)]
    )
    return score_poem_pair(
        first_length, second_length, aligned_count, None, first_poem == second_poem
    )


def compute_shared_verse_mask(index: Index, poem_number: int, other_number: int) -> np.ndarray:
    """Return whether each verse of a poem has an equivalent anywhere in the other poem."""
    clusters = index.get_line_clusters("loose")
    return np.isin(
        clusters[index.get_verse_slice(poem_number)], clusters[index.get_verse_slice(other_number)]
    )


def suggested_types(index: Index, poem_id: str) -> list[SuggestedType]:
    """Get the types that the similar poems of an untyped poem vote for.

    Args:
        index: An open index.
        poem_id: The poem's id.

    Returns:
        (type, support, accuracy) tuples by descending support. A poem with a type has none.

    Raises:
        MouvanceError: No poem has this id.

    Example:
        >>> suggested_types(index, "demo11")[0].type.id
        'harp'
    """
    rows = index.fetch_rows(
        "SELECT term, support, accuracy FROM suggested_types WHERE poem = ? ORDER BY support DESC",
        index.get_poem_number(poem_id),
    )
    return [
        SuggestedType(index.terms[term_number], support, accuracy)
        for term_number, support, accuracy in rows
    ]


def build_similar_table(poem_id: str, results: Results[SimilarPoem]) -> Table:
    rows = ((poem_id, row.poem_id, *row.scores, *row.poem.to_cells()) for row in results)
    return Table((*SIMILAR_COLUMNS, *POEM_COLUMNS), rows)


def fetch_similar_columns(index: Index) -> list[np.ndarray]:
    """Return all stored pairs as five arrays: both poems, `sim`, `sim_raw` and `duplicate`."""
    query = "SELECT poem, other, sim, sim_raw, duplicate FROM similar_poems ORDER BY poem, rank"
    rows = np.fromiter(index.stream_rows(query), "i8,i8,f8,i8,?")
    return [rows[f"f{column}"] for column in range(5)]


def fetch_type_links(index: Index) -> list[tuple[int, int]]:
    """Return a (poem number, term number) pair for each type of each poem."""
    return index.fetch_rows(
        "SELECT poem, term FROM poem_terms JOIN terms ON term = number WHERE facet = 'type'"
    )
