"""`/poem`: one poem's text, with each verse's cluster, and its similar poems."""

import math
from collections.abc import Mapping, Sequence
from html import escape
from itertools import groupby
from typing import Annotated, Literal, NamedTuple

import numpy as np
from fastapi.responses import PlainTextResponse, Response
from pydantic import Field, StringConstraints

from ...data.documents import Line, Poem
from ...data.multiword_tokens import WORD_SEPARATOR
from ...data.tables import Table
from ...errors import MouvanceError
from ...index.query.formulas import compute_formulaic_fraction
from ...index.query.names import get_lineage, resolve_poem_id
from ...index.query.poems import (
    SimilarPoem,
    build_similar_table,
    compute_shared_verse_mask,
    fetch_minor_types,
    fetch_prose_numbers,
    fetch_stored_scores,
    fetch_verse_numbers,
    get_poem,
    similar_poems,
    suggested_types,
)
from ...index.query.results import POEM_COLUMNS, PoemInfo, Results, fetch_poem_infos
from ...index.query.words import fetch_line_words
from ...index.serialization import serialize_marks
from ...index.store import Index
from ...poems.relations import RELATIONS
from ..footnotes import parse_footnotes
from ..markup import InlineElement
from ..parameters import (
    Clustering,
    NonNegativeInteger,
    PoemIdParameters,
    PositiveInteger,
    ShortText,
)
from ..registry import register_view
from ..request import ViewRequest
from ..urls import build_url

MAX_SHADE = 6
MIN_SIZE_FOR_MAX_SHADE = 8  # Otherwise the corpus's largest cluster gets MAX_SHADE.
SIMILAR_POEMS_PER_PAGE = 12
LINES_PER_PART = 2000
MAX_POSITION_DIGITS = 9
LINE_COLUMNS = ("poem_id", "pos", "verse_type", "text", "cluster", "cluster_size", "label", "marks")


class PoemParameters(PoemIdParameters):
    start: NonNegativeInteger = 0
    end: NonNegativeInteger | None = None
    hl: Annotated[str, StringConstraints(max_length=10_000)] = ""  # Line positions, as in 3,4,9.
    part: PositiveInteger | None = None
    compared_poem: ShortText = Field("", alias="with")  # Verses shared with it are marked.
    relation: Literal["", "duplicate", "contained in", "contains", "similar"] = ""
    clustering: Clustering = "default"

    @property
    def highlighted_positions(self) -> list[int]:
        values = self.hl.replace(",", " ").split()
        for value in values:
            if not value.isdecimal() or len(value) > MAX_POSITION_DIGITS:
                raise MouvanceError(f"“hl” must list line numbers, as in hl=3,4,9, got “{value}”")
        return sorted(map(int, values))


class VerseCluster(NamedTuple):
    number: int
    verse_count: int
    shade: int  # `verse_count` on a logarithmic scale from 0 to MAX_SHADE.


class PoemOverlap(NamedTuple):
    """The verses of the displayed poem that have an equivalent in another poem."""

    verse_count: int
    visible_positions: list[int]  # The positions of those in the displayed part.
    strip_path: str  # The result of `_format_strip_path`.


@register_view("/poem")
def show_poem(request: ViewRequest, params: PoemParameters) -> Response:
    index = request.index
    poem = get_poem(index, params.resolve_poem_id(index))
    poem_number = index.get_poem_number(poem.id)
    (poem_info,) = fetch_poem_infos(index, [poem_number])
    verse_clusters = _get_verse_clusters(index, poem_number, params.clustering)
    neighbours = similar_poems(index, poem.id, params.relation)
    if request.is_data_request:
        return _send_poem_data(request, poem, poem_info, verse_clusters, neighbours)

    parts = [
        poem.lines[start : start + LINES_PER_PART]
        for start in range(0, len(poem.lines), LINES_PER_PART)
    ]
    part_number = _select_part(parts, params)
    visible_lines = parts[part_number - 1] if parts else []
    verse_positions = list(verse_clusters)
    page = request.paginate_items(neighbours, SIMILAR_POEMS_PER_PAGE)
    other_poems = [neighbour.poem for neighbour in page.items]
    compared_poem = None
    if params.compared_poem:
        (compared_poem,) = fetch_poem_infos(
            index, [index.get_poem_number(resolve_poem_id(index, params.compared_poem))]
        )
        other_poems.append(compared_poem)
    relations = [scores.relation for scores in fetch_stored_scores(index, poem_number).values()]
    previous_poem, next_poem = (
        fetch_poem_infos(index, [number])[0] if 0 <= number < len(index) else None
        for number in (poem_number - 1, poem_number + 1)
    )
    return request.render_template(
        "poem",
        poem=poem,
        poem_info=poem_info,
        lines=visible_lines,
        part_ranges=[(part[0].pos, part[-1].pos) for part in parts],
        part_number=part_number,
        verse_clusters=verse_clusters,
        lemma_links=_build_lemma_links(index, poem_number, visible_lines),
        formulaic_fraction=compute_formulaic_fraction(index, poem_number, params.clustering),
        footnotes=parse_footnotes(poem),
        type_lineages=[get_lineage(index, term) for term in poem_info.types],
        minor_type_numbers=fetch_minor_types(index, poem_number),
        type_suggestions=suggested_types(index, poem.id),
        page=page,
        relation_counts={relation: relations.count(relation) for relation in RELATIONS},
        overlaps=_compute_overlaps(index, poem_number, other_poems, verse_positions, visible_lines),
        compared_poem=compared_poem,
        selection_start=params.start,
        selection_end=params.start if params.end is None else params.end,
        previous_poem=previous_poem,
        next_poem=next_poem,
    )


def _get_verse_clusters(index: Index, poem_number: int, clustering: str) -> dict[int, VerseCluster]:
    """Return the cluster of each verse of a poem, by line position."""
    wordings = index.line_wordings[index.get_verse_slice(poem_number)]
    cluster_sizes = index.get_cluster_sizes(clustering)
    shade_scale = (MAX_SHADE - 1) / math.log(
        max(cluster_sizes.max(initial=0), MIN_SIZE_FOR_MAX_SHADE)
    )
    positions = fetch_verse_numbers(index, poem_number)
    cluster_numbers = index.get_cluster_numbers(clustering)[wordings].tolist()
    verse_counts = cluster_sizes[index.get_wording_clusters(clustering)[wordings]].tolist()
    return {
        position: VerseCluster(number, count, (count > 1) + round(shade_scale * math.log(count)))
        for position, number, count in zip(positions, cluster_numbers, verse_counts, strict=True)
    }


def _send_poem_data(
    request: ViewRequest,
    poem: Poem,
    poem_info: PoemInfo,
    verse_clusters: Mapping[int, VerseCluster],
    neighbours: Results[SimilarPoem],
) -> Response:
    if request.params.format == "txt" and not request.params.table:
        return PlainTextResponse("".join(f"{line.text}\n" for line in poem.lines))

    def build_row(line: Line) -> tuple[str | int | None, ...]:
        cluster = verse_clusters.get(line.pos)
        cluster_cells = (cluster.number, cluster.verse_count) if cluster else (None, None)
        return (
            poem.id,
            line.pos,
            line.kind,
            line.text,
            *cluster_cells,
            line.label,
            serialize_marks(line),
        )

    tables = {
        "lines": lambda: Table(LINE_COLUMNS, map(build_row, poem.lines)),
        "similar": lambda: build_similar_table(poem.id, neighbours),
    }
    return request.send_table(
        tables,
        poem_id=poem.id,
        **dict(zip(POEM_COLUMNS, poem_info.to_cells(), strict=True)),
        metadata=poem.metadata,
        footnotes=poem.footnotes,
        suggested_types=[
            suggestion._asdict() | {"type": suggestion.type.name}
            for suggestion in suggested_types(request.index, poem.id)
        ],
    )


def _build_lemma_links(
    index: Index, poem_number: int, visible_lines: Sequence[Line]
) -> dict[int, list[InlineElement]]:
    """Return a link around each word of the visible verses and prose, by line position."""
    if not index.has_lemmas:
        return {}
    line_numbers = fetch_verse_numbers(index, poem_number) | fetch_prose_numbers(index, poem_number)
    visible_positions = [line.pos for line in visible_lines if line.pos in line_numbers]
    words_by_line = fetch_line_words(
        index, [line_numbers[position] for position in visible_positions]
    )
    return {
        position: [
            InlineElement(*span, _format_lemma_tag([word.lemma for word in token_words]), "</a>")
            for span, token_words in groupby(words, key=lambda word: (word.start, word.end))
        ]
        for position, words in zip(visible_positions, words_by_line, strict=True)
    }


def _format_lemma_tag(lemmas: Sequence[str]) -> str:
    """A multiword token links to its longest lemma, which is most likely the content word's."""
    url, title = (
        build_url("/lemma", lemma=max(lemmas, key=len)),
        escape(WORD_SEPARATOR.join(lemmas)),
    )
    return f'<a class="lemma-link" href="{url}" title="{title}" draggable="false">'


def _select_part(parts: Sequence[Sequence[Line]], params: PoemParameters) -> int:
    """Return `part` or else the number, from 1, of the part with the selection or highlight."""
    part_count = max(len(parts), 1)
    if params.part and params.part > part_count:
        raise MouvanceError(
            f"“part” must be a whole number from 1 to {part_count}, got {params.part}"
        )
    position = params.start or min(params.highlighted_positions, default=0)
    return params.part or max(sum(part[0].pos <= position for part in parts), 1)


def _compute_overlaps(
    index: Index,
    poem_number: int,
    other_poems: Sequence[PoemInfo],
    verse_positions: list[int],
    visible_lines: Sequence[Line],
) -> dict[int, PoemOverlap]:
    """Return a poem's overlap with each of `other_poems`, by the other poem's number."""
    positions = np.array(verse_positions, int)
    visible_mask = np.isin(positions, [line.pos for line in visible_lines])
    overlaps = {}
    for other_poem in other_poems:
        shared_mask = compute_shared_verse_mask(index, poem_number, other_poem.number)
        overlaps[other_poem.number] = PoemOverlap(
            verse_count=int(shared_mask.sum()),
            visible_positions=positions[shared_mask & visible_mask].tolist(),
            strip_path=_format_strip_path(shared_mask),
        )
    return overlaps


def _format_strip_path(shared_mask: np.ndarray) -> str:
    """Return an SVG path, one unit wide per verse, that is filled where `shared_mask` is true."""
    runs = np.flatnonzero(np.diff(shared_mask, prepend=False, append=False)).reshape(-1, 2)
    return "".join(f"M{start} 0H{stop}V1H{start}z" for start, stop in runs.tolist())
