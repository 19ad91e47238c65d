"""Workbooks and tables, as spreadsheet programs save them, give the poems that they show."""

import subprocess
import sys
from datetime import date, datetime, time
from pathlib import Path
from zipfile import ZipFile

import openpyxl
import pytest
import xlsxwriter
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from mouvance import MouvanceError, read_poems
from mouvance.data.formats.table_reading import read_workbook_rows

INPUT_DIRECTORY = Path(__file__).parents[1] / "inputs" / "editions"
DATES = [date(1835, 2, 28), datetime(1835, 2, 28, 6, 30), date(1900, 1, 15), date(1902, 3, 4)]


def create_workbook(rows, **options):
    workbook = openpyxl.Workbook(**options)
    for row in rows:
        workbook.active.append(row)
    return workbook


def read_texts(path):
    return {poem.id: [line.text for line in poem.lines] for poem in read_poems(path)}


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_a_hidden_sheet_is_skipped_and_named(tmp_path, capsys, state):
    workbook = create_workbook([["poem_id", "text"], ["a", "li rois"]])
    hidden_sheet = workbook.create_sheet("Draft")
    hidden_sheet.sheet_state = state
    for row in (["poem_id", "text"], ["b", "le roi"]):
        hidden_sheet.append(row)
    workbook.save(tmp_path / "a.xlsx")
    assert read_texts(tmp_path) == {"a": ["li rois"]}
    assert capsys.readouterr().err.count("skipped hidden sheets: Draft") == 1


def test_a_merged_cell_applies_to_its_rows_but_a_verse_is_read_once(tmp_path):
    workbook = create_workbook(
        [
            ["Songs"],
            ["poem_id", "pos", "text", "place"],
            ["a", 1, "one", "Uhtua"],
            [None, 2, "two", None],
            [None, None, None, "Kiimas"],
            [],
            ["b", 1, "three", None],
        ]
    )
    for cell_range in ("A1:D1", "A3:A6", "B4:B5", "C4:C5", "D5:D7"):
        workbook.active.merge_cells(cell_range)
    workbook.save(tmp_path / "a.xlsx")
    assert read_texts(tmp_path / "a.xlsx") == {"a": ["one", "two"], "b": ["three"]}
    assert [poem.metadata["place"] for poem in read_poems(tmp_path)] == ["Uhtua; Kiimas", "Kiimas"]


@pytest.mark.parametrize("variant", ["serial", "iso", "1904", "xlsxwriter"])
def test_dates_before_and_after_1900_are_read(tmp_path, variant):
    path, values = tmp_path / "a.xlsx", [*DATES, time(3, 4)]
    if variant == "xlsxwriter":
        with xlsxwriter.Workbook(path, {"default_date_format": "d.m.yyyy"}) as workbook:
            workbook.add_worksheet().write_row(0, 0, values)
    else:
        workbook = create_workbook([values], iso_dates=variant == "iso")
        if variant == "1904":
            workbook.epoch = CALENDAR_MAC_1904
        workbook.save(path)
    assert read_workbook_rows(path)[0] == list(map(str, values))


@pytest.mark.parametrize("constant_memory", [False, True])  # Shared or inline strings.
def test_every_kind_of_cell_is_read_as_text(tmp_path, constant_memory):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx", {"constant_memory": constant_memory}) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(1, 26, [1835, 0.5, True, "a\x01_x0041_ "])
        sheet.write_rich_string(1, 30, "li ", workbook.add_format({"italic": True}), "rois")
        sheet.write_formula(1, 31, '="a"&"b"', value="ab")
        sheet.write_number(1, 32, 12, workbook.add_format({"num_format": '[Red]0" days"'}))
    expected = ["1835", "0.5", "True", "a\x01_x0041_ ", "li rois", "ab", "12"]
    assert read_workbook_rows(tmp_path / "a.xlsx") == [[], expected, []]


def test_ods_has_hidden_sheets_merged_cells_and_repeats(tmp_path, capsys):
    def build_row(*cells, attributes=""):
        cells = (
            x if x[0] == "<" else f"<t:table-cell><x:p>{x}</x:p></t:table-cell>" for x in cells
        )
        return f"<t:table-row {attributes}>{''.join(cells)}</t:table-row>"

    header = build_row("ID", "text", "date")
    rows = [
        build_row(
            '<t:table-cell t:number-rows-spanned="3"><x:p>a</x:p></t:table-cell>',
            "li<x:s/><x:span>rois</x:span>",
            '<t:table-cell o:date-value="1835-02-28"><x:p>28.2.35</x:p></t:table-cell>',
        ),
        build_row("<t:covered-table-cell/>", "vient", attributes='t:number-rows-repeated="2"'),
        build_row(
            '<t:table-cell t:number-columns-repeated="16384"/>',
            attributes='t:number-rows-repeated="1048000"',
        ),
    ]
    namespaces = " ".join(
        f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for prefix, name in zip("ostx", ("office", "style", "table", "text"), strict=True)
    )
    with ZipFile(tmp_path / "a.ods", "w") as archive:
        archive.writestr(
            "content.xml",
            f'<o:document-content {namespaces}><s:style s:name="h">'
            '<s:table-properties t:display="false"/></s:style>'
            f'<t:table t:name="Songs">{header}{"".join(rows)}</t:table>'
            f'<t:table t:name="Draft" t:style-name="h">{header}{build_row("b", "no")}</t:table>'
            "</o:document-content>",
        )
    assert read_texts(tmp_path) == {"a": ["li rois", "vient", "vient"]}
    assert "skipped hidden sheets: Draft" in capsys.readouterr().err
    assert read_poems(tmp_path)[0].metadata == {"date": "1835-02-28"}


def test_a_sparse_workbook_is_read():
    assert read_texts(INPUT_DIRECTORY / "sparse.xlsx") == {"a": ["li rois vient"]}


def test_a_cell_in_the_last_corner_is_named_and_allocates_no_rectangle(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(0, 0, ["poem_id", "text"])
        sheet.write_row(1, 0, ["a", "li rois"])
        sheet.write("XFD1048576", "stray")
    # The rectangle has 17 billion cells, so a subprocess isolates a failure to allocate it.
    program = f"import mouvance; print(mouvance.read_poems({str(tmp_path)!r})[0].id)"
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert result.stdout == "a\n"
    assert "columns without a header, in rows 1048576" in result.stderr


def test_a_damaged_workbook_is_an_error(tmp_path):
    with ZipFile(tmp_path / "a.xlsx", "w") as archive:
        archive.writestr("a.txt", "")
    with pytest.raises(MouvanceError, match=r"a\.xlsx cannot be read as a workbook"):
        read_poems(tmp_path / "a.xlsx")


@pytest.mark.parametrize("name", ["a.xlsx", "a.csv", "a.txt"])
def test_id_stands_for_poem_id(tmp_path, name):
    if name == "a.xlsx":
        create_workbook([["ID", "Text"], ["p", "one"], ["p", "two"]]).save(tmp_path / name)
    else:
        (tmp_path / name).write_text("ID\tText\np\tone\np\ttwo\n")
    assert read_texts(tmp_path) == {"p": ["one", "two"]}


def test_id_beside_poem_id_is_metadata(tmp_path):
    (tmp_path / "a.csv").write_text("id,poem_id,text\n7,p,one\n")
    (poem,) = read_poems(tmp_path)
    assert (poem.id, poem.metadata) == ("p", {"id": "7"})


@pytest.mark.parametrize("row", ["Total,3,", "Yhteensä:,,2", ",3,Grand total"])
def test_a_row_of_totals_is_skipped_and_named(tmp_path, capsys, row):
    (tmp_path / "a.csv").write_text(f"poem_id,pos,text\nSum,1,one\nempty,1,\n{row}\n", "utf-8")
    assert read_texts(tmp_path) == {"Sum": ["one"], "empty": [""]}
    assert "line 4: skipped the row of totals" in capsys.readouterr().err


def test_pos_may_have_an_exponent(tmp_path):
    (tmp_path / "a.csv").write_text("poem_id;pos;text\np;1,2E+01;two\np;1E+00;one\n")
    assert [line.pos for line in read_poems(tmp_path)[0].lines] == [1, 12]
    (tmp_path / "a.csv").write_text("poem_id;pos;text\np;1.25E+01;two\n")
    with pytest.raises(MouvanceError, match="pos must be a whole number"):
        read_poems(tmp_path)


def test_no_break_spaces_are_spaces(tmp_path):
    (tmp_path / "a.csv").write_text("poem\xa0id,text\np\xa01,li\xa0rois\np 1,vient\n", "utf-8")
    (tmp_path / "b.txt").write_text("li\xa0rois\u202f!", "utf-8")
    assert read_texts(tmp_path) == {"p 1": ["li rois", "vient"], "b": ["li rois !"]}
