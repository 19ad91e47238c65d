"""Entries of an apparatus at lacunae, divided words, correctors' hands and moved passages."""

import lxml.etree
import pytest

from mouvance import (
    collate,
    correct_collation,
    find_places,
    read_witnesses,
    write_collation,
)

TEI = (
    '<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader/><text><body><p>{}</p></body></text></TEI>'
)


def list_units(witnesses):
    units = find_places(collate(witnesses), spelling=False)
    return [(unit.kind, [reading.text for reading in unit.readings]) for unit in units]


@pytest.mark.parametrize(
    ("context", "words"),
    [
        ("dixit autem quod {} sed non ad nos", ["qui", "cui"]),
        ("λέγει γὰρ περὶ {} πρὸς τὸν λαόν", ["αὐτοῦ", "αὑτοῦ"]),
        ("λέγει γὰρ περὶ {} πρὸς τὸν λαόν", ["μὲν", "με"]),
    ],
)
def test_similar_pronouns_are_variants(context, words):
    assert list_units(dict(zip("AB", map(context.format, words), strict=True))) == [
        ("variant", words)
    ]


def test_lacuna_without_lost_text_is_not_a_unit():
    text = "the grey heron stands by the river"
    units = list_units({"A": text, "B": text.replace("heron", "crane …"), "C": text})
    assert units == [("variant", ["heron", "crane"])]


def test_divided_word_is_not_linked_with_the_next_variant():
    text = "the heron {} by the river"
    collation = collate(
        {
            "A": text.format("into marshland"),
            "B": text.format("in to marshland"),
            "C": text.format("into land"),
        }
    )
    assert collation.linked_rows == {(2, 3)}


def test_added_diacritic_belongs_to_the_preceding_letter(tmp_path):
    (tmp_path / "A.xml").write_text(TEI.format("le cafe<hi>\n  \u0301</hi> noir"))
    assert read_witnesses([tmp_path / "A.xml"])[0].lines[0].text == "le café noir"


def test_latex_has_short_sigla_and_cites_agreeing_hands_once(tmp_path):
    corrected = "the queen rode <subst><del>east</del><add>home</add></subst> at night"
    (tmp_path / "edition.ms-A.xml").write_text(TEI.format("the king rode home at night"))
    (tmp_path / "edition.ms-B.xml").write_text(TEI.format(corrected))
    write_collation(tmp_path / "out.tex", collate(sorted(tmp_path.glob("*.xml"))))
    latex = (tmp_path / "out.tex").read_text()
    assert r"queen \wit{B}" in latex and r"east \wit{B{*}}" in latex


@pytest.mark.parametrize(
    ("replacement", "is_shared", "expected"),
    [
        (["zwyx"], False, "zwyx"),
        (["zwyx"], True, "zwyx"),
        ([], False, ""),
        (["{}", "zwyx"], False, "zwyx"),
    ],
)
def test_lemma_from_a_moved_passage_is_the_lem(
    tmp_path, generate_rare_words, replacement, is_shared, expected
):
    words = generate_rare_words(150)
    passage = [*words[30:45], *(word.format(words[45]) for word in replacement), *words[46:60]]
    witnesses = {
        "A": words,
        "B": [*words[:30], *words[60:120], *passage, *words[120:]],
        "C": [*words[:30], *passage, *words[60:]] if is_shared else words,
    }
    anchor = f"B,{witnesses['B'].index('zwyx') + 1}" if replacement else "A,46"
    (tmp_path / "fix.csv").write_text(f"witness_a,word_a,decision,witness_b\n{anchor},lemma,B\n")
    collation = collate({name: " ".join(text) for name, text in witnesses.items()})
    write_collation(tmp_path / "out.xml", correct_collation(collation, tmp_path / "fix.csv"))
    [lemma] = lxml.etree.parse(tmp_path / "out.xml").iter("{*}lem")
    assert (lemma.text or "") == expected
    assert (lemma.get("wit"), lemma.get("source")) == (("#C", None) if is_shared else (None, "#B"))
    recovered = collate(tmp_path / "out.xml")
    assert [recovered.get_text(index).split() for index in range(3)] == list(witnesses.values())


def test_regular_replacement_by_another_word_is_a_variant(generate_rare_words):
    words = generate_rare_words(60)
    template = " {} ".join(" ".join(words[start : start + 10]) for start in range(0, 60, 10))
    witnesses = {word: template.replace("{}", word) for word in ("called", "clepide")}
    assert list_units(witnesses) == [("variant", ["called", "clepide"])] * 5


def test_successive_additions_in_a_moved_passage_are_all_in_the_lem(tmp_path, generate_rare_words):
    words = generate_rare_words(150)
    moved = [
        *words[:30],
        *words[60:120],
        *words[30:45],
        "zwyx",
        "qzvw",
        *words[45:60],
        *words[120:],
    ]
    (tmp_path / "fix.csv").write_text(
        "witness_a,word_a,decision\nB,106,lemma\nB,107,split\nB,107,lemma\n"
    )
    collation = collate({"A": " ".join(words), "B": " ".join(moved), "C": " ".join(words)})
    write_collation(tmp_path / "out.xml", correct_collation(collation, tmp_path / "fix.csv"))
    lemmas = lxml.etree.parse(tmp_path / "out.xml").iter("{*}lem")
    assert [lemma.text for lemma in lemmas] == ["zwyx qzvw"]
