import pytest

from mouvance import read_witnesses

from .tei_documents import INPUT_DIRECTORY, join_texts_by_id, write_tei

WITNESS_LIST = "<listWit>{}</listWit>".format("".join(f'<witness xml:id="{n}"/>' for n in "ABC"))


def read_states(path, **options):
    return join_texts_by_id(read_witnesses(path, split_hands=True, **options))


def test_each_hand_is_a_witness(caplog):
    before, after = "the king rode home at night", "the king rode away at night"
    states = read_states(INPUT_DIRECTORY / "collating/hands")
    assert states == {"A*": before, "Ac": after, "B*": before, "Bc": after}
    assert not caplog.messages


def test_unsplit_witness_names_its_correctors(caplog):
    witnesses = read_witnesses(INPUT_DIRECTORY / "collating/hands")
    assert set(join_texts_by_id(witnesses).values()) == {"the king rode away at night"}
    assert "A.xml: the text includes the corrections by corrector1" in caplog.text
    assert "B.xml: the text includes the corrections by m2" in caplog.text


def test_poem_ids_select_a_manuscript_or_one_state():
    states = read_states(INPUT_DIRECTORY / "collating/hands", poem_ids=["Bc", "A"])
    assert list(states) == ["Bc", "A*", "Ac"]


@pytest.mark.parametrize(
    "markup",
    [
        "<subst><del>home</del><add>away</add></subst>",
        '<del>home</del> <add hand="#m2">away</add>',
        '<mod hand="#m2"><del>home</del><add>away</add></mod>',
        '<del>home</del><add><handShift new="#m2"/>away</add>',
        '<del>home</del><handShift new="#m2"/>away<handShift new="#m1"/>',
        '<app><rdg type="corr">away</rdg><rdg type="orig">home</rdg></app>',
        '<app><lem>home</lem><rdg hand="#m2">away</rdg></app>',
        '<app><rdg hand="#a">home</rdg><rdg hand="#b">away</rdg></app>',
        '<app><rdg varSeq="1">home</rdg><rdg varSeq="2">away</rdg></app>',
        '<choice><sic>home</sic><corr hand="#m2">away</corr></choice>',
        '<delSpan hand="#m2" spanTo="#x"/>home<anchor xml:id="x"/>'
        '<addSpan hand="#m2" spanTo="#y"/>away<anchor xml:id="y"/>',
    ],
)
def test_correction_is_found_in_any_encoding(tmp_path, markup):
    states = read_states(write_tei(tmp_path, f"<p>rode {markup} then</p>"))
    assert states == {"A*": "rode home then", "Ac": "rode away then"}


def test_corrections_accumulate_from_hand_to_hand(tmp_path):
    body = '<p><add hand="#m10">c</add> <add hand="#m2">b</add> <add hand="#s">a</add> d</p>'
    header = '<handNote xml:id="s" scope="major"/>'
    states = read_states(write_tei(tmp_path, body, header))
    assert states == {"A*": "d", "Ac": "a d", "Ac2": "b a d", "Ac10": "c b a d"}


@pytest.mark.parametrize(
    ("body", "header", "expected_text"),
    [
        ('<p>a<add hand="#m2">,</add> b</p>', "", "a, b"),
        ('<p>a <handShift new="#m2"/>b <handShift new="#m1"/>c</p>', "", "a b c"),
        ("<p>a <add>b</add> <del>c</del></p>", "<sourceDesc><biblStruct/></sourceDesc>", "a b"),
    ],
    ids=["punctuation", "second scribe", "editor of a printed edition"],
)
def test_other_changes_leave_one_witness(tmp_path, body, header, expected_text):
    assert read_states(write_tei(tmp_path, body, header)) == {"A": expected_text}


@pytest.mark.parametrize(
    "entry",
    [
        '<rdg wit="#A #B">x</rdg><rdg wit="#C">y</rdg><rdg wit="#B" type="corr">z</rdg>',
        '<rdg wit="#A #B*">x</rdg><rdg wit="#C">y</rdg><rdg wit="#Bc">z</rdg>',
    ],
)
def test_apparatus_gives_the_hands_of_a_witness(tmp_path, entry):
    body = f'<p><app>{entry}</app> <app><rdg wit="#A #B">a</rdg><rdg wit="#C">b</rdg></app></p>'
    states = read_states(write_tei(tmp_path, body, WITNESS_LIST))
    assert states == {"A": "x a", "B*": "x a", "Bc": "z a", "C": "y b"}


def test_lacunose_witness_has_gaps():
    texts = read_states(INPUT_DIRECTORY / "collating/witdetail-lacuna.xml")
    assert texts["G"] == "the old … horse went over the … at dawn"
    assert texts["A"] == "the old grey horse went over the river at dawn"


def test_uncited_witness_is_skipped_and_named(caplog):
    assert list(read_states(INPUT_DIRECTORY / "collating/uncited-witness.xml")) == ["A", "B", "C"]
    assert "skipped the witnesses that no reading cites: G" in caplog.text


def test_uncited_witness_of_a_negative_apparatus_has_the_lemma(tmp_path):
    body = '<p><app><lem>x</lem><rdg wit="#B #C">y</rdg></app></p>'
    assert read_states(write_tei(tmp_path, body, WITNESS_LIST)) == {"A": "x", "B": "y", "C": "y"}


def test_omission_is_distinguished_from_missing_evidence(tmp_path):
    body = '<p>a <app><rdg wit="#A">x</rdg><rdg wit="#B" type="om">om.</rdg>'
    body += '<rdg wit="#C" type="lac"/></app> b '
    body += '<app><rdg wit="#A">y</rdg><rdg wit="#B">z</rdg></app></p>'
    texts = read_states(write_tei(tmp_path, body, WITNESS_LIST))
    assert texts == {"A": "a x b y", "B": "a b z", "C": "a … b …"}
