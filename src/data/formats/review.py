"""Writing and reading review sheets, which have one row per word for a reviewer to check."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ...errors import MouvanceError
from ..files import StrPath
from ..sentences import LEMMA, MSD, NORM, POS, Sentence
from .table_reading import read_table
from .xlsx import create_workbook, write_row

# Users store review sheets, so the column names and decision values must not change.
CORRECTION_COLUMN = "right lemma"
DECISION_COLUMN = "decision"
FREQUENCY_COLUMN = "like it"  # The number of tokens with the same spelling.
CONFIRM_DECISION = "ok"
APPLY_TO_ALL_DECISION = "all"

# In training, a decision that applies to all tokens of a spelling counts as up to this many tokens.
MAX_TRAINING_COPY_COUNT = 5

_MAIN_COLUMN_WIDTHS = {
    "before": 38,
    "word": 18,
    "after": 38,
    "lemma": 18,
    CORRECTION_COLUMN: 18,
    DECISION_COLUMN: 11,
    FREQUENCY_COLUMN: 8,
    "alternatives": 46,
    "confidence": 12,
}
_LOCATION_COLUMN_WIDTHS = {"file": 18, "poem_id": 14, "line": 7, "label": 7, "position": 10}
_DEFAULT_COLUMN_WIDTH = 14
# "version" is a digest of the poem's tokens. "guess" and "tags" are the lemma and the other layers
# as they were written, which shows whether the reviewer edited them.
_HIDDEN_COLUMNS = ("version", "guess", "tags")
_TAG_LAYERS = (POS, MSD, NORM)
_TAG_SEPARATOR = " ¦ "
_REQUIRED_COLUMNS = ("before", "word", "after", "lemma", CORRECTION_COLUMN, DECISION_COLUMN)

# The text format, "@", stores input as typed, so that 1-2 does not become a date.
_INPUT_STYLE = {"num_format": "@", "bg_color": "#FFF8DC", "border": 1, "border_color": "#DDDDDD"}
_STYLE_BY_COLUMN: dict[str, dict[str, Any]] = {
    "before": {"align": "right", "font_color": "#555555"},
    "word": {"bold": True, "align": "center"},
    "after": {"font_color": "#555555"},
    "confidence": {"num_format": "0.00", "align": "center"},
    FREQUENCY_COLUMN: {"align": "center"},
    CORRECTION_COLUMN: _INPUT_STYLE,
    DECISION_COLUMN: _INPUT_STYLE,
}
_INSTRUCTIONS = (
    "Type the right lemma where ours is wrong. "
    f"Decision: “{CONFIRM_DECISION}” confirms a lemma, and “{APPLY_TO_ALL_DECISION}” gives it to "
    "every word spelled like this one. Other rows count as unchecked."
)
_HEADER_ROW_INDEX = 1  # Row 0 has the instructions.
_FIRST_DATA_ROW_INDEX = 2


class Decision(NamedTuple):
    """A row of a review sheet that the reviewer corrected or confirmed."""

    row_number: int  # From 1, as a spreadsheet shows it.
    left_context: list[str]  # The tokens that precede `word`.
    word: str
    right_context: list[str]  # The tokens that follow `word`.
    lemma: str
    is_global: bool  # Whether the lemma applies to all tokens with this spelling.
    frequency: int  # The number of tokens with this spelling.
    layers: dict[str, str]
    edited_layers: list[str]  # The keys of `layers` that the reviewer is known to have edited.
    file: str
    poem_id: str
    location: tuple[str, str]  # The line number, and the token's position in that line.
    text_digest: str  # A digest of the poem's tokens.


def write_review(path: StrPath, layers: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
    """Write a review sheet with a column for each of `layers`. `rows` are keyed by column name."""
    header = [*_MAIN_COLUMN_WIDTHS, *layers, *_LOCATION_COLUMN_WIDTHS, *_HIDDEN_COLUMNS]
    column_widths = _MAIN_COLUMN_WIDTHS | _LOCATION_COLUMN_WIDTHS
    with create_workbook(path) as workbook:
        sheet = workbook.add_worksheet("Review")
        cell_formats = [workbook.add_format(_STYLE_BY_COLUMN.get(column, {})) for column in header]
        for index, column in enumerate(header):
            width = column_widths.get(column, _DEFAULT_COLUMN_WIDTH)
            sheet.set_column(index, index, width, None, {"hidden": column in _HIDDEN_COLUMNS})
        write_row(sheet, 0, [_INSTRUCTIONS], [workbook.add_format({"italic": True})])
        header_format = workbook.add_format({"bold": True, "bottom": 1})
        write_row(sheet, _HEADER_ROW_INDEX, header, [header_format] * len(header))
        last_row_index = _HEADER_ROW_INDEX
        for last_row_index, row in enumerate(rows, _FIRST_DATA_ROW_INDEX):
            row = {**row, "tags": _TAG_SEPARATOR.join(row.get(name) or "_" for name in _TAG_LAYERS)}
            write_row(sheet, last_row_index, map(row.get, header), cell_formats)
        decision_index = header.index(DECISION_COLUMN)
        validation = {"validate": "list", "source": [CONFIRM_DECISION, APPLY_TO_ALL_DECISION]}
        sheet.data_validation(
            _FIRST_DATA_ROW_INDEX, decision_index, last_row_index, decision_index, validation
        )
        sheet.autofilter(_HEADER_ROW_INDEX, 0, last_row_index, len(header) - 1)
        sheet.freeze_panes(_FIRST_DATA_ROW_INDEX, 0)


def is_review_sheet(path: StrPath, encoding: str = "utf-8") -> bool:
    try:
        return any(read_table(path, _REQUIRED_COLUMNS, encoding))
    except MouvanceError:
        return False


def read_decisions(path: StrPath, encoding: str = "utf-8") -> list[Decision]:
    """Return the rows that were corrected or confirmed. It is an error if there are none."""
    decisions = []
    for row_number, cells in read_table(path, _REQUIRED_COLUMNS, encoding):
        row = {column: cell.strip() for column, cell in cells.items()}
        if decision := _parse_decision(path, row_number, row):
            decisions.append(decision)
    if not decisions:
        raise MouvanceError(
            f"{path} has no decisions; fill in the column “{CORRECTION_COLUMN}” or "
            f"“{DECISION_COLUMN}” and save the file"
        )
    return decisions


def _parse_decision(path: StrPath, row_number: int, row: dict[str, str]) -> Decision | None:
    """Return the decision in `row`, or None if the row is unchecked."""
    decision_value = row[DECISION_COLUMN].lower()
    if decision_value not in ("", CONFIRM_DECISION, APPLY_TO_ALL_DECISION):
        raise MouvanceError(
            f"{path}, row {row_number}: the decision must be {CONFIRM_DECISION}, "
            f"{APPLY_TO_ALL_DECISION} or empty, got {row[DECISION_COLUMN]!r}"
        )
    # Overwriting the predicted lemma in its own cell also counts as a correction.
    is_lemma_edited = row["lemma"] != row.get("guess", row["lemma"])
    if not (decision_value or row[CORRECTION_COLUMN] or is_lemma_edited):
        return None
    lemma = row[CORRECTION_COLUMN] or row["lemma"]
    if not row["word"]:
        raise MouvanceError(f"{path}, row {row_number}: the word is missing")
    if not lemma:
        raise MouvanceError(f"{path}, row {row_number}: the lemma is missing")
    frequency_text = row.get(FREQUENCY_COLUMN, "")
    layers = {layer: row[layer] for layer in _TAG_LAYERS if row.get(layer)}
    tags = dict(zip(_TAG_LAYERS, row.get("tags", "").split(_TAG_SEPARATOR), strict=False))
    return Decision(
        row_number=row_number,
        left_context=row["before"].split(),
        word=row["word"],
        right_context=row["after"].split(),
        lemma=" ".join(lemma.split()),
        is_global=decision_value == APPLY_TO_ALL_DECISION,
        frequency=int(frequency_text) if frequency_text.isdecimal() else 1,
        layers=layers,
        edited_layers=[name for name in layers if layers[name] != (tags.get(name) or layers[name])],
        file=row.get("file", ""),
        poem_id=row.get("poem_id", ""),
        location=(row.get("line", ""), row.get("position", "")),
        text_digest=row.get("version", ""),
    )


def read_reviewed_sentences(path: StrPath, encoding: str = "utf-8") -> list[Sentence]:
    """Return each checked word in its context, which is unchecked and therefore has no lemmas."""
    sentences: list[Sentence] = []
    for decision in read_decisions(path, encoding):
        forms = (*decision.left_context, decision.word, *decision.right_context)
        lemmas = (
            ("",) * len(decision.left_context)
            + (decision.lemma,)
            + ("",) * len(decision.right_context)
        )
        copy_count = 1
        if decision.is_global:
            copy_count = min(max(decision.frequency, 1), MAX_TRAINING_COPY_COUNT)
        sentences += (Sentence(forms, {LEMMA: lemmas}, Path(path).stem) for _ in range(copy_count))
    return sentences
