import csv
import json
import shutil
from collections import Counter, defaultdict
from pathlib import Path
from unicodedata import normalize

import pyarrow.parquet
import pytest
from lxml import etree

from mouvance import MouvanceError
from mouvance.data.cleaning import clean_verse
from mouvance.data.corpus import read_poems
from mouvance.index.build.indexing import build_index
from mouvance.index.query import gexf
from mouvance.index.query.export import TABLE_BUILDERS, export_table, get_table
from mouvance.index.query.filters import Filters, list_poems
from mouvance.index.query.gexf import export_network
from mouvance.index.serialization import CLUSTERINGS
from mouvance.index.store import Index
from mouvance.verses.clustering import cluster_poems

FORMAT_1_SOURCES = Path(__file__).parent / "format-1-sources"
INPUT_DIRECTORY = Path(__file__).parents[1] / "inputs"


@pytest.mark.parametrize("table_name", sorted(TABLE_BUILDERS.keys() - {"lemmas", "forms"}))
def test_every_table_exports_in_every_format(index, table_name, tmp_path):
    table = get_table(index, table_name)
    header, rows = table.header, table.rows
    row_count = len(list(rows))
    for extension, delimiter in (("csv", ","), ("tsv", "\t")):
        export_table(index, table_name, tmp_path / f"t.{extension}")
        with (tmp_path / f"t.{extension}").open(encoding="utf-8", newline="") as file:
            written_rows = list(csv.reader(file, delimiter=delimiter))
        assert (written_rows[0], len(written_rows)) == (list(header), row_count + 1)
    export_table(index, table_name, tmp_path / "t.parquet")
    assert pyarrow.parquet.read_table(tmp_path / "t.parquet").shape == (row_count, len(header))


@pytest.mark.parametrize("file_name", ["verses.csv", "verses.tsv", "verses.xlsx", "verses.json"])
def test_exported_verses_round_trip(tmp_path, file_name):
    inputs = [FORMAT_1_SOURCES, INPUT_DIRECTORY / "speech.tsv", INPUT_DIRECTORY / "saga-A.xml"]
    build_index(inputs, tmp_path / "a.db")
    with Index(tmp_path / "a.db") as index:
        export_table(index, "verses", tmp_path / file_name)
    lines_by_id = {poem.id: poem.lines for poem in read_poems(tmp_path / file_name)}
    assert lines_by_id == {poem.id: poem.lines for poem in read_poems(inputs)}
    assert (lines_by_id["s1"][5].label, lines_by_id["s1"][1].marks[0].value) == ("5", "hey lo")


def test_skvr_export_preserves_all_letters_and_digits(real_data, tmp_path):
    def count_alphanumerics(text):
        return Counter(filter(str.isalnum, normalize("NFD", text)))

    volumes = [real_data / f"skvr/skvr_{number}.xml" for number in ("01_3", "07_4", "12_2")]
    poems = read_poems(volumes)[::10]
    build_index(poems, tmp_path / "a.db", "paper")
    with Index(tmp_path / "a.db") as index:
        export_table(index, "verses", tmp_path / "verses.csv")
    exported_counts = defaultdict(Counter)
    with (tmp_path / "verses.csv").open(encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file):
            mark_values = [mark[3] for mark in json.loads(row["marks"] or "[]")]
            text = " ".join([row["text"], row["label"], *mark_values])
            exported_counts[row["poem_id"]] += count_alphanumerics(text)
    items = {item.get("nro"): item for path in volumes for item in etree.parse(path).iter("ITEM")}
    for poem in poems:
        source_text = "".join(items[poem.id].find("TEXT").itertext())
        assert exported_counts[poem.id] == count_alphanumerics(source_text), poem.id


def test_cluster_numbers_equal_those_of_the_cluster_command(index: Index, songs_path):
    columns = list(zip(*get_table(index, "clusters").rows, strict=True))[3:6]
    for level, column in zip(CLUSTERINGS, columns, strict=True):
        expected = cluster_poems(read_poems(songs_path), levels=(level,)).verse_clusters(level)
        assert [number or 0 for number in column] == expected.tolist()
    for level, cluster_number, _, text, *_ in get_table(index, "neighbouring-clusters").rows:
        ((wording,),) = index.fetch_rows(
            "SELECT number FROM wordings WHERE text = ?", clean_verse(text)
        )
        assert index.get_cluster_numbers(level)[wording] == cluster_number


def test_export_refuses_to_overwrite_a_source(songs_path, tmp_path):
    corpus_directory = shutil.copytree(songs_path.parent, tmp_path / "corpus")
    edited_path = Path(shutil.copy(FORMAT_1_SOURCES / "verses.csv", corpus_directory))
    build_index(corpus_directory, tmp_path / "a.db")
    with Index(tmp_path / "a.db") as index:
        renamed_path = Path(shutil.copy(edited_path, tmp_path / "renamed.csv"))
        with edited_path.open("a", encoding="utf-8") as file:
            file.write("t2,1,added\n")
        for source_path in (renamed_path, edited_path, corpus_directory / "places.csv"):
            original_bytes = source_path.read_bytes()
            with pytest.raises(MouvanceError, match=r"a\.db was built from"):
                export_table(index, "verses", source_path)
            assert source_path.read_bytes() == original_bytes
        for _ in range(2):  # An earlier export may be replaced although it has a source's name.
            export_table(index, "places", tmp_path / "places.csv")


@pytest.mark.parametrize("batch_size", [3, gexf.BATCH_SIZE])
def test_network_has_node_metadata_and_each_pair_once(index, tmp_path, monkeypatch, batch_size):
    monkeypatch.setattr(gexf, "BATCH_SIZE", batch_size)
    counts = export_network(index, tmp_path / "poems.gexf", 0.3, Filters(year_to=1900))
    tree = etree.parse(tmp_path / "poems.gexf")
    nodes = {
        node.get("id"): {value.get("for"): value.get("value") for value in node[0]}
        for node in tree.iter("{*}node")
    }
    assert nodes.keys() == {poem.id for poem in list_poems(index, Filters(year_to=1900))}
    assert (nodes["demo01"]["year"], nodes["demo01"]["region"]) == ("1834", "North Isles")
    edges = [
        (edge.get("source"), edge.get("target"), float(edge.get("weight")))
        for edge in tree.iter("{*}edge")
    ]
    expected_edges = {
        (*sorted(row[:2]), row[5])
        for row in get_table(index, "similar-poems").rows
        if row[5] >= 0.3 and set(row[:2]) <= nodes.keys()
    }
    assert sorted(edges) == sorted(expected_edges)
    assert counts == (len(nodes), len(edges))
    assert edges


def test_network_escapes_text_and_validates_the_threshold(make_index, tmp_path):
    index = make_index({'<a & "b">': ["one \x0b\x01 two"]})
    export_network(index, tmp_path / "poems.gexf")
    assert etree.parse(tmp_path / "poems.gexf").find(".//{*}node").get("id") == '<a & "b">'
    with pytest.raises(MouvanceError, match="threshold"):
        export_network(index, tmp_path / "poems.gexf", 30)
