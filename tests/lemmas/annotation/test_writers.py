"""Writing annotations into TEI, CoNLL-U and VRT without changing the rest of the file."""

import random
import re
from pathlib import Path

import pytest
from lxml import etree

INPUT_DIRECTORY = Path(__file__).parents[2] / "inputs"
TEI_TEMPLATE = '<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><body>{}</body></text></TEI>'


def extract_body(xml):
    return re.search("<body>(.*)</body>", xml, re.S)[1]


def expand_word_shorthand(shorthand):
    """Replace each `{LEMMA:content}` and `{LEMMA/PART:content}` with its `w` element."""

    def format_element(match):
        lemma, part, content = match.groups()
        part_attribute = f' part="{part}"' if part else ""
        return f'<w lemma="{lemma}"{part_attribute}>{content}</w>'

    return re.sub(r"\{(\w+)(?:/(\w))?:(.*?)\}", format_element, shorthand, flags=re.S)


@pytest.mark.parametrize(
    ("markup", "expected_shorthand"),
    [
        ("a, b", "{A:a}, {B:b}"),
        ("<hi>J</hi>a x", "{JA:<hi>J</hi>a} {X:x}"),
        ('o-\n<lb break="no"/>pe', '{OPE:o-\n<lb break="no"/>pe}'),
        ("o-<lb/>pe a-<lb/>ja b", "{OPE:o-<lb/>pe} {A:a}-<lb/>{JA:ja} {B:b}"),
        ("<hi>a b</hi>c", "<hi>{A:a} {BC/I:b}</hi>{BC/F:c}"),
        ("<name>Pietari</name>n", "<name>{PIETARIN/I:Pietari}</name>{PIETARIN/F:n}"),
        ("<ex>et</ex>", "{ET:<ex>et</ex>}"),
        (
            "a<note>b</note> <del>c</del><foreign>d</foreign>",
            "{A:a}<note>b</note> <del>c</del><foreign>d</foreign>",
        ),
        (
            "o<choice><abbr>~</abbr><expan>v<ex>er</ex></expan></choice>",
            "{OVER:o<choice><abbr>~</abbr><expan>v<ex>er</ex></expan></choice>}",
        ),
        ("<app><lem>a b</lem><rdg>c</rdg></app>", "<app><lem>{A:a} {B:b}</lem><rdg>c</rdg></app>"),
        ('<w lemma="x">a</w><w>b</w> c', '<w lemma="x">a</w>{B:b} {C:c}'),
        ("a<!-- x -->b &amp; a\u0308", "{AB:a<!-- x -->b} &amp; {Ä:a\u0308}"),
    ],
)
def test_tei_words_are_wrapped_in_w_elements(lemmatize_with_stub, markup, expected_shorthand):
    output = lemmatize_with_stub("a.xml", TEI_TEMPLATE.format(f"<p>{markup}</p>"), "b.xml")
    assert extract_body(output) == f"<p>{expand_word_shorthand(expected_shorthand)}</p>"


def test_tei_doctype_and_entities_are_preserved(lemmatize_with_stub):
    doctype = '<?xml-model href="x.rng"?><!DOCTYPE TEI SYSTEM "absent.dtd" [<!ENTITY er "er">]>'
    source = doctype + TEI_TEMPLATE.format("<l>&thorn;e ov&er;</l>")
    output = lemmatize_with_stub("a.xml", source, "b.xml")
    assert extract_body(output) == '<l><w lemma="ÞE">&thorn;e</w> <w lemma="OVER">ov&er;</w></l>'
    assert "x.rng" in output and "absent.dtd" in output and '<!ENTITY er "er">' in output


def test_random_tei_markup_is_preserved(lemmatize_with_stub):
    rng = random.Random(0)
    tags = ["hi", "name", "choice", "app", "lem", "del", "add", "note", "ex", "foreign", "lb", "l"]

    def generate_markup(depth):
        tag = rng.choice(tags)
        text, tail = rng.choices(["", " ", "ab", "c-", "d e", ". "], k=2)
        children = "".join(generate_markup(depth - 1) for _ in range(rng.randint(0, depth)))
        if tag == "lb":
            return rng.choice(["<lb/>", '<lb break="no"/>']) + tail
        return f"<{tag}>{text}{children}</{tag}>{tail}"

    word_count = 0
    for _ in range(300):
        source = TEI_TEMPLATE.format(f"<p>x{generate_markup(3)}{generate_markup(3)}</p>")
        root = etree.fromstring(lemmatize_with_stub("a.xml", source, "b.xml").encode())
        word_count += len(root.findall(".//{*}w"))
        assert not root.findall(".//{*}w//{*}w") + root.findall(".//{*}w/{*}name")
        etree.strip_tags(root, "{*}w")
        assert etree.tostring(root) == etree.tostring(etree.fromstring(source))
    assert word_count > 600


def test_existing_tei_annotation_is_replaced_only_with_overwrite(lemmatize_with_stub, stub_model):
    stub_model.layers = ("pos", "msd", "norm")
    source = (INPUT_DIRECTORY / "sermon.xml").read_text("utf-8")
    output = lemmatize_with_stub("a.xml", source, "b.xml", overwrite=False)
    assert '<w lemma="aamen" cert="high" pos="NOUN" msd="Case=Nom" norm="n">Amen</w>' in output
    output = lemmatize_with_stub("a.xml", source, "b.xml", overwrite=True)
    assert '<w lemma="AMEN" cert="high"' in output
    output = lemmatize_with_stub("a.xml", source, "b.txt")
    assert output == "JA HÄN SANOI OPETUSLAPSILLENS : CUULCAT JUMALAN SANA . aamen .\n"


def test_tei_words_outside_the_majority_language_are_skipped(lemmatize_with_stub):
    body = '<l xml:lang="fro">li rois <q xml:lang="la">deo</q> vient</l>'
    source = TEI_TEMPLATE.format(body).replace("<TEI ", '<TEI xml:lang="en" ')
    assert lemmatize_with_stub("a.xml", source, "b.txt") == "LI ROIS VIENT\n"


def test_conllu_input_changes_only_in_empty_columns(lemmatize_with_stub, stub_model):
    rows = ["# x = y", "1-2\tdel" + "\t_" * 8, "1\tde\t_\t_\tP\t_\t2\tcase\t_\tA=b"]
    rows += ["2\te\u0301l\tlui\tPRON\t_\t_\t0\troot\t_\t_", "2.1\tx" + "\t_" * 8, "", ""]
    source = "\n".join(rows)
    assert lemmatize_with_stub("a.conllu", source, "b.conllu") == source.replace("de\t_", "de\tDE")
    stub_model.layers = ("pos", "msd", "norm")
    lines = lemmatize_with_stub("a.conllu", source, "b.conllu").splitlines()
    assert lines[2] == "1\tde\tDE\tNOUN\tP\tCase=Nom\t2\tcase\t_\tA=b|Norm=n"
    assert lines[3].split("\t")[2:4] == ["lui", "PRON"]


def test_conllu_from_plain_text_records_the_original_text_and_spacing(lemmatize_with_stub):
    lines = lemmatize_with_stub("a.txt", "\nHerra, sa-\nnoi hän.", "b.conllu").splitlines()
    assert lines[:2] == ["# sent_id = 2", "# text = Herra, sa-noi"]
    word_rows = [line.split("\t") for line in lines if line[:1].isdigit()]
    assert [row[1] for row in word_rows if row[9] == "SpaceAfter=No"] == ["Herra", "hän"]


@pytest.mark.parametrize(
    ("columns", "row", "expected_row"),
    [("word pos", "a&amp;b\tN", "a&amp;b\tN\tA&amp;B"), ("word lemma", "a\t_", "a\tA")],
)
def test_vrt_lemma_column_is_added_or_filled(lemmatize_with_stub, columns, row, expected_row):
    template = '<!-- #vrt positional-attributes: {} -->\n<sentence id="1">\n{}\n</sentence>\n'
    expected_columns = columns if "lemma" in columns else f"{columns} lemma"
    output = lemmatize_with_stub("a.vrt", template.format(columns, row), "b.vrt")
    assert output == template.format(expected_columns, expected_row)
