import random
import re
from pathlib import Path

import pytest
from lxml import etree

INPUT_DIRECTORY = Path(__file__).parents[2] / "inputs/editions"
TEI_TEMPLATE = '<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><body>{}</body></text></TEI>'


def list_lemmas(output):
    words = etree.fromstring(output.encode()).iter("{*}w")
    return [word.get("lemma") for word in words if word.get("part") in (None, "I")]


@pytest.mark.parametrize(
    ("name", "expected_lemmas"),
    [
        ("epidoc", "DIS MANIBUS FILIAE DOMINORUM DULCISSIMAE"),
        ("menota", "HANN SAGÐI"),
        ("empty-expan", "IA JUMALAN SANA"),
        ("hyphen-across-lines", "LI ROIS ET LI CHEVALIERS SONT VENU"),
        ("collatex-tei", "THE OLD HORSE"),
    ],
)
def test_edition_is_annotated_in_place(lemmatize_with_stub, name, expected_lemmas):
    source = (INPUT_DIRECTORY / f"{name}.xml").read_text("utf-8")
    output = lemmatize_with_stub("a.xml", source, "b.xml")
    assert list_lemmas(output) == expected_lemmas.split()
    assert lemmatize_with_stub("a.xml", output, "b.xml") == output


def test_deeply_nested_word_is_annotated(lemmatize_with_stub):
    source = (INPUT_DIRECTORY / "deep.xml").read_text("utf-8")
    assert list_lemmas(lemmatize_with_stub("a.xml", source, "b.xml"))


def test_words_split_by_lines_and_citations_are_wrapped_exactly(lemmatize_with_stub):
    rng = random.Random(0)
    fragments = ["ab", "c-", " d ", "e f", "<hi>g-</hi>", "<hi>h i</hi>", "<gap/>", ". "]
    fragments += ['<lb n="{}"/>', '<lb n="{}" break="no"/>', '<milestone unit="verse" n="{}"/>']
    for _ in range(150):
        tag = rng.choice(["l", "p"])
        blocks = ("".join(rng.choices(fragments, k=rng.randint(0, 6))) for _ in range(4))
        body = "".join(f"<{tag}>{block}</{tag}>" for block in ("x", *blocks))
        source = TEI_TEMPLATE.format(body.format(*range(100))).replace(f"<{tag}></{tag}>", "")
        output = lemmatize_with_stub("a.xml", source, "b.xml")
        root = etree.fromstring(output.encode())
        wrapped_text = "".join(root.xpath("//*[local-name()='w']//text()"))
        expected_letters = re.findall("[a-z]", "".join(etree.fromstring(source).itertext()))
        assert re.findall("[a-z]", wrapped_text) == expected_letters, source
        assert re.findall("[a-z]", "".join(list_lemmas(output)).lower()) == expected_letters, source
        etree.strip_tags(root, "{*}w")
        assert etree.tostring(root) == etree.tostring(etree.fromstring(source))
