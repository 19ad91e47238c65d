"""ALTO, PAGE and METS give the text of their pages in reading order, and name what they skip."""

from pathlib import Path

import pytest

from mouvance import Mark, MouvanceError, read_poems, read_witnesses
from mouvance.data.segments import Segmenter, split_into_sentences

INPUT_DIRECTORY = Path(__file__).parents[1] / "inputs" / "editions"
TYPE_NAMES = (
    "MainZone MainZone#1 MainZone:column#2 MainZone-Head MarginTextZone:note NumberingZone "
    "RunningTitleZone DropCapitalZone DefaultLine HeadingLine InterlinearLine DropCapitalLine"
)


@pytest.fixture(autouse=True)
def change_to_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_file(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, "utf-8")
    return name


def write_alto(name, blocks, header="", margin="", version=4):
    tags = "".join(f'<OtherTag ID="{label}" LABEL="{label}"/>' for label in TYPE_NAMES.split())
    return write_file(
        name,
        f'<alto xmlns="http://www.loc.gov/standards/alto/ns-v{version}#"><Tags>{tags}</Tags>'
        f"{header}<Layout><Page>{margin}<PrintSpace>{blocks}</PrintSpace></Page></Layout></alto>",
    )


def build_line(text, attributes=""):
    strings = text if text.startswith("<") else f'<String CONTENT="{text}"/>'
    return f"<TextLine {attributes}>{strings}</TextLine>"


def build_block(*lines, tag="", attributes=""):
    lines = (line if line.startswith("<TextLine") else build_line(line) for line in lines)
    return f'<TextBlock TAGREFS="{tag}" {attributes}>{"".join(lines)}</TextBlock>'


def format_box(left, top, width, height=10):
    return f'HPOS="{left}" VPOS="{top}" WIDTH="{width}" HEIGHT="{height}"'


def write_page(name, regions, version="2019-07-15"):
    namespace = f"http://schema.primaresearch.org/PAGE/gts/pagecontent/{version}"
    return write_file(name, f'<PcGts xmlns="{namespace}"><Page>{regions}</Page></PcGts>')


def build_text(text, attributes=""):
    return f"<TextEquiv {attributes}><Unicode>{text}</Unicode></TextEquiv>"


def build_region(*lines, attributes="", tag="TextRegion"):
    lines = (
        line if line[0] == "<" else f"<TextLine>{build_text(line)}</TextLine>" for line in lines
    )
    return f"<{tag} {attributes}>{''.join(lines)}</{tag}>"


def write_mets(name, pages):
    """Write a METS file. `pages` has the attributes and the file locations of each page."""
    files, divisions = "", ""
    for attributes, *locations in pages:
        files += "".join(
            f'<file ID="{item}"><FLocat x:href="{item}"/></file>' for item in locations
        )
        pointers = "".join(f'<fptr><area FILEID="{item}"/></fptr>' for item in locations)
        divisions += f"<div {attributes}>{pointers}</div>"
    return write_file(
        name,
        '<mets xmlns="http://www.loc.gov/METS/" xmlns:x="http://www.w3.org/1999/xlink">'
        f"<fileSec><fileGrp>{files}</fileGrp></fileSec>"
        f"<structMap><div>{divisions}</div></structMap></mets>",
    )


def read_texts(path):
    (poem,) = read_poems(path)
    return [line.text for line in poem.lines]


def read_labelled_texts(path):
    (poem,) = read_poems(path)
    return [(line.label, line.text) for line in poem.lines]


@pytest.mark.parametrize("name", ["alto", "page"])
def test_a_page_file_is_one_poem(name):
    expected = [(f"{name}.1", "Li rois vient a Paris")]
    assert read_labelled_texts(INPUT_DIRECTORY / f"{name}.xml") == expected


@pytest.mark.parametrize("version", [2, 3, 4])
def test_alto_words_are_spaced_with_or_without_sp(version):
    def build_strings(*words):
        return "".join("<SP/>" if word == " " else f'<String CONTENT="{word}"/>' for word in words)

    block = build_block(
        build_strings("Li", " ", "rois", ",", " ", "l'", "an"),
        build_strings("(", "a", "Paris", ")", "-", "che", "-"),
        build_strings("valier", "."),
    )
    expected = ["Li rois, l'an", "(a Paris) - chevalier."]
    assert read_texts(write_alto("a.xml", block, version=version)) == expected


@pytest.mark.parametrize(
    ("first_line", "second_line", "expected"),
    [
        ('<String CONTENT="a che"/><HYP CONTENT="173"/>', "valier b", ["a chevalier", "b"]),
        ('<String CONTENT="a che-"/><HYP CONTENT="-"/>', "valier b", ["a chevalier", "b"]),
        ("a che ¬", "valier b", ["a chevalier", "b"]),
        ("a che⸗", "⸗valier b", ["a chevalier", "b"]),
        ("kirkko-", "ja koulu", ["kirkko-", "ja koulu"]),
        (
            '<String CONTENT="(Zuk" SUBS_TYPE="HypPart1" SUBS_CONTENT="Zucker"/><HYP CONTENT="-"/>',
            '<String CONTENT="ker)," SUBS_TYPE="HypPart2" SUBS_CONTENT="Zucker"/>'
            '<String CONTENT="S." SUBS_TYPE="Abbreviation" SUBS_CONTENT="Seite"/>',
            ["(Zucker),", "Seite"],
        ),
        (
            '<String CONTENT="Nord" SUBS_TYPE="HypPart1" SUBS_CONTENT="Nord-Amerika"/>',
            "Amerika ist",
            ["Nord-Amerika", "ist"],
        ),
    ],
)
def test_a_broken_word_is_whole_in_its_first_line(first_line, second_line, expected):
    assert read_texts(write_alto("a.xml", build_block(first_line, second_line))) == expected


def test_a_word_continues_over_three_lines_and_past_a_rubric():
    rubric = build_line("Ci commence", 'TAGREFS="HeadingLine"')
    block = build_block("li che-", rubric, "va-", "liers vint", tag="MainZone")
    (poem,) = read_poems(write_alto("a.xml", block))
    assert [(line.label, line.kind, line.text) for line in poem.lines] == [
        ("a.1", "V", "li chevaliers"),
        ("a.2", "CPT", "Ci commence"),
        ("a.4", "V", "vint"),
    ]


def test_alto_zones_outside_the_text_are_skipped_and_named(capsys):
    gloss = build_line("id est", 'TAGREFS="InterlinearLine"')
    blocks = [
        build_block("Roman", tag="RunningTitleZone"),
        build_block("second", tag="MainZone:column#2"),
        build_block(build_line("nota", 'TAGREFS="DefaultLine"'), tag="MarginTextZone:note"),
        build_block("title", tag="MainZone-Head"),
        build_block("first", gloss, tag="MainZone#1"),
        f'<ComposedBlock TYPE="Illustration">{build_block("a lion")}</ComposedBlock>',
        build_block("12", tag="NumberingZone"),
    ]
    margin = f"<LeftMargin>{build_block('bene')}</LeftMargin>"
    path = write_alto("a.xml", "".join(blocks), margin=margin)
    assert read_texts(path) == ["title", "first", "second"]
    messages = capsys.readouterr().err
    for expected in ("“Roman”", "“nota” and 1 more", "“id est”", "“a lion”", "numbering: “12”"):
        assert expected in messages


@pytest.mark.parametrize("ids", [["c", "a"], ["c1", "a1"], ["c a"]])
def test_alto_reading_order_lists_blocks_or_lines(ids):
    blocks = (build_block(build_line(x, f'ID="{x}1"'), attributes=f'ID="{x}"') for x in "abc")
    references = "".join(f'<ElementRef REF="{key}"/>' for key in ids)
    header = f"<ReadingOrder><OrderedGroup>{references}</OrderedGroup></ReadingOrder>"
    assert read_texts(write_alto("a.xml", "".join(blocks), header)) == ["c", "a", "b"]


@pytest.mark.parametrize(("next_ids", "expected"), [("c-b", "acb"), ("bca", "abc")])
def test_alto_blocks_follow_idnext(next_ids, expected):
    blocks = (
        build_block(key, attributes=f'ID="{key}" IDNEXT="{next_id}"')
        for key, next_id in zip("abc", next_ids, strict=True)
    )
    assert read_texts(write_alto("a.xml", "".join(blocks))) == list(expected)


def test_alto_font_styles_become_marks():
    header = '<Styles><TextStyle ID="s" FONTSTYLE="bold italics"/></Styles>'
    strings = (
        '<String CONTENT="li"/><String CONTENT="no" STYLE="strikethrough"/>'
        '<String CONTENT="bons" STYLEREFS="p s"/><String CONTENT="ro-" STYLE="italics"/>'
    )
    block = build_block(strings, '<String CONTENT="is" STYLE="italics"/>')
    (line,) = read_poems(write_alto("a.xml", block, header))[0].lines
    assert (line.text, line.marks) == ("li bons rois", (Mark(3, 12, "italic"),))


@pytest.mark.parametrize("tag", ["DropCapitalZone", ""])
def test_a_drop_capital_joins_the_line_beside_it(tag):
    box = format_box(0, 10, 20, 20)
    lines = [
        build_line("fin du conte", format_box(0, 0, 100)),
        build_line("uant li rois", format_box(22, 10, 78)),
        build_line("vint a cort", format_box(22, 20, 78)),
    ]
    blocks = build_block(*lines) + build_block(build_line("Q", box), tag=tag, attributes=box)
    expected = [("a.1", "fin du conte"), ("a.2", "Quant li rois"), ("a.3", "vint a cort")]
    assert read_labelled_texts(write_alto("a.xml", blocks)) == expected


def test_untyped_page_numbers_running_titles_and_catchwords_are_recognized():
    def build_single_line(text, *box):
        return build_block(build_line(text, format_box(*box)))

    for number, (first, last, catchword) in enumerate(
        [("one", "the che-", "valier"), ("valier rides", "two", "Amen"), ("three", "four", "ex-")]
    ):
        blocks = [
            build_single_line(f"- {number + 8} -", 0, 0, 10),
            build_single_line("The Tale", 40, 1, 20),
            build_single_line("1784", 40, 20, 20),
            build_block(
                build_line(first, format_box(0, 40, 100)), build_line(last, format_box(0, 50, 100))
            ),
            build_single_line(catchword, 80, 70, 20),
        ]
        write_alto(f"book/{number}.xml", "".join(blocks))
    assert read_texts("book") == [
        *("1784", "one", "the chevalier"),
        *("1784", "rides", "two", "Amen"),
        *("1784", "three", "four"),
    ]


@pytest.mark.parametrize("version", ["2010-03-19", "2013-07-15", "2019-07-15"])
def test_page_reading_order_has_nested_groups_and_may_omit_regions(version):
    order = """<ReadingOrder><OrderedGroup><!-- a comment -->
        <UnorderedGroupIndexed index="10"><RegionRef regionRef="b"/><RegionRef regionRef="a"/>
        </UnorderedGroupIndexed>
        <OrderedGroupIndexed index="2"><RegionRefIndexed index="1" regionRef="d"/>
          <RegionRefIndexed index="0" regionRef="e"/><RegionRefIndexed index="3" regionRef="?"/>
        </OrderedGroupIndexed><RegionRefIndexed index="11" regionRef="e"/>
        </OrderedGroup></ReadingOrder>"""
    regions = "".join(build_region(key, attributes=f'id="{key}"') for key in "abcde")
    assert read_texts(write_page("a.xml", order + regions, version)) == list("edbac")


def test_page_text_is_read_once_from_the_best_level():
    words = "".join(f"<Word>{build_text(word)}</Word>" for word in ("from", "words", "."))
    glyphs = "".join(f"<Glyph>{build_text(letter)}</Glyph>" for letter in "glyphs")
    alternatives = build_text("worse", 'index="2"') + build_text("better", 'index="1"')
    regions = [
        build_region(f"<TextLine>{words}{alternatives}</TextLine>", build_text("repeated")),
        build_region(f"<TextLine>{words}{build_text('')}</TextLine>", build_text("repeated")),
        build_region(f"<TextLine><Word>{glyphs}</Word></TextLine>"),
        build_region("<TextLine/>", build_text("from the\nregion")),
        build_region(build_region("nested"), build_text("repeated")),
    ]
    expected = ["better", "from words.", "glyphs", "from the", "region", "nested"]
    assert read_texts(write_page("a.xml", "".join(regions))) == expected


def test_page_tables_are_read_row_by_row():
    positions = [(1, 0), (0, 1), (0, 0)]
    transkribus_cells = (
        build_region(f"a{row}{column}", attributes=f'row="{row}" col="{column}"', tag="TableCell")
        for row, column in positions
    )
    role = '<Roles><TableCellRole rowIndex="{}" columnIndex="{}"/></Roles>'
    standard_cells = (build_region(role.format(*cell), "b{}{}".format(*cell)) for cell in positions)
    tables = (
        build_region(*cells, tag="TableRegion") for cells in (transkribus_cells, standard_cells)
    )
    expected = ["a00", "a01", "a10", "b00", "b01", "b10"]
    assert read_texts(write_page("a.xml", "".join(tables))) == expected


def test_page_types_and_order_come_from_attributes_or_custom(capsys):
    def build_indexed_line(text, index):
        return f'<TextLine custom="readingOrder {{index:{index};}}">{build_text(text)}</TextLine>'

    regions = [
        build_region("third", attributes='custom="readingOrder {index:10;}"'),
        build_region(
            build_indexed_line("second", 1),
            build_indexed_line("first", 0),
            attributes='custom="readingOrder {index:9;} structure {type:unknown;}"',
        ),
        build_region("nota", attributes='type="paragraph" custom="structure {type:marginalia;}"'),
        build_region(build_region("lion", attributes='type="paragraph"'), tag="GraphicRegion"),
        *(
            build_region(name, attributes=f'type="{name}"')
            for name in ("header", "page-number", "catch-word", "signature-mark", "footnote")
        ),
    ]
    assert read_texts(write_page("a.xml", "".join(regions))) == ["first", "second", "third"]
    assert "skipped footnotes: “footnote”" in capsys.readouterr().err


def test_transkribus_tags_give_the_reading_text():
    tags_by_text = {
        "𐌰 dns non teh rex mi": (
            "abbrev {offset:3; length:3;expansion:dominus\\u0020deus;} "
            "textStyle {offset:7; length:3;strikethrough:true;} "
            "sic {offset:11; length:3;correction:the;} "
            "textStyle {offset:15; length:3;italic:true;} "
            "abbrev {offset:19; length:2; continued:true;expansion:misericordia;}"
        ),
        "a et ": (
            "abbrev {offset:0; length:1; continued:true;expansion:misericordia;} "
            "person {offset:2; length:2;} gap {offset:5; length:0;}"
        ),
    }
    lines = (
        f'<TextLine custom="{tags}">{build_text(x)}</TextLine>' for x, tags in tags_by_text.items()
    )
    first_line, second_line = read_poems(write_page("a.xml", build_region(*lines)))[0].lines
    assert first_line.text == "𐌰 dominus deus the rex misericordia"
    assert first_line.marks == (Mark(19, 22, "italic"),)
    assert second_line.text == "et …"


def test_a_directory_of_pages_is_one_witness_in_natural_order():
    for directory in ("fr.12", "fr.13"):
        write_page(f"{directory}/f10r.xml", build_region("valier vient"))
        write_page(f"{directory}/f2v.xml", build_region("li che¬"))
        write_page(f"{directory}/f3r.xml", "")
        write_alto(f"{directory}/f2r.xml", build_block("", "a Paris"))
        write_file(f"{directory}/f2r.txt", "a Paris")
    expected = [("f2r.2", "a Paris"), ("f2v.1", "li chevalier"), ("f10r.1", "vient")]
    assert read_labelled_texts("fr.12") == expected
    for inputs in (["fr.12", "fr.13"], "."):
        assert [witness.id for witness in read_witnesses(inputs)] == ["fr.12", "fr.13"]
    segments = Segmenter().segment_file(Path("fr.12"), "fr.12")
    assert list(filter(None, split_into_sentences(segments))) == [
        ["a", "Paris", "li", "chevalier", "vient"]
    ]


def test_directories_of_the_same_name_are_different_poems():
    for name in "AB":
        write_page(f"{name}/page/1.xml", build_region("li rois"))
    assert [poem.id for poem in read_poems(["A/page", "B/page"])] == ["A/page", "B/page"]


def test_one_page_among_other_witnesses_is_named_after_its_file():
    write_file("texts/A.txt", "li rois")
    write_page("texts/B.xml", build_region("le roi"))
    assert [poem.id for poem in read_poems("texts")] == ["A", "B"]


@pytest.mark.parametrize("has_mets", [True, False])
def test_an_export_in_several_formats_has_each_page_once(has_mets):
    for name in "ab":
        write_page(f"export/page/{name}.xml", build_region(f"page {name}"))
        write_alto(f"export/alto/{name}.xml", build_block(f"alto {name}"))
        write_file(f"export/txt/{name}.txt", f"text {name}")
    write_file("export/metadata.xml", "<trpDocMetadata/>")
    if has_mets:
        write_mets("export/mets.xml", [("", "page/b.xml"), ("", "page/a.xml")])
    names = "ba" if has_mets else "ab"
    assert read_texts("export") == [f"page {name}" for name in names]
    assert read_texts("export/alto") == [f"alto {name}" for name in names]


@pytest.mark.parametrize("path", ["book", "book/METS.xml"])
def test_mets_orders_and_numbers_the_pages(path, capsys):
    for name in ("a b", "c", "unlisted"):
        write_page(f"book/{name}.xml", build_region(name))
    write_page("outside.xml", build_region("outside"))
    pages = [
        ('ORDER="10" ORDERLABEL="12v"', "a%20b.xml", "a.jpg"),
        ('ORDER="9" ORDERLABEL=" - "', "https://example.org/c.xml"),
        ('ORDER="11"', "../outside.xml"),
    ]
    write_mets("book/METS.xml", pages)
    assert read_poems(path)[0].id == "book"
    assert read_labelled_texts(path) == [("c.1", "c"), ("12v.1", "a b")]
    messages = capsys.readouterr().err
    assert "whose files are missing: outside.xml" in messages
    assert ("unlisted.xml" in messages) == (path == "book")


def test_a_damaged_page_is_an_error_that_names_it():
    write_page("book/1.xml", build_region("li rois"))
    write_file("book/2.xml", "<PcGts><Page>")
    with pytest.raises(MouvanceError, match=r"2\.xml is not well-formed"):
        read_poems("book")


def test_real_pages(real_data):
    editions = real_data / "editions"
    texts = read_texts(editions / "alto")
    assert (texts[0], texts[113]) == ("En ceste parties", "Quant dyagolus oẏ les")
    assert not {"131", "132", "Q"} & set(texts)
    assert read_texts(editions / "page") == read_texts(editions / "page" / "PAGE_0017_PAGE.xml")
    for path in (editions / "page").iterdir():
        texts = read_texts(path)
        assert len(texts) == 21
        assert texts[7] == "Aufklaͤrung iſt der Ausgang des Menſchen"
