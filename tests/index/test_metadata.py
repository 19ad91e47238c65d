from pathlib import Path

import pandas as pd
import pytest
import xlsxwriter

from mouvance import MouvanceError
from mouvance.data.catalogue import Area, Catalogue, Place
from mouvance.data.documents import Line, Poem
from mouvance.index.build.indexing import build_index
from mouvance.index.metadata import ColumnRoles
from mouvance.index.query.export import export_table
from mouvance.index.query.filters import Filters, list_poems
from mouvance.index.query.poems import get_poem
from mouvance.index.store import Index
from mouvance.index.terms import TermTable

INPUT_DIRECTORY = Path(__file__).parents[1] / "inputs"


def make_poems(*metadata_by_poem):
    return [
        Poem(str(number), [Line(1, "a verse")], metadata=metadata)
        for number, metadata in enumerate(metadata_by_poem)
    ]


def resolve_places(poems, catalogue=None):
    """Return each poem's places, as (name, region) pairs."""
    table = TermTable(poems, catalogue or Catalogue())
    terms = list(table.term_by_key.values())
    places_by_poem = [[] for _ in poems]
    for poem_number, term_number in table.get_links("place"):
        place = terms[term_number]
        region = "" if place.parent is None else terms[place.parent].name
        places_by_poem[poem_number].append((place.name, region))
    return places_by_poem


def read_poem_cells(index_path):
    """Return each poem's title, year, place, region, collector and types, by its id."""
    with Index(index_path) as index:
        return {poem.id: poem.to_cells()[:6] for poem in list_poems(index)}


@pytest.fixture
def text_directory(tmp_path):
    directory = tmp_path / "texts"
    directory.mkdir()
    for name in ("Hällilaul", "song 2", "song3"):
        (directory / f"{name}.txt").write_text(f"The words of {name}\n", encoding="utf-8")
    return directory


def test_parish_and_county_columns_become_place_and_region(tmp_path, capsys):
    build_index(INPUT_DIRECTORY / "counting.csv", tmp_path / "c.db")
    assert "Using the columns parish as place, county as region" in capsys.readouterr().err
    with Index(tmp_path / "c.db") as index:
        names_and_parents = [(term.name, term.parent) for term in index.terms]
        assert names_and_parents == [("Pohjois-Karjala", None), ("Kitee", 0)]
        assert len(list_poems(index, Filters(place="pohjois-karjala"))) == 2
        lines_by_numeral = {
            numeral: lines.tolist()
            for numeral, lines in index.numerals.items()
            if numeral[0] in "136"
        }
        assert lines_by_numeral == {"1": [0, 8], "3": [2], "100": [5], "12": [6]}


def test_places_are_resolved_by_name_and_region():
    poems = make_poems(
        {"parish": "KITEE"},
        {"parish": "kitee", "county": "karjala"},
        {"parish": "Kitee", "county": "Karjala"},
        {"parish": "Pyhäjärvi", "county": "Karjala"},
        {"parish": "Pyhäjärvi", "county": "Uusimaa"},
        {"parish": "Pyhäjärvi"},
        {"county": "Uusimaa"},
        {"parish": "Kitee; Vihti", "county": "Karjala; Uusimaa"},
        {"parish": "Tartu", "county": "Tartu"},
    )
    kitee = ("Kitee", "Karjala")
    assert resolve_places(poems) == [
        *[[kitee]] * 3,
        [("Pyhäjärvi", "Karjala")],
        [("Pyhäjärvi", "Uusimaa")],
        [("Pyhäjärvi", "")],
        [("Uusimaa", "")],
        [kitee, ("Vihti", "Uusimaa")],
        [("Tartu", "Tartu")],
    ]


def test_names_resolve_to_catalogue_places_and_polygons():
    catalogue = Catalogue(places={"p1": Place("Kitee", "Karjala")})
    catalogue.areas["7"] = Area("kitee", [[(0, 0), (1, 1), (1, 0)]])
    poems = make_poems({"place": "KITEE"}, {"place_id": "p1", "LOC": "Kiteen pitäjä"})
    poems += make_poems({"place": "Kitee", "region": "Karelia"})
    assert resolve_places(poems, catalogue) == [[("Kitee", "Karjala")]] * 3
    assert TermTable(poems, catalogue).term_by_key["place", "p1"].area == 0


def test_column_roles_can_be_overridden(capsys):
    poems = make_poems({"place": "an archive", "kylä": "Orrwick", "date": "s. xiii", "type": "x"})
    roles = ColumnRoles(poems, {"Place": "Kylä", "type": ""})
    assert roles.get_names(poems[0], "place") == ["Orrwick"]
    assert roles.get_names(poems[0], "type") == []
    assert roles.parse_years(poems).tolist() == [0]
    assert "contains no year: 1 (“s. xiii”)" in capsys.readouterr().err
    for overrides, message in (
        ({"place": "byn"}, "no column “byn”.*kylä"),
        ({"singer": "x"}, "got “singer”"),
    ):
        with pytest.raises(MouvanceError, match=message):
            ColumnRoles(poems, overrides)


def test_metadata_table_beside_text_files_is_merged(text_directory, tmp_path, capsys):
    (text_directory / "metadata.csv").write_bytes(
        "\ufeffOur songs\r\nFile;Title;Parish;Date;Genre;Singer\r\n"
        "ha\u0308llilaul.txt;Hush;Kuusalu;12.3.1911;Lullaby;Mai\r\n"
        "song 2;;KUUSALU;;lullaby;\r\nsong 2;;;;Charm;\r\nsong9;;;;;\r\n".encode()
    )
    build_index(text_directory, tmp_path / "a.db")
    assert read_poem_cells(tmp_path / "a.db") == {
        "Hällilaul": ("Hush", 1911, "Kuusalu", "", "", "Lullaby"),
        "song 2": ("song 2", None, "Kuusalu", "", "", "Lullaby; Charm"),
        "song3": ("song3", None, "", "", "", ""),
    }
    stderr = capsys.readouterr().err
    assert "match no poem: 1 (“song9”)" in stderr
    assert "no row in metadata.csv: 1 (“song3”)" in stderr
    assert "assign one with --column): singer" in stderr


def test_workbook_metadata_overrides_source_metadata(songs_path, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "mine.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(0, 0, ["ID", "Title", "Village", "Year"])
        sheet.write_row(1, 0, ["demo01", "Smoke", "Farholm", 1799])
    build_index(songs_path, tmp_path / "a.db", metadata=tmp_path / "mine.xlsx")
    cells_by_id = read_poem_cells(tmp_path / "a.db")
    assert cells_by_id["demo01"][:3] == ("Smoke", 1799, "Farholm")
    assert cells_by_id["demo02"][:2] == ("Smoke upon the Island", 1871)
    assert cells_by_id["demo02"][2]


@pytest.mark.parametrize(
    ("content", "message"),
    [("id,place\nx,y\n", "matches none of the poems.*“x”.*“song3”"), ("a,b\n", "no column that")],
)
def test_metadata_table_that_matches_no_poem_is_rejected(
    text_directory, tmp_path, content, message
):
    (tmp_path / "t.csv").write_text(content)
    with pytest.raises(MouvanceError, match=message):
        build_index(text_directory, tmp_path / "a.db", metadata=[tmp_path / "t.csv"])


def test_exported_metadata_is_read_only_if_passed_explicitly(index, tmp_path):
    export_table(index, "verses", tmp_path / "verses.csv")
    export_table(index, "metadata", tmp_path / "metadata.csv")
    for metadata, expected_year in (((), None), (tmp_path / "metadata.csv", "1834")):
        build_index(tmp_path / "verses.csv", tmp_path / "a.db", metadata=metadata)
        with Index(tmp_path / "a.db") as rebuilt_index:
            assert get_poem(rebuilt_index, "demo01").metadata.get("year") == expected_year


def test_data_frames_and_record_iterators_are_indexed(tmp_path):
    frame = pd.DataFrame({"poem_id": ["a", "b"], "text": ["one\ntwo", "two"], "year": [1850, None]})
    for inputs in (frame, iter(frame.to_dict("records"))):
        assert build_index(inputs, tmp_path / "frame.db")["verses"] == 3
        years = [cells[1] for cells in read_poem_cells(tmp_path / "frame.db").values()]
        assert years == [1850, None]
