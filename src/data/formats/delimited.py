"""Parsing CSV and TSV, in which a double quote may be CSV quoting or quoted speech in the text."""

import csv
import re
from collections.abc import Iterator, Sequence

from ...errors import MouvanceError
from ..files import MAX_LINE_LENGTH, StrPath

_MAX_HEADER_LENGTH = 100_000


def parse_header_cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line[:_MAX_HEADER_LENGTH]], delimiter=delimiter), [])


def parse_delimited_rows(
    path: StrPath, lines: Sequence[str], delimiter: str, first_line_number: int = 1
) -> Iterator[tuple[int, list[str]]]:
    """Yield the number of each row's last line, and its cells. `lines[0]` is the header."""
    if not _uses_csv_quoting(lines, delimiter):
        yield from enumerate((line.split(delimiter) for line in lines), first_line_number)
        return
    csv.field_size_limit(MAX_LINE_LENGTH)
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=delimiter, strict=True)
    line_number = first_line_number
    try:
        for cells in reader:
            line_number = first_line_number + reader.line_num - 1
            yield line_number, cells
    except csv.Error as error:
        raise MouvanceError(
            f"{path}, line {line_number + 1}: {error}; a cell that starts with a double quote "
            "must be enclosed in double quotes, with each double quote inside it doubled"
        ) from error


def _uses_csv_quoting(lines: Sequence[str], delimiter: str) -> bool:
    """Return whether the double quotes in `lines` are where a CSV writer would have put them."""
    text = "\n".join(lines)
    if '"' not in text:
        return False
    if '"' in lines[0]:
        return True
    cell_character = f"[^\n{delimiter}]"
    opening_quote = f'"(?<!{cell_character}")'
    quoted_cell_pattern = re.compile(f'{opening_quote}((?:[^"]++|"")*+)"(?!{cell_character})')
    matches = list(quoted_cell_pattern.finditer(text))
    delimiter_count = lines[0].count(delimiter)
    multiline_matches = (match for match in matches if "\n" in match[1])
    if any(_spans_rows(match, delimiter, delimiter_count) for match in multiline_matches):
        return False
    if delimiter != "\t":
        return True

    quoted_cells = [match[1] for match in matches]
    unquoted_text = quoted_cell_pattern.sub("", text)
    if re.search(opening_quote, unquoted_text):
        return False  # A cell starts with a quote that it does not close, so the quote is speech.
    if any(character in cell for cell in quoted_cells for character in '"\t\n'):
        return True
    if '"' in unquoted_text:
        return False
    # No cell needed quoting. However, Excel also quotes every cell that contains a comma, and some
    # other programs quote all text cells.
    if "," not in unquoted_text and all("," in cell or ";" in cell for cell in quoted_cells):
        return True
    data_row_count = sum(map(bool, lines[1:]))
    return len(quoted_cells) >= data_row_count > 1


def _spans_rows(match: re.Match[str], delimiter: str, delimiter_count: int) -> bool:
    """Return whether the second line of the quoted cell `match` is really the table's next row."""
    text = match.string
    row_prefix = text[text.rfind("\n", 0, match.start()) + 1 : match.start()]
    next_line_start = text.index("\n", match.start()) + 1
    next_line_end = text.find("\n", next_line_start)
    next_line = text[next_line_start : next_line_end if next_line_end >= 0 else None]
    if delimiter == "\t":
        return (
            next_line.count("\t") == delimiter_count and "\t" in match[1] and next_line[0] != "\t"
        )
    first_cell = row_prefix.partition(delimiter)[0]
    return bool(row_prefix) and next_line.startswith(first_cell + delimiter)
