"""Opening index files: format 1, damaged files and unusual paths."""

import gzip
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path, PurePosixPath, PureWindowsPath

import pytest

from mouvance import MouvanceError
from mouvance.data.corpus import read_poems
from mouvance.index.build.indexing import build_index
from mouvance.index.database import DamagedIndexError, build_sqlite_uri
from mouvance.index.migrations import FORMAT_1_INFO_KEYS
from mouvance.index.query.clusters import find_linking_chain, get_verse_wording, verse_cluster
from mouvance.index.query.export import get_table, list_table_names
from mouvance.index.query.filters import Filters, list_poems
from mouvance.index.query.passages import Span, find_passages
from mouvance.index.query.poems import get_poem, similar_poems, suggested_types
from mouvance.index.query.search import search_verses
from mouvance.index.serialization import INFO_KEYS
from mouvance.index.store import Index

FIXTURE_DIRECTORY = Path(__file__).parent
FORMAT_1_SOURCES = FIXTURE_DIRECTORY / "format-1-sources"


def decompress_fixture(file_name, path):
    path.write_bytes(gzip.decompress((FIXTURE_DIRECTORY / file_name).read_bytes()))
    return path


def modify_database(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(statement)


@pytest.fixture
def format_1_path(tmp_path):
    (tmp_path / "archive").mkdir()
    return decompress_fixture("format-1-markup.db.gz", tmp_path / "archive/old.db")


def test_format_1_supports_every_table_and_query(tmp_path):
    with Index(decompress_fixture("format-1.db.gz", tmp_path / "old.db")) as index:
        for table_name in list_table_names(index):
            table = get_table(index, table_name)
            header, rows = table.header, table.rows
            assert {len(row) for row in rows} == {len(header)}
        assert get_poem(index, "demo01").footnotes == ["#1 First written: *malt and barley*."]
        assert similar_poems(index, "demo01")[0].scores.relation == "duplicate"
        assert suggested_types(index, "demo11")[0].type.id == "harp"
        assert "demo02" in {verse.poem.id for verse in verse_cluster(index, "demo01", 1)}
        wordings = [get_verse_wording(index, poem_id, 1) for poem_id in ("demo01", "demo02")]
        assert find_linking_chain(index, *wordings)
        assert len(find_passages(index, Span("demo01", 1, 4))) == 5
        assert search_verses(index, "smoak iland", filters=Filters(place="Skerry"))[0].pos == 1


def test_format_1_matches_a_new_index_and_is_not_modified(format_1_path, tmp_path):
    original_bytes = format_1_path.read_bytes()
    format_1_path.chmod(0o444)
    format_1_path.parent.chmod(0o555)
    build_index(FORMAT_1_SOURCES, tmp_path / "new.db")
    with Index(format_1_path) as old_index, Index(tmp_path / "new.db") as new_index:
        for table_name in ("verses", "poems", "footnotes", "formulas", "formula-shares"):
            old_rows = list(get_table(old_index, table_name).rows)
            new_rows = list(get_table(new_index, table_name).rows)
            assert old_rows[:-1] == new_rows[:-1]
        assert list_poems(old_index)[0].first_verse == "Widows walked along the water,"
        for poem in read_poems(FORMAT_1_SOURCES)[:-1]:
            assert get_poem(old_index, poem.id).lines == poem.lines
        witness = get_poem(old_index, "witness")  # Format 1 did not store a TEI note's position.
        assert witness.lines == [(1, "Door #1 was open", "V", "a", ())]
        assert witness.footnotes == ["Or shut."]
        for index in (old_index, new_index):
            numerals = {numeral: lines.tolist() for numeral, lines in index.numerals.items()}
            assert numerals == {"100": [1], "5": [5], "12": [6], "1": [9]}
            for word, pos in (("ni3t", 3), ("שָׁלוֹם", 4), ("שלום", 4), ("herons", 1)):
                assert [verse.pos for verse in search_verses(index, word, exact=True)] == [pos]
        clusters = [row[3] for row in get_table(old_index, "clusters").rows if row[3] is not None]
        assert (
            clusters == old_index.get_cluster_numbers("default")[old_index.line_wordings].tolist()
        )
    assert list(format_1_path.parent.iterdir()) == [format_1_path]
    assert format_1_path.read_bytes() == original_bytes
    format_1_path.parent.chmod(0o755)


def test_unusable_files_raise_errors_that_name_the_cause(index, tmp_path):
    (tmp_path / "text").write_text("words " * 100)
    (tmp_path / "cut").write_bytes(index.path.read_bytes()[:50_000])
    (tmp_path / "empty").touch()
    modify_database(shutil.copy(index.path, tmp_path / "newer"), "PRAGMA user_version = 4")
    cause_by_file_name = {
        "text": "not an index",
        "cut": "truncated",
        "empty": "not an index",
        "newer": "upgrade",
        "absent": "no such file",
    }
    for file_name, cause in cause_by_file_name.items():
        with pytest.raises(MouvanceError, match=f"{file_name}.*{cause}"):
            Index(tmp_path / file_name)


def test_index_is_read_only(index):
    with pytest.raises(MouvanceError, match="readonly"):
        index.fetch_rows("DELETE FROM poems")


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM arrays",
        "UPDATE arrays SET data = substr(data, 1, 130)",
        "UPDATE arrays SET data = x''",
        "UPDATE arrays SET data = 'text'",
        "UPDATE arrays SET data = CAST(replace(data, '}', '(') AS BLOB)",
        "UPDATE info SET value = '{'",
    ],
)
def test_corrupt_data_raises_damaged_index_error(index, format_1_path, tmp_path, statement):
    for path in (shutil.copy(index.path, tmp_path), format_1_path):
        modify_database(path, statement)
        with (
            pytest.raises(DamagedIndexError, match=r"\.db is .*damaged"),
            Index(path) as damaged_index,
        ):
            search_verses(damaged_index, "water")


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("DELETE FROM arrays WHERE name = 'postings'", "the array postings is missing"),
        ("DELETE FROM info WHERE key = 'lemmatizer'", "the key lemmatizer is missing"),
        ("DELETE FROM info WHERE key = 'verse_method'", "the key verse_method is missing"),
        ("INSERT INTO info VALUES ('stemmer', '1')", "the unknown key stemmer"),
        ("DROP TABLE poem_terms", "no such table: poem_terms"),
    ],
)
def test_missing_or_unknown_stored_data_is_named_with_its_file(tmp_path, statement, cause):
    path = decompress_fixture("format-2.db.gz", tmp_path / "songs.db")
    modify_database(path, statement)
    with pytest.raises(DamagedIndexError, match=rf"songs\.db.*{cause}"), Index(path) as index:
        list(search_verses(index, "kurki"))


def test_every_stored_info_key_is_required(index, format_1_path):
    assert tuple(index.info) == INFO_KEYS
    with Index(format_1_path) as old_index:
        assert tuple(old_index.info) == FORMAT_1_INFO_KEYS


def test_checksum_detects_one_flipped_bit_in_an_array(index, tmp_path):
    prefix = index.line_wordings.tobytes()[:40]
    # Replace every occurrence, because SQLite may leave a stale copy in a page's unused space.
    content = index.path.read_bytes().replace(prefix, bytes([prefix[0] ^ 1]) + prefix[1:])
    (tmp_path / "a.db").write_bytes(content)
    with (
        pytest.raises(DamagedIndexError, match="line_wordings"),
        Index(tmp_path / "a.db") as damaged_index,
    ):
        search_verses(damaged_index, "smoke")


def test_sqlite_uri_has_no_host(index):
    assert build_sqlite_uri(PureWindowsPath(r"\\server\share\ä #1.db")) == (
        "file:////server/share/%C3%A4%20%231.db?mode=ro"
    )
    assert build_sqlite_uri(PureWindowsPath(r"C:\a.db")) == "file:///C:/a.db?mode=ro"
    unc_style_path = PurePosixPath(f"/{index.path.as_posix()}")
    with closing(sqlite3.connect(build_sqlite_uri(unc_style_path), uri=True)) as connection:
        assert connection.execute("SELECT count(*) FROM poems").fetchone() == (17,)
