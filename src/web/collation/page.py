"""Rendering of a collation as one HTML page that needs no server and no network."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...collation.apparatus.variation_units import MIN_LONG_OMISSION_WORDS
from ...collation.corrections import CorrectedCollation
from ...collation.corrections_file import CONTEXT_WORD_COUNT
from ...collation.model import Collation, get_base_index
from ...collation.sigla import shorten_sigla
from ...collation.word_order import MAX_TRANSPOSITION_WORDS
from ...collation.words import find_line_starts
from ...data.files import StrPath, open_output
from ...errors import MouvanceError
from ..standalone.bundle import (
    BackLinks,
    build_character_folds,
    format_rebuild_command,
    get_display_name,
    infer_command,
    render_page,
)

MAX_ROW_COUNT = 700_000  # Browsers limit the height of a scrollable element.
MAX_CELL_COUNT = 30_000_000
CORRECTIONS_FILE = "word-corrections.tsv"

_SCRIPTS = (
    "model.js",
    "word_order.js",
    "corrections.js",
    "moves.js",
    "readings.js",
    "segments.js",
    "units.js",
    "columns.js",
    "table.js",
    "overview.js",
    "graph.js",
    "details.js",
    "navigation.js",
    "editing.js",
    "main.js",
)


def write_collation_page(
    path: StrPath | None,
    collation: Collation,
    *,
    base: str | None = None,
    spelling: bool = True,
    command: Sequence[str] = (),
) -> None:
    """Write one HTML file in which to read and correct a collation.

    Args:
        path: The output file. None or `-` is standard output.
        collation: The collation. If it is corrected, the page can revert its corrections.
        base: The id of the witness with which the page initially compares the others.
        spelling: Whether the page initially marks differences of spelling.
        command: The command line that the page displays for regenerating it, without
            `--corrections` and `-o`. By default it is inferred from the witnesses' sources.

    Raises:
        MouvanceError: If `base` is not a witness, if the collation has more than 700,000 rows or
            30,000,000 cells, or if the file cannot be written.

    Example:
        >>> write_collation_page("collation.html", collate(["A.txt", "B.txt"]))
    """
    page = render_collation(
        collation, base=base, spelling=spelling, command=command, output_path=path
    )
    with open_output(path) as file:
        file.write(page)


def render_collation(
    collation: Collation,
    back_links: BackLinks = (),
    *,
    base: str | None = None,
    spelling: bool = True,
    command: Sequence[str] = (),
    output_path: StrPath | None = None,
) -> str:
    """Return the HTML that `write_collation_page` writes, with `back_links` above its header."""
    corrected = collation
    if isinstance(collation, CorrectedCollation):
        collation = collation.uncorrected
    for unit, count, limit in (
        ("rows", len(collation.table), MAX_ROW_COUNT),
        ("cells", collation.table.size, MAX_CELL_COUNT),
    ):
        if count > limit:
            raise MouvanceError(
                f"the collation has {count:,} {unit}, which exceeds the page's limit of "
                f"{limit:,}; write a table instead"
            )
    poems = collation.witnesses
    names = [get_display_name(poem, back_links) for poem in poems]
    if not back_links:
        names = shorten_sigla(names)
    data = {
        "witnesses": [
            _serialize_witness(collation, corrected.unmarked, witness, name)
            for witness, name in enumerate(names)
        ],
        "rowCount": len(collation.table),
        "linkedRows": sorted(corrected.linked_rows),
        "minLongOmissionWords": MIN_LONG_OMISSION_WORDS,
        "maxTranspositionWords": MAX_TRANSPOSITION_WORDS,
        "baseIndex": get_base_index(collation, base),
        "showSpelling": spelling,
        "decisions": _serialize_decisions(corrected),
        "correctionsFileName": CORRECTIONS_FILE,
        "contextWordCount": CONTEXT_WORD_COUNT,
        "characterFolds": build_character_folds(poems),
    }
    command = command or infer_command("collate", poems)
    return render_page(
        "collation",
        _SCRIPTS,
        data,
        names=names,
        back_links=back_links,
        command=format_rebuild_command(command, CORRECTIONS_FILE, output_path),
    )


def _serialize_decisions(collation: Collation) -> list[Any]:
    """Return the moves, then the other decisions as the subjects and values of corrections.js."""
    moves = collation.moves if isinstance(collation, CorrectedCollation) else {}
    decisions = collation.decisions
    subjects = [
        *(
            (("reading", *word, *other), "spelling" if is_spelling else "variant")
            for (word, other), is_spelling in decisions.readings.items()
        ),
        *((("merge", *first, *last), "merge") for first, last in decisions.merges),
        *((("split", *word), "split") for word in decisions.splits),
        *((("lemma", *word), str(witness)) for word, witness in decisions.lemmas.items()),
    ]
    return [
        *sorted((*word, *target.word, target.is_extra_row) for word, target in moves.items()),
        *sorted((" ".join(map(str, subject)), value) for subject, value in subjects),
    ]


def _serialize_witness(
    uncorrected: Collation, collation: Collation, witness: int, title: str
) -> dict[str, Any]:
    """Return one column in the compact form that model.js decodes.

    The words' rows are those of `uncorrected`. All else describes `collation`, which has the moves.
    The page applies the marks of spellings and variants itself, so that it can revert them.
    """
    words, poem = collation.words[witness], collation.witnesses[witness]
    rows, readings = collation.get_word_rows(witness), collation.readings[:, witness]
    joined_rows = np.flatnonzero(collation.joined_mask[:, witness])
    lacuna_boundary_mask = np.diff(collation.lacuna_mask[:, witness], prepend=False, append=False)
    return {
        "id": poem.id,
        "manuscript": poem.metadata.get("manuscript", poem.id),
        "title": title,
        "text": " ".join(word.text for word in words),
        "rowDeltas": np.diff(uncorrected.get_word_rows(witness), prepend=0).tolist(),
        "readings": readings[rows].tolist(),
        "lineStarts": [
            (index, words[index].line.pos, label)
            for index, label in find_line_starts(words).items()
        ],
        "joinedCells": np.stack([joined_rows, readings[joined_rows]], 1).tolist(),
        "lacunaRanges": np.flatnonzero(lacuna_boundary_mask).reshape(-1, 2).tolist(),
    }
