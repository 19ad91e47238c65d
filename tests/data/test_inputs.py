"""Real-world variants of the input formats give the expected poems, and skips are reported."""

import csv
import json
import shutil
from pathlib import Path

import docx
import openpyxl
import pandas as pd
import pytest
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import OxmlElement
from docx.oxml.ns import nsdecls, qn

from mouvance import Line, Mark, MouvanceError, read_poems, read_witnesses
from mouvance.data.formats.skvr import parse_inline_markup
from mouvance.data.tables import write_table
from mouvance.data.tokens import iterate_words

INPUT_DIRECTORY = Path(__file__).parents[1] / "inputs"
VERSES = ["Väinö laulaa,", '"Tule tänne"', "100 leskiä"]
TEI_TEMPLATE = "<TEI><teiHeader>{}</teiHeader><text><body>{}</body></text></TEI>"


@pytest.fixture(autouse=True)
def change_to_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_file(name, text, encoding="utf-8"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding)
    return name


def get_texts_by_id(poems):
    return {poem.id: [line.text for line in poem.lines] for poem in poems}


def write_skvr_file(*lines, name="a.xml", meta=""):
    verses = "".join(line if line.startswith("<") else f"<V>{line}</V>" for line in lines)
    item = f'<ITEM nro="p"><META>{meta}</META><TEXT>{verses}</TEXT></ITEM>'
    return write_file(name, f"<KOKONAISUUS>{item}</KOKONAISUUS>")


@pytest.mark.parametrize(
    ("prefixes", "expected_labels"),
    [
        ({5: "5 ", 6: "100 ", 10: "10 "}, {5: "5", 10: "10"}),
        ({2: "260 ", 7: "265", 9: "10 "}, {2: "260", 7: "265"}),  # An excerpt.
        ({4: "5 ", 5: "5 6 ", 10: "10 "}, {5: "5", 10: "10"}),
        ({5: "5 ", 10: "30 "}, {5: "5", 10: "30"}),  # A misprint.
        ({1: "1. ", 2: "2. ", 3: "3 "}, {}),
        ({1: "23. [A] ", 2: "70 1/2. "}, {1: "23", 2: "70 1/2"}),
    ],
)
def test_skvr_line_numbers_are_distinguished_from_numerals(prefixes, expected_labels):
    source_texts = [f"{prefixes.get(pos, '')}miestä" for pos in range(1, 12)]
    (poem,) = read_poems(write_skvr_file(*source_texts))
    assert {line.pos: line.label for line in poem.lines if line.label} == expected_labels
    assert [(line.label + line.text).replace(" ", "").replace(".", "") for line in poem.lines] == [
        text.replace(" ", "").replace(".", "") for text in source_texts
    ]


def test_skvr_marks_have_correct_offsets_after_normalization():
    line = "a\u0308 <I>he<SUP>i</SUP> </I>ka<PAG>lk 2</PAG>ske<MRKSNR>3</MRKSNR> <RF>kaske</RF>#1†"
    (poem,) = read_poems(write_skvr_file(line))
    assert poem.lines[0].text == "ä hei kaske"
    assert poem.lines[0].marks == (
        Mark(2, 5, "italic"),
        Mark(4, 5, "superscript"),
        Mark(8, 8, "page", "lk 2"),
        Mark(11, 11, "note", "3"),
        Mark(11, 11, "refrain", "kaske"),
        Mark(11, 11, "note", "1†"),
    )


def test_table_markup_is_parsed_only_for_skvr_poems():
    rows = "poem_id,pos,verse_type,text\nskvr01100010,1,V,<I>Savu</I>#1\nmine,1,V,<I>Savu</I>#1\n"
    assert get_texts_by_id(read_poems(write_file("verses.csv", rows))) == {
        "skvr01100010": ["Savu"],
        "mine": ["<I>Savu</I>#1"],
    }
    assert parse_inline_markup([Line(1, "a <B> c")]) == [Line(1, "a <B> c")]
    assert read_poems(INPUT_DIRECTORY / "counting.csv")[0].lines[4:7] == [
        Line(5, "5 on viisi"),
        Line(6, "100 leskiä lepäsi"),
        Line(7, "huone #12 oli"),
    ]


@pytest.mark.parametrize(
    "verses",
    [
        ['"Ohoh seppo,', "takoja", 'uusi."', '"Enkä tao", sanoi'],
        ['"Ohoh seppo', 'uusi."'],
        ["Sanoi:", '"Tule tänne"', "ja meni"],
        ["Sanoi,", '"Tule, tyttö"'],
        ['"Tule', "tänne"],
        ['sanoi "tule"', '"Tule"'],
    ],
)
def test_quoted_speech_is_preserved_in_quoted_and_unquoted_tsv(verses):
    rows = [("p", str(pos), verse) for pos, verse in enumerate(verses, 1)]
    header = ("poem_id", "pos", "text")
    write_file("plain.tsv", "".join("\t".join(row) + "\n" for row in (header, *rows)))
    write_table("ours.tsv", header, rows)
    pd.DataFrame(rows, columns=header).to_csv(
        "all.tsv", sep="\t", index=False, quoting=csv.QUOTE_ALL
    )
    for name in ("plain.tsv", "ours.tsv", "all.tsv"):
        assert get_texts_by_id(read_poems(name)) == {"p": verses}, name


def test_excel_quoting_is_removed_and_speech_quotes_do_not_merge_csv_rows():
    excel_path = write_file("a.txt", 'poem_id\ttext\np\t"Savu, tuli"\np\tpalaa\n', "utf-16")
    assert get_texts_by_id(read_poems(excel_path)) == {"p": ["Savu, tuli", "palaa"]}
    unquoted_path = write_file("b.csv", 'poem_id,text\np,"Tule\np,tänne"\n')
    assert get_texts_by_id(read_poems(unquoted_path)) == {"p": ['"Tule', 'tänne"']}


def test_all_input_formats_give_the_same_poem():
    workbook = openpyxl.Workbook()
    for row in [
        ("Songs",),
        (),
        ("Poem_ID", "Pos", "Text"),
        *((1, pos, verse) for pos, verse in enumerate(VERSES, 1)),
    ]:
        workbook.active.append(row)
    workbook.save("a.xlsx")
    document = docx.Document()
    document.add_paragraph("\n".join(VERSES[:2]))
    run = document.add_paragraph("100 ").add_run("leskiä")._r
    run.addprevious(tracked_insertion := OxmlElement("w:ins"))
    tracked_insertion.append(run)
    document.save("1.docx")
    record = {"id": 1, "text": "\n".join(VERSES)}
    write_file("a.jsonl", json.dumps(record))
    write_file("passim.json", json.dumps(record) + "\n" + json.dumps(record))
    write_table("cell.csv", ["poem_id", "text"], [record.values()])
    write_file("1.txt", record["text"], "utf-16")
    frame = pd.DataFrame({"poem_id": 1, "text": VERSES})
    expected = [Line(pos, verse) for pos, verse in enumerate(VERSES, 1)]
    files = ["a.xlsx", "1.docx", "a.jsonl", "passim.json", "cell.csv", "1.txt"]
    for source in [*files, frame, [record], pd.Series({1: record["text"]})]:
        assert [(poem.id, poem.lines) for poem in read_poems(source)] == [("1", expected)]


def test_verse_type_accepts_english_names_and_input_without_verse_is_rejected():
    rows = "poem_id,verse_type,text\np,verse,a\np,Heading,b\np,hexameter,c\n"
    assert [line.kind for line in read_poems(write_file("a.csv", rows))[0].lines] == [
        "V",
        "CPT",
        "V",
    ]
    for name, text in (("b.csv", "poem_id,verse_type,text\np,prose,a\n"), ("c.txt", "\n")):
        with pytest.raises(MouvanceError, match=f"{name} contains no verse"):
            read_poems(write_file(name, text))


def test_sup_volume_is_skipped_even_if_its_text_differs():
    write_skvr_file("savu", name="c/skvr_04_3..xml")
    write_skvr_file("savu", "tuli", name="c/sup_skvr_04_3.xml")
    for inputs in ("c", sorted(Path("c").iterdir(), reverse=True)):
        assert get_texts_by_id(read_poems(inputs)) == {"p": ["savu"]}


def test_files_with_the_same_name_get_distinct_poem_ids():
    files = [write_file(f"c/{year}/lullaby.txt", "tuu tuu") for year in (1835, 1902)]
    for inputs in ("c", files, ["c/1835", "c/1902"]):
        assert list(get_texts_by_id(read_poems(inputs))) == ["1835/lullaby", "1902/lullaby"]
    assert len(read_poems([files[0], f"./{files[0]}"])) == 1
    assert len(read_witnesses(files)) == 2


def test_directory_reader_skips_mouvance_output(capsys):
    write_skvr_file("savu", name="c/z.xml", meta="<LOC>Uhtua</LOC>")
    shutil.copy(INPUT_DIRECTORY / "sermon.xml", "c")
    write_file(
        "c/annotated.xml",
        Path("c/sermon.xml").read_text("utf-8").replace("hän", '<w lemma="x">hän</w>'),
    )
    write_file("c/clusters.tsv", "poem_id\tpos\ttext\tcluster\np\t1\tsavu\t1\nq\t1\ttuli\t2\n")
    write_file("c/verses.tsv", "poem_id\tpos\tverse_type\ttext\tlabel\np\t1\tV\tsavu\t\n")
    write_file("c/out.txt", "savun\tsavu\n\n")
    write_file("c/z.conllu", "# sent_id = 1\n# text = savu\n1\tsavu\tsavu" + "\t_" * 7)
    write_file("c/z.lemmas.txt", "savu\n")
    poems = read_poems("c")
    assert {poem.id: poem.metadata.get("LOC") for poem in poems} == {"sermon": None, "p": "Uhtua"}
    messages = capsys.readouterr().err
    assert all(name in messages for name in ("annotated", "clusters", "out.txt", "z.lemmas"))
    assert read_poems(["c/clusters.tsv", "c/z.xml"])[0].metadata == {"LOC": "Uhtua"}


def test_directory_reader_reports_skipped_files_and_follows_symlinks(capsys):
    for name in ("c/a.txt", "c/b.md", "c/plain", "elsewhere/d.txt"):
        write_file(name, name)
    write_file("c/empty.txt", "")
    Path("c/more").symlink_to("../elsewhere")
    Path("c/loop").symlink_to(".")
    assert list(get_texts_by_id(read_poems("c"))) == ["a", "more/d"]
    messages = capsys.readouterr().err
    assert all(name in messages for name in ("b.md", "plain", "empty.txt"))


def test_tei_apparatus_is_read_as_its_witnesses():
    lines_a, lines_b = get_texts_by_id(read_witnesses([INPUT_DIRECTORY / "readings.xml"])).values()
    assert " / ".join(lines_a) == (
        "the grey heron / by the river / stands alone / all night long / until dawn / then flies / "
        "over the reeds / into the mist"
    )
    assert [line for line in lines_b if line not in lines_a] == [
        "the white heron",
        "by the water",
        "stands asleep",
        "and goes",
    ]
    assert get_texts_by_id(read_poems(INPUT_DIRECTORY / "readings.xml")) == {"readings": lines_a}


def test_negative_apparatus_supports_groups_omissions_and_lacunae():
    witnesses = '<listWit><witness xml:id="A"/><listWit xml:id="y"><witness xml:id="B"/>'
    witnesses += '<witness xml:id="C"/></listWit></listWit>'
    body = (
        '<l>a <app><lem>b</lem><rdg wit="#y">c</rdg></app> <app><lem wit="#A #C">d</lem></app></l>'
    )
    body += '<l>e <app><rdg wit="#C"><lacunaStart/></rdg></app>f</l><l>g</l>'
    body += '<l><app><rdg wit="#C"><lacunaEnd/></rdg></app>h</l>'
    assert get_texts_by_id(
        read_witnesses([write_file("a.xml", TEI_TEMPLATE.format(witnesses, body))])
    ) == {
        "A": ["a b d", "e f", "g", "h"],
        "B": ["a c", "e f", "g", "h"],
        "C": ["a c d", "e …", "h"],
    }


def test_tei_reader_returns_all_body_text_and_header_metadata():
    header = (
        '<origin><origPlace>Hólar</origPlace><origDate notBefore="1300">s. xiv</origDate></origin>'
    )
    body = "<p>He said: <quote><l>Red ran</l></quote> and left.</p><list><item>One</item></list>"
    (poem,) = read_poems(write_file("a.xml", TEI_TEMPLATE.format(header, body)))
    assert [(line.kind, line.text) for line in poem.reading_lines] == [
        ("L", "He said:"),
        ("V", "Red ran"),
        ("L", "and left."),
        ("L", "One"),
    ]
    assert poem.metadata == {"date": "s. xiv (1300)", "place": "Hólar"}


def test_collatex_json_is_read_as_its_witnesses():
    witnesses = [{"id": "A", "content": "a b"}, {"id": "B", "tokens": [{"t": "Æ ", "n": "a"}]}]
    witness_a, witness_b = read_witnesses(
        [write_file("a.json", json.dumps({"witnesses": witnesses}))]
    )
    assert (witness_a.lines, witness_b.lines[0].marks) == (
        [Line(1, "a b")],
        (Mark(0, 1, "normalized", "a"),),
    )


def test_iterate_words_joins_words_split_by_a_line_break():
    (poem,) = read_poems(write_file("a.txt", "sa-\nna, kirkko-\nja koulu"))
    assert [word.text for word in iterate_words(poem.lines)] == [
        "sa-\nna,",
        "kirkko-",
        "ja",
        "koulu",
    ]


def test_docx_reader_separates_headings_styles_and_footnotes_from_the_text():
    document = docx.Document()
    document.add_heading("Title")
    paragraph = document.add_paragraph("Savu ")
    paragraph.add_run("palaa").italic = True
    paragraph.add_run("ei").font.strike = True
    paragraph.add_run()._r.append(OxmlElement("w:footnoteReference", {qn("w:id"): "2"}))
    note = '<w:footnote w:id="2"><w:p><w:r><w:t>Or tuli.</w:t></w:r></w:p></w:footnote>'
    notes = f"<w:footnotes {nsdecls('w')}>{note}</w:footnotes>".encode()
    part = Part(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, notes)
    document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
    document.save("a.docx")
    (poem,) = read_poems("a.docx")
    marks = Mark(5, 10, "italic"), Mark(10, 10, "note", "1")
    assert poem.lines == [Line(1, "Title", "CPT"), Line(2, "Savu palaa", marks=marks)]
    assert poem.footnotes == ["#1 Or tuli."]
