import copy
import json

import openpyxl
import pandas
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mouvance import MouvanceError
from mouvance.data.cells import escape_formula
from mouvance.data.formats.table_reading import read_table
from mouvance.data.formats.xlsx import MAX_CELL_LENGTH
from mouvance.data.tables import Table, write_table

ROWS = [("=1+1", 1), ('{=A1} "savu", saarella', 2)]


def read_records(path):
    return [row for _, row in read_table(path, ["id", "text"])]


@pytest.mark.parametrize(
    "text",
    [
        'id,text\n1,"a, b"\n',
        "My poems;\n\nID; Text\n;\n1;a, b\n\n",
        "id\ttext\t\n1\ta, b\t\n",
    ],
)
def test_read_table_accepts_spreadsheet_export_variants(tmp_path, text):
    (tmp_path / "a.csv").write_text(text)
    assert read_records(tmp_path / "a.csv") == [{"id": "1", "text": "a, b"}]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,verse\n1,a\n", "no header with the columns id, text"),
        ("id,text\n1,a, b\n", "line 2: 3 cells under 2 columns"),
        ('id,text\n1,"Hoi emoni\n2,b\n', "line 2"),
    ],
)
def test_read_table_rejects_an_ambiguous_table(tmp_path, text, message):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(MouvanceError, match=message):
        read_records(tmp_path / "a.csv")


def test_only_formula_like_cells_are_escaped():
    assert [escape_formula(cell)[0] for cell in ("=A1", "+cmd|x", "-2+3", "@SUM(1)", " =1")] == [
        "'"
    ] * 5
    assert all(escape_formula(cell) == cell for cell in ("- - - -", "-1.5", "savu", "'tis", -1))


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.text("aä1 =+-@'\",;\n") | st.text('a",\t'), st.sampled_from(["csv", "tsv"]))
def test_arbitrary_text_round_trips_through_csv_and_tsv(tmp_path_factory, text, extension):
    path = tmp_path_factory.getbasetemp() / f"round.{extension}"
    write_table(path, ["id", "text"], [("1", text)])
    assert read_records(path) == [{"id": "1", "text": text}]


def test_extension_selects_the_output_format(tmp_path):
    for extension in ("json", "xlsx", "parquet"):
        write_table(tmp_path / f"a.{extension}", ["text", "n"], iter(ROWS))
    records = [{"text": text, "n": number} for text, number in ROWS]
    assert json.loads((tmp_path / "a.json").read_text()) == records
    assert pyarrow.parquet.read_table(tmp_path / "a.parquet").to_pylist() == records
    sheet = openpyxl.load_workbook(tmp_path / "a.xlsx").active
    assert [(cell.value, cell.data_type) for cell in sheet["A"][1:]] == [
        (text, "s") for text, _ in ROWS
    ]
    with pytest.raises(MouvanceError, match="extension"):
        write_table(tmp_path / "a.docx", ["text", "n"], ROWS)


def test_xlsx_cell_over_the_length_limit_is_an_error_that_names_the_file(tmp_path):
    with pytest.raises(MouvanceError, match=r"a\.xlsx: row 2 .* characters per cell"):
        write_table(tmp_path / "a.xlsx", ["text"], [["a" * (MAX_CELL_LENGTH + 1)]])
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("rows", [ROWS, []])
def test_table_converts_to_a_dataframe(rows):
    table = Table(("text", "n"), iter(rows))
    frame = pandas.DataFrame(table)
    assert (list(frame.columns), list(frame.itertuples(index=False))) == (["text", "n"], rows)
    assert (table.header, table.rows) == (("text", "n"), rows)
    assert table == Table(("text", "n"), rows) != Table(("text", "n"), ROWS[:1])


@pytest.mark.parametrize(
    "operation",
    [
        len,
        list,
        dict,
        json.dumps,
        copy.deepcopy,
        lambda table: json.dumps(table, indent=1, sort_keys=True),
        lambda table: ("text" in table, "other" in table),
        lambda table: (list(table.values()), list(table.items())),
        lambda table: (table.get("n"), table.get("other")),
        lambda table: (table.pop("n"), list(table)),
        lambda table: table.copy() | {"other": []},
        lambda table: {"other": []} | table,
        lambda table: {**table},
    ],
)
def test_table_behaves_as_a_dict_of_its_columns(operation):
    columns = {"text": ["savu", "tuli"], "n": [1, 2]}
    table = Table(list(columns), zip(*columns.values(), strict=True))
    assert operation(table) == operation(columns)
