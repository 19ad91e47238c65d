import json
import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from mouvance import MouvanceError
from mouvance.data.catalogue import read_catalogue
from mouvance.data.corpus import read_poems
from mouvance.index.build import database_writer
from mouvance.index.build.indexing import build_index
from mouvance.index.query.clusters import verse_cluster
from mouvance.index.query.export import get_table, list_table_names
from mouvance.index.query.filters import Filters, list_poems
from mouvance.index.query.poems import compare_poems, get_poem, similar_poems
from mouvance.index.query.search import search_verses
from mouvance.index.store import Index


def read_records(index, table_name):
    table = get_table(index, table_name)
    header, rows = table.header, table.rows
    return [dict(zip(header, row, strict=True)) for row in rows]


def test_poems_round_trip_through_the_index(index, songs_path):
    for poem in read_poems(songs_path):
        poem.source = "songs.xml"
        assert get_poem(index, poem.id) == poem


def test_duplicate_titles_are_prefixed_with_ids(index):
    titles = [poem.title for poem in list_poems(index)[12:14]]
    assert titles == ["demo13: Lullaby", "demo14: Lullaby"]


def test_index_records_its_settings_and_sources(index):
    assert (index.info["format"], index.info["method"], index.info["seed"]) == (3, "default", 0)
    sources = {row["name"]: row for row in read_records(index, "sources")}
    assert sources["songs.xml"]["poems"] == 17
    assert len(sources["places.csv"]["sha256"]) == 64


def test_build_is_byte_identical_in_another_directory(index, songs_path, tmp_path):
    shutil.copytree(songs_path.parent, tmp_path / "ä #?%")
    build_index(tmp_path / "ä #?%/songs.xml", tmp_path / "ä #?%/again.db")
    with Index(tmp_path / "ä #?%/again.db") as rebuilt_index:
        assert rebuilt_index.path.read_bytes() == index.path.read_bytes()


def test_failed_build_preserves_the_existing_index(index, songs_path, tmp_path, monkeypatch):
    path = Path(shutil.copy(index.path, tmp_path))

    def raise_disk_full(_):
        raise sqlite3.OperationalError("database or disk is full")

    monkeypatch.setattr(database_writer, "serialize_array", raise_disk_full)
    with pytest.raises(MouvanceError, match=r"cannot write .*demo\.db.*disk is full"):
        build_index(songs_path, path, title="another")
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == index.path.read_bytes()


def test_killed_build_preserves_the_existing_index(index, songs_path, tmp_path):
    path = Path(shutil.copy(index.path, tmp_path))
    script = (
        "import os, sys; from mouvance.index.build import database_writer, indexing;"
        "database_writer.serialize_array = lambda _: os._exit(9);"
        "indexing.build_index(*sys.argv[1:], title='x')"
    )
    assert subprocess.run([sys.executable, "-c", script, songs_path, path]).returncode == 9
    assert path.read_bytes() == index.path.read_bytes()


def test_build_overwrites_only_an_index(songs_path, tmp_path):
    (tmp_path / "thesis.txt").write_text("three years of work")
    for output in (tmp_path / "thesis.txt", tmp_path, "-"):
        with pytest.raises(MouvanceError, match=r"not an index|must be a regular file"):
            build_index(songs_path, output)
    assert (tmp_path / "thesis.txt").read_text() == "three years of work"


@pytest.mark.parametrize("method", ["default", "paper"])
def test_verses_without_letters_are_stored_but_match_nothing(make_index, method):
    index = make_index({"a": ["?", "- - - -", ""], "b": ["?", "- - - -"]}, method)
    assert [row["cluster"] for row in read_records(index, "clusters")] == [None] * 5
    assert not similar_poems(index, "a")
    assert not search_verses(index, "word")
    assert compare_poems(index, "a", "b")[:3] == (0, 0, 0)
    assert all(read_records(index, name) is not None for name in list_table_names(index))


def test_one_common_verse_links_four_poems(make_index, generate_unrelated_verses):
    rng, common_verse = random.Random(0), "The moon rows over the lake"
    index = make_index(
        {poem_id: [*generate_unrelated_verses(rng, 3), common_verse] for poem_id in "abcd"}
    )
    assert len(verse_cluster(index, "a", 4)) == 4
    assert [row.scores.sim_raw for row in similar_poems(index, "a")] == [1, 1, 1]


def test_verse_table_columns_become_metadata(tmp_path):
    (tmp_path / "verses.csv").write_text(
        "poem_id,pos,verse_type,text,place,collector,year,type\n"
        "a,1,CPT,A heading,Orrwick;Lowe,Ashby,c. 1850,Lullaby\na,2,V,Sleep now,,,,\n"
        "b,1,V,Sleep now,Lowe,,9999,\n"
    )
    (tmp_path / "places.csv").write_text("another,table\n1,2\n")
    build_index(tmp_path, tmp_path / "corpus.db")
    with Index(tmp_path / "corpus.db") as index:
        poem_a, poem_b = list_poems(index, Filters(place="lowe"))
        assert poem_a.to_cells() == ("a", 1850, "Orrwick; Lowe", "", "Ashby", "Lullaby", None)
        assert (poem_a.verses, poem_b.year) == (1, None)
        assert [line.kind for line in get_poem(index, "a").lines] == ["CPT", "V"]


@pytest.mark.parametrize("location", ["sibling", "input", "option"])
def test_polygons_are_read_from_a_separate_directory(songs_path, tmp_path, location):
    corpus_directory = shutil.copytree(songs_path.parent, tmp_path / "songs")
    map_directory = tmp_path / ("songs-map" if location == "sibling" else "maps")
    map_directory.mkdir()
    for file_name in ("areas.geojson", "polygon_to_place.csv"):
        shutil.move(corpus_directory / file_name, map_directory)
    inputs = [corpus_directory, map_directory] if location == "input" else [corpus_directory]
    tables = [map_directory] if location == "option" else []
    build_index(inputs, tmp_path / "corpus.db", tables=tables)
    with Index(tmp_path / "corpus.db") as index:
        assert sum(term.area is not None for term in index.terms) == 6


def test_catalogue_reads_skvr_and_spreadsheet_dialects(tmp_path):
    (tmp_path / "viitteet_180221.txt").write_text("t1\tx\ty\tp1\t\nt2\tx\ty\tp1\t*\n")
    (tmp_path / "places.csv").write_bytes(
        "\ufeffPlaces\r\n\r\nID;County;Parish\r\n1;North ;Jyskyja\u0308rvi\r\n;;\r\n".encode()
    )
    catalogue = read_catalogue([tmp_path])
    assert catalogue.type_links == [("p1", "t1", False), ("p1", "t2", True)]
    assert catalogue.places == {"1": ("Jyskyjärvi", "North")}
    (tmp_path / "places.csv").write_bytes("id,name\n1,Jyskyjärvi\n".encode("cp1252"))
    with pytest.raises(MouvanceError, match=r"places\.csv.*--encoding"):
        read_catalogue([tmp_path])


@pytest.mark.parametrize("file_name", ["themetree.json", "areas.geojson"])
def test_malformed_catalogue_json_raises_only_mouvance_error(songs_path, tmp_path, file_name):
    rng = random.Random(0)

    def mutate_json(node):
        if rng.random() < 0.02:
            return rng.choice([None, 3, "x", [], {}, [[]], float("nan")])
        if isinstance(node, dict):
            return {key: mutate_json(value) for key, value in node.items()}
        return list(map(mutate_json, node)) if isinstance(node, list) else node

    document = json.loads((songs_path.parent / file_name).read_text())
    accepted_count = 0
    for _ in range(200):
        (tmp_path / file_name).write_text(json.dumps(mutate_json(document)))
        with suppress(MouvanceError):
            accepted_count += bool(read_catalogue([tmp_path]).files)
    assert accepted_count < 200
