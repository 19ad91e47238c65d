"""The two views of a collation's words: a table of data, and an HTML preview for notebooks."""

from collections import Counter
from collections.abc import Sequence
from html import escape

from ..data.formats.html import DIFFERENCE_STYLE, render_cell, render_preview
from ..data.tables import Table
from ..errors import MouvanceError
from .cell_states import CellComparison, CellState
from .rows import IndexTable
from .words import Word, build_cell_texts

MAX_PREVIEW_ROWS = 120
MAX_PREVIEW_WITNESSES = 30
ROWS_PER_BLOCK = 12

_CELL_STYLES = {
    CellState.SAME: "",
    CellState.SPELLING: "color:#3a8bb5",
    CellState.VARIANT: DIFFERENCE_STYLE,
    CellState.OMITTED: "background:#e8833a22",
    CellState.LACUNA: "background:#88888833",
}


def tabulate_words(
    witness_ids: list[str], witness_words: Sequence[Sequence[Word]], table: IndexTable
) -> Table:
    """Return the columns `ID` of words and `ID_word` of their numbers, one for each witness.

    If any word has a label, the columns `ID_label` of their citations follow.
    """
    has_labels = any(word.line.label for words in witness_words for word in words)
    suffixes = ("", "_word", "_label") if has_labels else ("", "_word")
    header = [witness_id + suffix for suffix in suffixes for witness_id in witness_ids]
    if duplicates := [name for name, count in Counter(header).items() if count > 1]:
        raise MouvanceError(
            f"the table of words would have two columns named {duplicates[0]}; "
            f"rename the witness {duplicates[0]}"
        )
    word_columns, number_columns, label_columns = [], [], []
    cell_texts = build_cell_texts(witness_words)
    for words, texts, word_indices in zip(witness_words, cell_texts, table.T.tolist(), strict=True):
        word_columns.append([texts[index] or None for index in word_indices])
        number_columns.append([index + 1 or None for index in word_indices])
        if has_labels:
            citations = [*(word.line.citation for word in words), None]
            label_columns.append([citations[index] for index in word_indices])
    return Table(header, list(zip(*word_columns, *number_columns, *label_columns, strict=True)))


def render_collation_preview(
    collation: object, witness_ids: list[str], table: IndexTable, comparison: CellComparison
) -> str:
    """Return the first rows as HTML, in blocks of a few words with one line per witness.

    The `repr` of `collation` is the title.
    """
    row_count = min(len(table), MAX_PREVIEW_ROWS)
    witness_count = min(len(witness_ids), MAX_PREVIEW_WITNESSES)
    states = comparison.classify_cells()

    def render_line(witness: int, rows: slice) -> list[str]:
        texts = comparison.cell_texts[witness]
        cells = zip(table[rows, witness], states[rows, witness], strict=True)
        return [
            render_cell(escape(witness_ids[witness]), tag="th"),
            *(render_cell(escape(texts[index]), _CELL_STYLES[state]) for index, state in cells),
        ]

    blocks = (
        [
            render_line(witness, slice(start, min(start + ROWS_PER_BLOCK, row_count)))
            for witness in range(witness_count)
        ]
        for start in range(0, row_count, ROWS_PER_BLOCK)
    )
    is_truncated = (row_count, witness_count) != table.shape
    return render_preview(
        collation, blocks, is_truncated, f"{row_count} rows of {witness_count} witnesses"
    )
