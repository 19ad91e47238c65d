"""Streaming the cells of an .xlsx workbook.

calamine is not used here: it allocates the whole rectangle between a sheet's first and last cell,
and it converts a date before 1900 to a time of day.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from zipfile import ZipFile

from lxml import etree

from ...cells import format_cell
from ..office_packages import parse_part, read_relationships
from .sheets import Sheet, VerticalMerge

_DIGITS = "0123456789"
_BUILTIN_DATE_FORMAT_IDS = {*range(14, 23), *range(27, 37), *range(45, 48), *range(50, 59)}
# Literal text, and a colour, condition or locale. An elapsed time such as [h] is not matched.
_FORMAT_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]', re.IGNORECASE)
_DATE_PLACEHOLDER = re.compile(r"[dmyhs]", re.IGNORECASE)
_ESCAPED_CHARACTER = re.compile(r"_x(?![dD][89a-fA-F])([0-9A-Fa-f]{4})_")
_EPOCH_1900 = datetime(1899, 12, 30)
_EPOCH_1904 = datetime(1904, 1, 1)
_FALSE_LEAP_DAY = 60  # The serial number of 29 February 1900, which exists only in Excel.
_SECONDS_PER_DAY = 86_400


def read_xlsx_sheets(archive: ZipFile, max_row_number: float) -> list[Sheet]:
    """Return the worksheets, with no cells for hidden ones or for rows after `max_row_number`."""
    workbook_name = read_relationships(archive, "")["officeDocument"]
    part_names = read_relationships(archive, workbook_name)
    workbook = parse_part(archive, workbook_name)
    strings = (
        iterate_elements(archive, name, "{*}si")
        if (name := part_names.get("sharedStrings"))
        else ()
    )
    decoder = _CellDecoder(
        shared_strings=list(map(_read_string, strings)),
        date_styles=_read_date_styles(archive, part_names.get("styles")),
        uses_1904_epoch=any(
            element.get("date1904") in ("1", "true") for element in workbook.iter("{*}workbookPr")
        ),
        application=next((item.get("appName", "") for item in workbook.iter("{*}fileVersion")), ""),
    )
    sheets = []
    for element in workbook.iterfind("{*}sheets/{*}sheet"):
        sheet = Sheet(element.get("name", ""), element.get("state", "visible") != "visible")
        part_id = next((value for key, value in element.items() if str(key).endswith("}id")), "")
        if not sheet.is_hidden:
            elements = iterate_elements(archive, part_names[str(part_id)], "{*}row", "{*}mergeCell")
            _read_cells(sheet, elements, decoder, max_row_number)
        sheets.append(sheet)
    return sheets


def iterate_elements(archive: ZipFile, part_name: str, *tags: str) -> Iterator[etree._Element]:
    """Yield the elements of an XML part that have one of `tags`, freeing each one afterwards."""
    with archive.open(part_name) as file:
        for _, element in etree.iterparse(
            file, tag=tags, resolve_entities=False, remove_comments=True
        ):
            yield element
            element.clear()  # Removing an element with content would copy its namespaces.
            element.getparent().remove(element)


@dataclass
class _CellDecoder:
    """Converts the cells of one workbook to text."""

    shared_strings: list[str]
    date_styles: set[str]  # The values of a cell's `s` attribute that format it as a date.
    uses_1904_epoch: bool
    application: str  # "xl" for Excel and "Calc" for LibreOffice.

    def decode_cell(self, cell: etree._Element) -> str:
        cell_type = cell.get("t", "n")
        if cell_type == "inlineStr":
            return "".join(map(_read_string, cell.iterchildren("{*}is")))
        value = None
        for child in cell:  # A loop is several times faster than `findtext`.
            if child.tag.endswith("v"):
                value = child.text
        if not value:
            return ""
        match cell_type:
            case "s":
                return self.shared_strings[int(value)]
            case "n" if cell.get("s", "0") in self.date_styles:
                return self._format_date(float(value))
            case "n":
                return format_cell(float(value))
            case "b":
                return str(value == "1")
            case "d":
                return format_iso_date(value)
            case _:  # The result of a formula, or an error such as #N/A.
                return _unescape(value)

    def _format_date(self, serial: float) -> str:
        epoch = _EPOCH_1904 if self.uses_1904_epoch else _EPOCH_1900
        # Excel's days before its false leap day are one day later than LibreOffice's. Other
        # programs follow Excel within 1900, and the standard before it.
        is_shifted = self.application == "xl" or (self.application != "Calc" and serial >= 1)
        if is_shifted and serial < _FALSE_LEAP_DAY and not self.uses_1904_epoch:
            epoch += timedelta(days=1)
        try:
            moment = epoch + timedelta(seconds=round(serial * _SECONDS_PER_DAY))
        except OverflowError:
            return format_cell(serial)
        return str(moment.time()) if 0 <= serial < 1 else format_iso_date(moment.isoformat())


def format_iso_date(value: str) -> str:
    """Return an ISO 8601 date and time with a space for its "T", and without a time of midnight."""
    return value.removesuffix("Z").removesuffix("T00:00:00").replace("T", " ")


def _read_cells(
    sheet: Sheet, elements: Iterator[etree._Element], decoder: _CellDecoder, max_row_number: float
) -> None:
    row_number = 0
    for element in elements:
        if reference := element.get("ref"):
            first_cell, _, last_cell = reference.partition(":")
            row_numbers = (
                int(_remove_column(cell)) for cell in (first_cell, last_cell or first_cell)
            )
            sheet.merges.append(
                VerticalMerge(_parse_column(first_cell.rstrip(_DIGITS)), *row_numbers)
            )
            continue
        # A row or cell without a reference follows the previous one.
        row_number = int(element.get("r", row_number + 1))
        if row_number > max_row_number:
            return
        column_index = -1
        for cell in element:
            letters = cell.get("r", "").rstrip(_DIGITS)
            column_index = _parse_column(letters) if letters else column_index + 1
            sheet.set_cell(row_number, column_index, decoder.decode_cell(cell))


def _remove_column(reference: str) -> str:
    return reference[len(reference.rstrip(_DIGITS)) :]


@cache
def _parse_column(letters: str) -> int:
    """Return the index of a column: 0 for A, and 26 for AA."""
    number = 0
    for letter in letters.upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1


def _read_string(element: etree._Element) -> str:
    """Return the text of a plain or rich string, without its phonetic guide."""
    if len(element) == 1 and not len(element[0]):
        return _unescape(element[0].text or "")
    etree.strip_elements(element, "{*}rPh")
    return _unescape("".join(child.text or "" for child in element.iter("{*}t")))


def _unescape(text: str) -> str:
    return (
        _ESCAPED_CHARACTER.sub(lambda match: chr(int(match[1], 16)), text) if "_x" in text else text
    )


def _read_date_styles(archive: ZipFile, part_name: str | None) -> set[str]:
    if not part_name:
        return set()
    styles = parse_part(archive, part_name)
    is_date_by_id = dict.fromkeys(map(str, _BUILTIN_DATE_FORMAT_IDS), True)
    for number_format in styles.iterfind("{*}numFmts/{*}numFmt"):
        code = _FORMAT_LITERAL.sub("", number_format.get("formatCode", ""))
        is_date_by_id[number_format.get("numFmtId", "")] = bool(_DATE_PLACEHOLDER.search(code))
    return {
        str(index)
        for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        if is_date_by_id.get(style.get("numFmtId", ""))
    }
