"""Excel downloads of long tables, and of tables that a sheet cannot hold."""

from python_calamine import CalamineWorkbook

from mouvance import build_index
from mouvance.data.formats.xlsx import MAX_CELL_LENGTH
from mouvance.data.tables import Table
from mouvance.web import request
from mouvance.web.overview import Overview


def test_workbook_has_over_100_000_rows(client, monkeypatch, tmp_path):
    table = Table(["number"], ((number,) for number in range(100_001)))
    monkeypatch.setattr(Overview, "_build_year_table", lambda _: table)
    (tmp_path / "a.xlsx").write_bytes(client.get("/poemlist?format=xlsx&table=years").content)
    workbook = CalamineWorkbook.from_path(tmp_path / "a.xlsx")
    assert workbook.get_sheet_by_index(0, load_merged_cells=False).height == 100_002


def test_table_longer_than_a_sheet_is_refused_before_it_is_built(client, monkeypatch):
    monkeypatch.setattr(request, "MAX_ROW_COUNT", 60)
    response = client.get("/poemlist?format=xlsx")
    assert (response.status_code, "use format=csv" in response.text) == (400, True)


def test_cell_that_is_too_long_is_reported_without_a_path(create_client, tmp_path):
    build_index({"a": "word " * (MAX_CELL_LENGTH // 4)}, tmp_path / "a.db")
    response = create_client(tmp_path / "a.db").get("/poem?nro=a&format=xlsx")
    assert (response.status_code, "characters per cell" in response.text) == (400, True)
    assert "table.xlsx" not in response.text
