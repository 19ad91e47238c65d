"""Pages render a line with exactly the text and the marks of its source."""

import csv
import io
import json
import re
from collections import defaultdict
from pathlib import Path
from unicodedata import normalize
from xml.etree import ElementTree

import lxml.html
import pytest

from mouvance.data.documents import Line, Mark
from mouvance.index.query.export import get_table
from mouvance.web.markup import InlineElement, render_differences, render_line

INPUT_DIRECTORY = Path(__file__).parents[1] / "inputs"
SKVR_FILE_NAMES = ("skvr_01_2.xml", "skvr_01_3.xml", "skvr_07_1.xml")


def extract_alphanumerics(text):
    return re.sub(r"[\W_]", "", normalize("NFD", text))


def reconstruct_source_line(row):
    """Return the alphanumerics of a row's label and text, with notes and refrains reinserted."""
    text = row["text"]
    if re.match("'[-=+@]", text):  # CSV escapes a formula with an apostrophe.
        text = text.removeprefix("'")
    marks = sorted(json.loads(row["marks"] or "[]"), key=lambda mark: mark[0])
    for start, _, _, value in reversed(marks):
        text = text[:start] + value + text[start:]
    return extract_alphanumerics(row["label"] + text)


def test_marks_become_elements_and_text_is_escaped():
    marks = (Mark(0, 4, "italic"), Mark(8, 8, "note", "1†"), Mark(8, 8, "refrain", "<la>"))
    assert render_line(Line(1, "V[äinö]x <b>", marks=marks), footnote_numbers=["1"]) == (
        '<i>V</i><span class="editorial"><i>[äi</i>nö]</span>x'
        '<sup class="marker"><a href="#note-1" aria-label="Footnote 1">1†</a></sup>'
        ' <i class="refrain">&lt;la&gt;</i> &lt;b&gt;'
    )
    assert render_line(Line(5, "5 men #12 <REFR>a</REFR>")) == (
        "5 men #12 &lt;REFR&gt;a&lt;/REFR&gt;"
    )


def test_footnote_link_is_not_nested_in_word_link():
    line = Line(1, "savu", marks=(Mark(2, 2, "note", "1"),))
    word_link = InlineElement(0, 4, "<a>", "</a>")
    html = render_line(line, extra_elements=[word_link], footnote_numbers=["1"])
    assert [link.text for link in lxml.html.fromstring(html).iter("a")] == ["sa", "1", "vu"]


@pytest.mark.parametrize(
    ("first", "second", "expected_marks"),
    [
        ("sivalt[aminen]", "sivalta[minen]", [[], []]),
        ("Savu, saa'ani_on!", "savu saaani on", [[], []]),
        ("savu,", "šavu", [["s"], ["š"]]),
        ("p[ala]a tuli", "pala[vi] tuli.", [["a"], ["vi"]]),
    ],
)
def test_only_differing_letters_are_marked(first, second, expected_marks):
    fragments = render_differences(Line(1, first), Line(1, second))
    paragraphs = [lxml.html.fromstring(f"<p>{fragment}</p>") for fragment in fragments]
    marks = [[mark.text_content() for mark in paragraph.iter("mark")] for paragraph in paragraphs]
    assert marks == expected_marks
    assert [paragraph.text_content() for paragraph in paragraphs] == [first, second]


def test_csv_verses_are_displayed_and_searchable_verbatim(create_client):
    client = create_client(INPUT_DIRECTORY / "counting.csv")
    hit_selector = ".occurrences .verse"
    with (INPUT_DIRECTORY / "counting.csv").open(encoding="utf-8") as file:
        source_verses = [row["text"] for row in csv.DictReader(file) if row["poem_id"] == "c1"]
    assert client.select_texts("/poem?nro=c1", "#poem-text .verse") == source_verses
    for verse in source_verses:
        for query in ({"q": verse}, {"q": verse, "spelling": "exact"}, {"q": f'"{verse}"'}):
            assert client.select_texts("/search", hit_selector, **query)[0] == verse
    assert client.select_texts("/search?q=100", hit_selector) == ["100 leskiä lepäsi"]
    assert client.select_texts("/search?q=7+on+yksi&spelling=exact", hit_selector) == []


def test_scripts_without_vowels_or_spaces_are_searchable(create_client):
    client = create_client(INPUT_DIRECTORY / "scripts.txt")
    text = (INPUT_DIRECTORY / "scripts.txt").read_text(encoding="utf-8")
    verses = normalize("NFC", text).splitlines()
    for query, expected_verses in (
        (verses[1], verses[:2]),
        (verses[3], verses[2:4]),
        ("明月", verses[4:]),
    ):
        assert client.select_texts("/search", ".occurrences .verse", q=query) == expected_verses
    verse_elements = client.select_elements("/poem?nro=scripts", ".verse")
    assert {element.get("dir") for element in verse_elements} == {"auto"}


def test_pages_and_exports_preserve_letters_and_digits_of_skvr(create_client, real_data):
    paths = [real_data / "skvr" / file_name for file_name in SKVR_FILE_NAMES]
    client = create_client(*paths)
    table = get_table(client.index, "verses")
    header, rows = table.header, table.rows
    exported_lines = defaultdict(list)
    for row in rows:
        record = dict(zip(header, row, strict=True))
        exported_lines[record["poem_id"]].append(reconstruct_source_line(record))
    items = [item for path in paths for item in ElementTree.parse(path).iter("ITEM")]
    assert len(items) == len(client.index) > 1000
    for item_index, item in enumerate(items):
        source_lines = [
            extract_alphanumerics("".join(line.itertext())) for line in item.find("TEXT")
        ]
        url = f"/poem?nro={item.get('nro')}"
        assert exported_lines[item.get("nro")] == source_lines, url
        document = lxml.html.fromstring(client.get(url).text)
        line_elements = document.xpath("//*[@id='poem-text']/p[@id]")
        for line_element, source_line in zip(line_elements, source_lines, strict=True):
            position, _, verse, *labels = (
                extract_alphanumerics(child.text_content()) for child in line_element
            )
            # An edition's line number is not displayed again if it equals the position.
            acceptable_lines = [labels[0] + verse] if labels else [verse, position + verse]
            assert source_line in acceptable_lines, url
        if item_index % 20 == 0:
            records = csv.DictReader(io.StringIO(client.get(f"{url}&format=csv").text))
            assert list(map(reconstruct_source_line, records)) == source_lines, url
