"""Write line alignments as JSON, with the word and character differences of each link.

This writer is not in `align` with the others, because it pairs words by means of collation.
"""

import json
from collections.abc import Sequence
from typing import Any

from ..align.alignment import Alignment
from ..align.character_diff import diff_characters
from ..align.link import Link
from ..align.link_rows import SCORE_DECIMALS, LinkedLines
from ..align.tables.synopsis import synoptic_table
from ..data.documents import Poem
from ..data.files import StrPath, open_output
from ..models.fasttext import WordVectors
from .word_pairs import align_words


def write_json(
    path: StrPath | None, poems: Sequence[Poem], alignments: Sequence[Alignment]
) -> None:
    """Write a JSON object with the keys `witnesses`, `alignments`, `table` and `by_position`.

    Each link includes its word pairs and character differences. `table` is the synoptic table, as
    line numbers, and `by_position` lists `[row, column]` of its cells placed by position alone.

    Args:
        path: The output file, or None for standard output.
        poems: The witnesses.
        alignments: Alignments of pairs of `poems`.

    Raises:
        MouvanceError: If the file cannot be written.

    Example:
        >>> poems = read_witnesses(["A.txt", "H.txt"])
        >>> write_json("alignment.json", poems, align_witnesses(poems))
    """
    rows = synoptic_table(poems, alignments)
    document = {
        "witnesses": [
            {"id": poem.id, "lines": [line._asdict() for line in poem.lines]} for poem in poems
        ],
        "alignments": [_serialize_alignment(alignment) for alignment in alignments],
        "table": [[line and line.pos for line in row] for row in rows],
        "by_position": [
            [index, column] for index, row in enumerate(rows) for column in row.positional_columns
        ],
    }
    with open_output(path) as file:
        file.write(json.dumps(document, ensure_ascii=False) + "\n")


def _serialize_alignment(alignment: Alignment) -> dict[str, Any]:
    return {
        "witness_a": alignment.a.id,
        "witness_b": alignment.b.id,
        "method": alignment.method,
        "links": [
            _serialize_link(item.link)
            | _serialize_span(item)
            | _compare_texts(item.a.text, item.b.text, alignment.vectors)
            for item in alignment.iterate_linked_lines(alignment.links)
        ],
        "echoes": [_serialize_link(echo) for echo in alignment.echoes],
    }


def _serialize_link(link: Link) -> dict[str, Any]:
    score = round(link.score, SCORE_DECIMALS)
    return {
        "line_a": link.a,
        "line_b": link.b,
        "score": score,
        "kind": link.kind,
        "by_position": link.is_positional,
    }


def _serialize_span(item: LinkedLines) -> dict[str, Any]:
    return {"start": item.span.start, "end": item.span.end} if item.span else {}


def _compare_texts(a: str, b: str, vectors: WordVectors | None) -> dict[str, Any]:
    word_alignment = align_words(a, b, vectors)
    segments_a, segments_b = diff_characters(a, b)
    comparison: dict[str, Any] = {
        "words_a": word_alignment.a,
        "words_b": word_alignment.b,
        "word_pairs": word_alignment.pairs,
        "transposed": word_alignment.transposed,
        "characters_a": segments_a,
        "characters_b": segments_b,
    }
    if word_alignment.transport is not None:
        comparison["similarity"] = word_alignment.similarity.astype(float).round(3).tolist()
        comparison["transport"] = word_alignment.transport.round(4).tolist()
    return comparison
