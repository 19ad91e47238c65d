"""Streaming the cells of an .ods workbook, whose merged cells calamine does not report."""

from itertools import product
from zipfile import ZipFile

from lxml import etree

from ...cells import format_cell
from .sheets import Sheet, VerticalMerge
from .xlsx import format_iso_date, iterate_elements

_OFFICE, _STYLE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "style", "table", "text")
)
_WHITESPACE_BY_TAG = {f"{_TEXT}s": " ", f"{_TEXT}tab": "\t", f"{_TEXT}line-break": "\n"}


def read_ods_sheets(archive: ZipFile, max_row_number: float) -> list[Sheet]:
    """Return the sheets, with no cells for rows after `max_row_number`."""
    sheets = []
    hidden_styles = set()
    sheet, row_number = Sheet("", False), 1
    tags = (f"{_STYLE}style", f"{_TABLE}table-row", f"{_TABLE}table")
    for element in iterate_elements(archive, "content.xml", *tags):
        if element.tag == f"{_TABLE}table-row":
            row_count = int(element.get(f"{_TABLE}number-rows-repeated", 1))
            if row_number <= max_row_number:
                _read_row(sheet, element, range(row_number, row_number + row_count))
            row_number += row_count
        elif element.tag == f"{_TABLE}table":  # An element is yielded after its content.
            sheet.name = element.get(f"{_TABLE}name", "")
            sheet.is_hidden = element.get(f"{_TABLE}style-name") in hidden_styles
            sheets.append(sheet)
            sheet, row_number = Sheet("", False), 1
        elif any(child.get(f"{_TABLE}display") == "false" for child in element):
            hidden_styles.add(element.get(f"{_STYLE}name"))
    return sheets


def _read_row(sheet: Sheet, row: etree._Element, row_numbers: range) -> None:
    column_index = 0
    for cell in row:
        column_count = int(cell.get(f"{_TABLE}number-columns-repeated", 1))
        column_indices = range(column_index, column_index + column_count)
        # A covered cell is part of a merged cell, and any content that it retains is invisible.
        if cell.tag == f"{_TABLE}table-cell" and (text := _decode_cell(cell)).strip():
            for position in product(row_numbers, column_indices):
                sheet.set_cell(*position, text)
            if (span := int(cell.get(f"{_TABLE}number-rows-spanned", 1))) > 1:
                sheet.merges.append(
                    VerticalMerge(column_index, row_numbers[0], row_numbers[0] + span - 1)
                )
        column_index += column_count


def _decode_cell(cell: etree._Element) -> str:
    if number := cell.get(f"{_OFFICE}value"):
        return format_cell(float(number))
    if date := cell.get(f"{_OFFICE}date-value"):
        return format_iso_date(date)
    text = "\n".join(map(_read_text, cell.iterchildren(f"{_TEXT}p")))
    return text or cell.get(f"{_OFFICE}string-value", "")


def _read_text(element: etree._Element) -> str:
    if whitespace := _WHITESPACE_BY_TAG.get(element.tag):
        return whitespace * int(element.get(f"{_TEXT}c", 1))
    return (element.text or "") + "".join(
        _read_text(child) + (child.tail or "") for child in element
    )
