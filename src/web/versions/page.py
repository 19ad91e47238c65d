"""Render alignments of two witnesses as one HTML page that needs no server and no network."""

import base64
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from ...align.alignment import Alignment
from ...align.corrections import CONTEXT_LINE_COUNT
from ...align.link import KIND_DESCRIPTIONS, Link, Spans
from ...align.link_rows import SCORE_DECIMALS, get_link_columns
from ...align.methods import METHODS
from ...align.pairwise import align_pair
from ...collation.word_pairs import align_words
from ...data.documents import Poem
from ...data.files import StrPath, open_output
from ...errors import MouvanceError
from ...models.fasttext import WordVectors
from ..footnotes import split_footnotes
from ..markup import find_differing_spans
from ..standalone.bundle import (
    BackLinks,
    build_character_folds,
    format_rebuild_command,
    get_display_name,
    infer_command,
    render_page,
)

MAX_PAGE_LINES = 200_000  # Per witness. Browsers limit the height of a scrollable element.
MAX_DIAGRAM_WORDS = 60  # Per line, for the close view's variant graph and heat map.
MAX_AUTOMATIC_ITEAL_PAIRS = 25_000_000  # Up to this many pairs of lines, iteal is always included.
MAX_FILE_NAME_ID_LENGTH = 60

_SCRIPTS = (
    "model.js",
    "scroll_map.js",
    "text.js",
    "distant.js",
    "middle.js",
    "diagrams.js",
    "close.js",
    "url_state.js",
    "main.js",
)


def check_page_size(poems: Sequence[Poem]) -> None:
    for poem in poems:
        if len(poem.lines) > MAX_PAGE_LINES:
            raise MouvanceError(
                f"{poem.id} has {len(poem.lines):,} lines, which exceeds the HTML page's limit of "
                f"{MAX_PAGE_LINES:,}; write a table instead"
            )


def render_versions(a: Poem, b: Poem, back_links: BackLinks = ()) -> str:
    """Align two poems by the default method, and render the result as a self-contained page.

    Args:
        a: The first witness.
        b: The second witness.
        back_links: Navigation links to show at the top of the page, each as `(text, URL)`.

    Returns:
        The HTML document.

    Raises:
        MouvanceError: If a witness exceeds a size limit.

    Example:
        >>> render_versions(*read_witnesses(["A.txt", "H.txt"])).startswith("<!doctype html>")
        True
    """
    check_page_size([a, b])
    return render_alignments([align_pair(a, b, echoes=True)], back_links=back_links)


def write_versions(
    path: StrPath | None,
    alignments: Sequence[Alignment],
    show_echoes: bool = False,
    command: Sequence[str] = (),
) -> None:
    """Write alignments of two witnesses as a self-contained HTML page.

    Args:
        path: The output file, or None for standard output.
        alignments: Alignments of the same two witnesses, one per method. The page opens on the
            first. The default method is added if it is missing, and so is iteal for short texts.
        show_echoes: Whether echoes are visible when the page opens.
        command: The command line that the page shows for regenerating it, without `--corrections`
            and `-o`. By default it is derived from the witnesses' files.

    Raises:
        MouvanceError: If the file cannot be written.

    Example:
        >>> write_versions("alignment.html", [align_pair("A.txt", "H.txt", echoes=True)])
    """
    page = render_alignments(alignments, show_echoes, command=command, output_path=path)
    with open_output(path) as file:
        file.write(page)


def render_alignments(
    alignments: Sequence[Alignment],
    show_echoes: bool = False,
    *,
    back_links: BackLinks = (),
    command: Sequence[str] = (),
    output_path: StrPath | None = None,
) -> str:
    """Return the HTML page. See `write_versions` and `render_versions` for the parameters."""
    a, b, corrections = alignments[0].a, alignments[0].b, alignments[0].corrections
    alignments_by_method = _add_missing_methods(alignments)
    links = [link for alignment in alignments_by_method.values() for link in alignment.links]
    echoes, spans = alignments_by_method["default"].echoes, alignments_by_method["default"].spans
    line_pairs = {(link.a, link.b) for link in (*links, *echoes)} | corrections.forbidden
    vector_comparisons = None
    if paper := alignments_by_method.get("paper"):
        paper_pairs = {(link.a, link.b) for link in paper.links}
        vector_comparisons = _serialize_comparisons(a, b, paper_pairs, spans, paper.vectors)
    corrections_file_name = _get_corrections_file_name(a, b)
    data: dict[str, Any] = {
        "witnesses": [_serialize_witness(poem, back_links) for poem in (a, b)],
        "decisions": [(i, j, "force") for i, j in sorted(corrections.forced)]
        + [(i, j, "forbid") for i, j in sorted(corrections.forbidden)],
        "correctionsFileName": corrections_file_name,
        "characterFolds": build_character_folds([a, b]),
        "contextLineCount": CONTEXT_LINE_COUNT,
        "maxDiagramWords": MAX_DIAGRAM_WORDS,
        "initialState": {"method": alignments[0].method, "showEchoes": show_echoes},
        "kindDescriptions": KIND_DESCRIPTIONS,
        "linkColumns": get_link_columns([a, b], has_spans=bool(spans)),
        "spans": {f"{pos_a} {pos_b}": span for (pos_a, pos_b), span in spans.items()},
        "linksByMethod": {
            method: _serialize_links(alignment.links)
            for method, alignment in alignments_by_method.items()
        },
        "echoes": _serialize_links(echoes),
        "spellingComparisons": _serialize_comparisons(a, b, line_pairs, spans, None),
        "vectorComparisons": vector_comparisons,
    }
    command = command or infer_command("align", [a, b])
    return render_page(
        "versions",
        _SCRIPTS,
        data,
        title_a=get_display_name(a, back_links),
        title_b=get_display_name(b, back_links),
        methods={method: method in alignments_by_method for method in METHODS},
        back_links=back_links,
        command=format_rebuild_command(command, corrections_file_name, output_path),
    )


def _add_missing_methods(alignments: Sequence[Alignment]) -> dict[str, Alignment]:
    """Return `alignments` by method name, with the default method and, if it is cheap, iteal.

    The page always needs the default method, which synchronizes scrolling and finds the echoes.
    """
    a, b, corrections = alignments[0].a, alignments[0].b, alignments[0].corrections
    by_method = {alignment.method: alignment for alignment in alignments}
    if "default" not in by_method:
        by_method["default"] = align_pair(a, b, echoes=True, corrections=corrections)
    if "iteal" not in by_method and len(a.lines) * len(b.lines) <= MAX_AUTOMATIC_ITEAL_PAIRS:
        with suppress(MouvanceError):  # A text of only refrains exceeds iteal's limit of links.
            by_method["iteal"] = align_pair(a, b, "iteal", corrections=corrections)
    return by_method


def _get_corrections_file_name(a: Poem, b: Poem) -> str:
    """Return a name specific to the pair, so that a download cannot replace another pair's."""
    id_a, id_b = (poem.id[-MAX_FILE_NAME_ID_LENGTH:] for poem in (a, b))
    return re.sub(r"[^\w.-]+", "_", f"corrections-{id_a}-{id_b}.tsv")


def _serialize_witness(poem: Poem, back_links: BackLinks) -> dict[str, Any]:
    compared_positions = {line.pos for line in poem.reading_lines}
    return {
        "id": poem.id,
        "title": get_display_name(poem, back_links),
        "lines": [
            (line.pos, line.text, line.label, line.pos in compared_positions, line.marks)
            for line in poem.lines
        ],
        "footnotes": [(numbers, line.text, line.marks) for numbers, line in split_footnotes(poem)],
    }


def _serialize_links(links: list[Link]) -> list[tuple[int, int, float, str, bool]]:
    return [
        (link.a, link.b, round(link.score, SCORE_DECIMALS), link.kind, link.is_positional)
        for link in links
    ]


def _serialize_comparisons(
    a: Poem, b: Poem, line_pairs: set[tuple[int, int]], spans: Spans, vectors: WordVectors | None
) -> dict[str, str]:
    """Return the close view's data for each pair of lines, as JSON that is parsed on demand."""
    texts_a, texts_b = ({line.pos: line.text for line in poem.lines} for poem in (a, b))
    comparisons = {}
    for pos_a, pos_b in sorted(line_pairs):
        texts = [texts_a[pos_a], texts_b[pos_b]]
        if span := spans.get((pos_a, pos_b)):
            texts[span.side] = texts[span.side][span.start : span.end]
        comparisons[f"{pos_a} {pos_b}"] = _serialize_comparison(texts[0], texts[1], vectors)
    return comparisons


def _serialize_comparison(a: str, b: str, vectors: WordVectors | None) -> str:
    word_alignment = align_words(a, b, vectors)
    similarity = word_alignment.similarity
    if not similarity.size or max(similarity.shape) > MAX_DIAGRAM_WORDS:
        return ""  # The page's script compares such lines by whole words.
    percentages = np.rint(100 * np.maximum(similarity, 0)).astype(np.uint8)
    comparison = {
        "spans": find_differing_spans(a, b),
        "words": [word_alignment.a, word_alignment.b],
        "similarity": base64.b64encode(percentages.tobytes()).decode(),
        "pairs": word_alignment.pairs,
        "transposed": word_alignment.transposed,
    }
    if word_alignment.transport is not None:
        comparison["transport"] = word_alignment.transport.round(3).tolist()
    return json.dumps(comparison, separators=(",", ":"), ensure_ascii=False)
