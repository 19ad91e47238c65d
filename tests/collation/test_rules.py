"""Tables of regularizations: their layouts, their scope, and the rules that match nothing."""

import logging

import pytest
import xlsxwriter

from mouvance.collation.aligner import collate
from mouvance.collation.apparatus.variation_units import find_places
from mouvance.data.documents import Line, Poem
from mouvance.errors import MouvanceError

LINES = {
    "A": ["the grey heron stands", "a grey gull cannot fly", "Christus et apostoli eius"],
    "B": ["the ashen heron stands", "a Ashen, gull may not fly", "xpc et apostoli eius"],
    "C": ["the hoar heron stands", "a grey gull cannot fly", "Christus et apostolj eius"],
}
WITHOUT_RULES = [
    ["grey", "ashen", "hoar"],
    ["grey", "Ashen,"],
    ["cannot", "may not"],
    ["Christus", "xpc"],
]


@pytest.fixture
def apply_rules(tmp_path, caplog, monkeypatch):
    """Return a function from the text of a rules file to the readings of the remaining variants."""
    monkeypatch.setattr(logging.getLogger("mouvance"), "propagate", True)
    witnesses = [
        Poem(name, [Line(pos, text, label=f"1.{pos + 8}") for pos, text in enumerate(lines, 1)])
        for name, lines in LINES.items()
    ]

    def list_variants(text, file_name="rules.tsv"):
        if text is not None:
            (tmp_path / file_name).write_text(text, encoding="utf-8")
        units = find_places(collate(witnesses, rules=tmp_path / file_name), spelling=False)
        return [[reading.text for reading in unit.readings] for unit in units]

    return list_variants


@pytest.mark.parametrize(
    "text",
    [
        "form\tregular_form\nashen\tgrey\n",
        "\ufeffMy rules\r\n\r\nNormalized Form;Reading;Notes\r\ngrey;ASHEN;a note\r\n",
        "from,to,scope\nashen,grey,global\n",
        "# My rules\nashen, ashy -> grey  # a colour, like hoar\n",
        "ashen -> grey\t1.9-10\n",
        "ashen    grey    1.9-10\n",
        "variant\tlemma\tplace\ttype\nashen\tgrey\tthroughout\torthographic\n",
        "# colours\nashen\tgrey\n",
        "ashen,grey,spelling\n",
        "ashen -> grey\n",
        "ashen   grey\n",
        "grey\tashen\t*\n",
        "form\tregular_form\tplace\nashen\tgrey\t1\n",
        "form\tregular_form\tplace\nashen\tgrey\t1.9-10\n",
        "form\tregular_form\tplace\nashen\tgrey\t1.9; 1.10\n",
        "form\tregular_form\twitness\nashen\tgrey\tB C\n",
    ],
)
def test_layouts_give_one_result(apply_rules, caplog, text):
    assert apply_rules(text) == [["grey", "hoar"], *WITHOUT_RULES[2:]]
    assert not caplog.records


def test_rule_is_not_taken_for_a_header(apply_rules, caplog):
    assert apply_rules("xpc\tChristus\tspelling\nto\ttoo\tspelling\n") == WITHOUT_RULES[:-1]
    assert "'to' does not occur" in caplog.text


def test_workbook_is_read(apply_rules, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "rules.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(1, 1, ["Chapter", "Verse", "Word", "Regularized"])
        sheet.write_row(2, 1, [1, 10, "ashen", "grey"])
    assert apply_rules(None, "rules.xlsx") == [WITHOUT_RULES[0], *WITHOUT_RULES[2:]]


@pytest.mark.parametrize("place", ["1.10", "1,10", "1:10", "B 1.10", "v. 1.10"])
def test_rule_for_one_place_leaves_the_others(apply_rules, place):
    assert apply_rules(f"{place}\tashen\tgrey\n") == [WITHOUT_RULES[0], *WITHOUT_RULES[2:]]


def test_phrases_alternatives_and_absent_regular_forms(apply_rules):
    assert apply_rules("may not\tcannot\nashen, hoar, grey\tgray\nxpc\tChristus\n") == []


def test_variant_rule_for_one_place_overrules_spelling(apply_rules):
    text = (
        "form\tregular_form\tplace\tkind\nashen\tgrey\t1.10\tvariant\nashen\tgrey\n"
        "et apostolj\tet apostoli\t\tvariant\n"
    )
    assert apply_rules(text) == [["grey", "hoar"], *WITHOUT_RULES[1:], ["apostoli", "apostolj"]]


def test_rule_guides_alignment(tmp_path):
    (tmp_path / "rules.tsv").write_text("xpc\tChristus\n")
    texts = {"A": "dixit Christus dominus noster illis", "B": "dixit autem tunc xpc illis"}
    assert [1, 3] in collate(texts, rules=tmp_path / "rules.tsv").table.tolist()


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("white\tgrey", "'white' does not occur in any witness"),
        ("xpc\tgrey\t1.11", "'xpc' is never aligned with 'grey'"),
        ("ashen\tgrey\t1.1", "'ashen' does not occur at 1.1; B has it at 1.9"),
        ("ashen\tgrey\t\tC", "'ashen' does not occur in C"),
        ("ashen\tgrey\t\tZ", "the witness Z is not among A, B, C"),
    ],
)
def test_rule_that_matches_nothing_is_reported(apply_rules, caplog, row, cause):
    assert apply_rules(f"form\tregular_form\tplace\twitness\n{row}\n") == WITHOUT_RULES
    assert f"rules.tsv, line 2: the rule matches nothing, because {cause}" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ashen\n", "expected the columns form and regular_form"),
        ("form\tto\nashen\t\n", "line 2: regular_form is empty"),
        ("form\tto\tkind\nashen\tgrey\tmaybe\n", "kind must be spelling or variant, got 'maybe'"),
        ("ashen\tgrey\tspelling\ngrey\tashen\tvariant\n", "line 2: this rule contradicts"),
        ("ashen\tgrey\thoar\n", "column 3 is ambiguous"),
        ("form\tto\tscope\nashen\tgrey\tlocal\n", "place is empty"),
        ("witness_a\tword_a\tdecision\nB\t2\tapart\n", "pass it to --corrections"),
    ],
)
def test_invalid_table_is_rejected(apply_rules, text, message):
    with pytest.raises(MouvanceError, match=message):
        apply_rules(text)
