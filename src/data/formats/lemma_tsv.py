"""Reading annotated sentences from a table with one token per row: form, lemma and other layers."""

import csv
import logging
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby, islice, pairwise
from pathlib import Path

from ...errors import MouvanceError
from ..cells import unescape_formula
from ..files import StrPath, read_lines
from ..sentences import LEMMA, MSD, NO_FEATURES, POS, Sentence, drop_empty_layers
from . import conllu
from .conllu import LAYERS
from .lemma_columns import BOUNDARY_ROLES, FORM, ColumnIndices, Rows, identify_columns, parse_header
from .table_reading import read_workbook_rows

logger = logging.getLogger(__name__)

MAX_TITLE_LINE_COUNT = 3  # Up to this many malformed lines before the first token are a title.
# Published corpora have a few malformed rows. A file with more than this has a different layout.
MAX_MALFORMED_ROW_PERCENT = 1
MAX_LOGGED_LINE_COUNT = 9
MAX_ROW_LINE_COUNT = 20  # A quote that is not closed within this many lines is a token.
# A longer sequence of tokens has no sentence boundaries marked, and is split at its terminators.
MAX_UNSPLIT_TOKEN_COUNT = 100
SENTENCE_TERMINATORS = {".", "!", "?", "…", "...", "。", "।"}
CLOSING_PUNCTUATION = {*SENTENCE_TERMINATORS, "»", "”", "’", ")", "]"}


def read_lemma_tsv(path: StrPath, encoding: str = "utf-8") -> list[Sentence]:
    """Read a token table from TSV, CSV or XLSX. A file in CoNLL-U's layout is read as CoNLL-U."""
    if Path(path).suffix.lower() == ".xlsx":
        rows = [[cell.strip() for cell in row] for row in read_workbook_rows(path)]
    else:
        rows = _split_into_cells(list(read_lines(path, encoding)))
    if _is_conllu(rows):
        return conllu.read_conllu_words(path, encoding)
    first_row_index, column_indices = identify_columns(path, rows)
    tokens = _parse_tokens(path, rows, first_row_index, column_indices)
    sentences = []
    for is_token, token_group in groupby(tokens, key=bool):
        if is_token:
            sentence = Sentence.from_rows(token_group, LAYERS, Path(path).stem)
            sentences += _split_long_sentence(sentence)
    return drop_empty_layers(sentences)


def _split_into_cells(lines: Sequence[str]) -> list[list[str]]:
    # Any tab makes tab the delimiter, because commas and semicolons also occur as tokens.
    delimiter = "\t"
    if not any("\t" in line for line in lines):
        delimiter = max(",;", key=lambda candidate: sum(candidate in line for line in lines))
    return [split_line(line, delimiter) for line in join_quoted_lines(lines, delimiter)]


def join_quoted_lines(lines: Iterable[str], delimiter: str) -> Iterator[str]:
    """Yield the rows of a token table, joining the lines of a row that has a quoted line break."""
    lines = iter(lines)
    pending_lines: deque[str] = deque()
    previous_row = ""
    while (row := pending_lines.popleft() if pending_lines else next(lines, None)) is not None:
        if row.count('"') % 2:
            pending_lines += islice(lines, MAX_ROW_LINE_COUNT - len(pending_lines))
            for _ in range(_count_continuation_lines(row, pending_lines, previous_row, delimiter)):
                row += f"\n{pending_lines.popleft()}"
        previous_row = row if delimiter in row else previous_row
        yield row


def _count_continuation_lines(
    line: str, next_lines: Iterable[str], previous_row: str, delimiter: str
) -> int:
    """Return how many of `next_lines` complete a quoted cell of `line`, or 0 if it has none."""
    column_count = len(split_line(previous_row, delimiter))
    row_lines = [line, *next_lines]
    reader = csv.reader((f"{text}\n" for text in row_lines), delimiter=delimiter, strict=True)
    try:
        cells = next(reader)
    except csv.Error:
        return 0
    outer_lines = line, row_lines[reader.line_num - 1]
    are_rows = all(text.count(delimiter) + 1 == column_count for text in outer_lines)
    are_rows |= delimiter == "\t" and any("\t" in cell for cell in cells)
    return reader.line_num - 1 if len(cells) == column_count > 1 and not are_rows else 0


def split_line(line: str, delimiter: str) -> list[str]:
    """Return the stripped and unescaped cells of one line of a token table."""
    cells = line.split(delimiter)
    # In a corpus, " is a token. A spreadsheet writes the same token as """".
    if '"' in line and not (delimiter == "\t" and '"' in cells):
        with suppress(csv.Error):
            cells = next(csv.reader([line], delimiter=delimiter, strict=True))
    return [unescape_formula(cell.strip()) for cell in cells]


def _is_conllu(rows: Rows) -> bool:
    word_rows = (row for row in rows if any(row) and not row[0].startswith("#"))
    return all(
        len(row) == conllu.COLUMN_COUNT and conllu.WORD_ID.fullmatch(row[0]) for row in word_rows
    )


def _parse_tokens(
    path: StrPath, rows: Rows, first_row_index: int, column_indices: ColumnIndices
) -> Iterator[tuple[str, ...]]:
    """Yield each row's form and its value in each of `LAYERS`, and () at each sentence boundary."""
    malformed_line_numbers: list[int] = []
    lemmatized_count = unlemmatized_count = 0
    previous_sentence_key: list[str | None] = []
    for row_index, row in enumerate(rows[first_row_index:], first_row_index):
        if not any(row):
            yield ()
            continue
        # A further sheet or concatenated file starts with its own header.
        may_be_header = row == rows[first_row_index - 1] or not any(rows[row_index - 1])
        if may_be_header and (header_indices := parse_header(row)):
            column_indices = header_indices
            yield ()
            continue
        cells = {role: row[index] for role, index in column_indices.items() if index < len(row)}
        if row[0].startswith("# ") or (row[0].startswith("#") and not cells.get(LEMMA)):
            continue  # A comment. A row that starts with "#" and has a lemma is a token.
        if not cells.get(FORM) or LEMMA not in cells:
            malformed_line_numbers.append(row_index + 1)
            continue
        sentence_key = [cells.get(role) for role in BOUNDARY_ROLES]
        if any(sentence_key) and sentence_key != previous_sentence_key:
            previous_sentence_key = sentence_key
            yield ()
        if not lemmatized_count and len(malformed_line_numbers) <= MAX_TITLE_LINE_COUNT:
            malformed_line_numbers.clear()
        token = _build_token(cells)
        if token[1]:
            lemmatized_count += 1
        else:
            unlemmatized_count += 1
        yield token
    _report_malformed_lines(path, malformed_line_numbers, lemmatized_count + unlemmatized_count)
    if lemmatized_count and unlemmatized_count:
        logger.info(
            f"{path}: tokens without a lemma, which are used only as context: "
            f"{unlemmatized_count:,}"
        )


def _report_malformed_lines(path: StrPath, line_numbers: list[int], token_count: int) -> None:
    """Log the skipped `line_numbers`, or raise an error if there are too many of them."""
    if len(line_numbers) > token_count * MAX_MALFORMED_ROW_PERCENT // 100:
        raise MouvanceError(
            f"{path}, line {line_numbers[0]}: expected a form and a lemma separated by a tab "
            f"({len(line_numbers):,} lines lack one of the two)"
        )
    if line_numbers:
        line_list = ", ".join(map(str, line_numbers[:MAX_LOGGED_LINE_COUNT]))
        logger.warning(f"{path}: skipped lines with no form or no tab: {line_list}")


def _build_token(cells: dict[str, str]) -> tuple[str, ...]:
    """Return the form and its value in each of `LAYERS`. "_" gives "" unless the form is "_"."""
    form = cells[FORM]
    values = {role: cell for role, cell in cells.items() if cell != "_" or form == "_"}
    if values.get(POS) or cells.get(MSD):
        values[MSD] = values.get(MSD) or NO_FEATURES
    return form, *(values.get(layer, "") for layer in LAYERS)


def _split_long_sentence(sentence: Sentence) -> list[Sentence]:
    """Split a sentence of over `MAX_UNSPLIT_TOKEN_COUNT` tokens after each sentence terminator."""
    if len(sentence.forms) <= MAX_UNSPLIT_TOKEN_COUNT:
        return [sentence]
    starts = [0]
    is_terminated = False
    for index, form in enumerate(sentence.forms):
        if is_terminated and form not in CLOSING_PUNCTUATION:
            starts.append(index)
            is_terminated = False
        elif form in SENTENCE_TERMINATORS:
            is_terminated = True
    boundaries = [*starts, len(sentence.forms)]
    return [sentence.slice_tokens(slice(start, end)) for start, end in pairwise(boundaries)]
