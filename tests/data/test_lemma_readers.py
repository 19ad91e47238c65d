import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mouvance import MouvanceError
from mouvance.data.datasets.corpus_files import READER_BY_EXTENSION
from mouvance.data.datasets.lemma_corpus import LemmaCorpus
from mouvance.data.datasets.shared_tasks import Treebank
from mouvance.data.datasets.splitting import hold_out_fraction
from mouvance.data.formats.review import write_review
from mouvance.data.multiword_tokens import join_multiword_tokens
from mouvance.data.sentences import Sentence, iterate_annotated_tokens, iterate_tokens
from mouvance.data.tables import write_table
from mouvance.data.tokens import has_letter, tokenize


def write_and_read_tokens(tmp_path, name, text):
    (tmp_path / name).write_text(text, "utf-8")
    sentences = LemmaCorpus("test").read_sentences([str(tmp_path / name)])
    return [list(iterate_tokens([join_multiword_tokens(sentence)])) for sentence in sentences]


@pytest.mark.parametrize(
    "text",
    [
        'Herran\therra\n"\t"\n\n,\t,\n#\t#\n',
        '# a comment\nForm\tLemma\tPOS\nHerran\therra\tN\n"\t"\tP\n\t\n,\t,\tP\n#\t#\tP\n',
        'My corpus\n\nID\tLEMMA\tFORM\n1\therra\tHerran\n2\t""""\t""""\n\t\t\n1\t,\t,\n2\t#\t#',
        'form;lemma\nHerran;herra\n"""";""""\n;\n,;,\n#;#\n',
        'Herran,herra\n"""",""""\n,\n",",","\n#,#\n',
        'My corpus\n\nHerran\therra\n"\t"\n\n,\t,\n#\t#\n',
    ],
)
def test_form_and_lemma_columns_are_read_with_any_delimiter_and_quoting(tmp_path, text):
    expected = [[("Herran", "herra"), ('"', '"')], [(",", ","), ("#", "#")]]
    assert write_and_read_tokens(tmp_path, "a.tsv", text) == expected


@pytest.mark.parametrize("text", ["paluellen herra\ncaiken kaikki\n", "a\tb\nc\n", ""])
def test_reader_rejects_an_unsupported_layout(tmp_path, text):
    with pytest.raises(MouvanceError, match=r"a\.tsv"):
        write_and_read_tokens(tmp_path, "a.tsv", text)


def test_conllu_reader_returns_surface_tokens(tmp_path):
    rows = ["# text = ettei maakunta", "1-2\tettei\t_", "1\tett\tettä", "2\tei\tei"]
    rows += ["2.1\ton\tolla", "3\tmaakunta\tmaa#kunta", "", "1\t_\t_"]
    assert write_and_read_tokens(tmp_path, "a.conllu", "\n".join(rows)) == [
        [("ettei", "että+ei"), ("maakunta", "maakunta")],
        [("_", "_")],
    ]


def test_vrt_reader_returns_modern_lemmas_and_leaves_foreign_words_unannotated(tmp_path):
    rows = ['<text id="agricola_messu">', "<sentence>", "<clause>", "Herran\tHerra\tN\therra\t"]
    rows += ["Dominus\tdominus\tN\tdominus\tlat", "&amp;\t&amp;\tP\t&amp;\t", "</sentence>"]
    assert write_and_read_tokens(tmp_path, "a.vrt", "\n".join(rows)) == [
        [("Herran", "herra"), ("Dominus", ""), ("&", "&")]
    ]
    reordered = "<!-- #vrt positional-attributes: nrm word -->\n<sentence>\nherra\tHerran\n"
    assert write_and_read_tokens(tmp_path, "a.vrt", reordered) == [[("Herran", "herra")]]


def test_gold_reader_skips_uncorrected_foreign_and_misaligned_sentences(tmp_path):
    row = {"decade": 1540, "sentence": "ia", "sentence_gt": "ja", "sentence_n": "ia"}
    excluded_rows = [row | {"decade": 1690}, row | {"language": "la"}, row | {"sentence_n": "i a"}]
    assert write_and_read_tokens(tmp_path, "a.json", json.dumps([[row], excluded_rows])) == [
        [("ia", "ja")]
    ]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text('12-.aä_#<>/"[]{}=;, \t\t\n\n'), st.sampled_from(sorted(READER_BY_EXTENSION)))
def test_arbitrary_text_is_read_or_raises_mouvance_error(tmp_path_factory, text, extension):
    with suppress(MouvanceError):
        sentences = write_and_read_tokens(tmp_path_factory.getbasetemp(), f"fuzz{extension}", text)
        assert all(form for sentence in sentences for form, _ in sentence)


def test_hold_out_selects_whole_documents():
    sentences = [Sentence.from_pairs([("a", "a")] * 5, f"book {index // 4}") for index in range(80)]
    train, dev = hold_out_fraction(sentences, 0.15)
    assert len(dev) == 12
    assert not {sentence.document for sentence in train} & {sentence.document for sentence in dev}


def test_hold_out_splits_a_single_long_sentence_into_passages():
    words = tuple(map(str, range(5000)))
    train, dev = hold_out_fraction([Sentence(words, {"lemma": words})], 0.1)
    assert 400 <= len(list(iterate_tokens(dev))) <= 750
    assert sorted(form for form, _ in iterate_tokens(train + dev)) == sorted(words)


def test_geste_test_set_has_the_expected_word_count(real_data):
    patterns = ["*GarLorr*", "*Gerb*"]
    splits = LemmaCorpus("geste", train=real_data / "geste/tsv", test_documents=patterns).splits()
    assert sum(has_letter(form) for form, _ in iterate_tokens(splits.test)) == 13_508


def test_tokenize_does_not_split_at_punctuation_inside_words_and_numbers():
    text = "Ylös-nousi/ waa'an 1.5 (sano: šoari)."
    assert tokenize(text) == [
        "Ylös-nousi",
        "/",
        "waa'an",
        "1.5",
        "(",
        "sano",
        ":",
        "šoari",
        ")",
        ".",
    ]


WORDS = [
    ("Herran", "herra", "NOUN", "Case=Gen", "Herran"),
    ("caiken", "kaikki", "PRON", "Case=Gen", "kaiken"),
    ("ia", "ja", "CCONJ", "_", "ja"),
    ("sanoit", "sanoa", "VERB", "Tense=Past", "sanoivat"),
    ("sanoi", "sanoa", "VERB", "Tense=Past", "sanoi"),
]
LAYER_COLUMNS = dict(
    zip(["form", "lemma", "pos", "msd", "norm"], zip(*WORDS, strict=True), strict=True)
)
NON_LAYER_COLUMNS = {
    "number": "12345",
    "confidence": ["0.93"] * 5,
    "alternative": [word[0].lower() for word in WORDS],
}


def build_rows(layout):
    return list(
        zip(*((LAYER_COLUMNS | NON_LAYER_COLUMNS)[name] for name in layout.split()), strict=True)
    )


def to_tsv(rows):
    return "".join("\t".join(row) + "\n" for row in rows)


def read_layers(path):
    (sentence,) = map(join_multiword_tokens, LemmaCorpus("test").read_sentences([str(path)]))
    return {"form": sentence.forms, **sentence.layers}


@pytest.mark.parametrize(
    "layout",
    [
        "form pos lemma",
        "form lemma pos",
        "number form lemma",
        "number form pos lemma msd",
        "form lemma norm",
        "form norm lemma",
        "form lemma confidence alternative confidence pos msd norm",
    ],
)
def test_column_roles_are_inferred_without_a_header(tmp_path, layout):
    (tmp_path / "a.tsv").write_text(to_tsv(build_rows(layout)), "utf-8")
    expected = {name: LAYER_COLUMNS[name] for name in layout.split() if name in LAYER_COLUMNS}
    assert read_layers(tmp_path / "a.tsv") == expected


@pytest.mark.parametrize("layout", ["form pos", "number form", "number form pos", "form pos msd"])
def test_headerless_table_without_a_lemma_column_is_rejected(tmp_path, layout):
    with pytest.raises(MouvanceError, match=r"a\.tsv: cannot tell which column"):
        write_and_read_tokens(tmp_path, "a.tsv", to_tsv(build_rows(layout)))


@pytest.mark.parametrize("header", ["Token Norm UPOS Feats Lemma", "Wort norm POS morph Lemma"])
def test_header_identifies_layers_in_text_and_xlsx_files(tmp_path, header):
    rows = [header.split(), *build_rows("form norm pos msd lemma")]
    (tmp_path / "a.txt").write_text(to_tsv(rows), "utf-16")
    write_table(tmp_path / "a.xlsx", rows[0], rows[1:])
    assert read_layers(tmp_path / "a.txt") == read_layers(tmp_path / "a.xlsx") == LAYER_COLUMNS


def test_repeated_header_starts_a_sentence_and_can_reorder_columns(tmp_path):
    text = "form\tlemma\nia\tja\nform\tlemma\nhen\thän\n\nlemma\tform\nolla\ton\n"
    assert write_and_read_tokens(tmp_path, "a.tsv", text) == [
        [("ia", "ja")],
        [("hen", "hän")],
        [("on", "olla")],
    ]


def test_token_without_a_lemma_is_retained_as_context(tmp_path):
    expected = [[("ia", "ja"), ("xyz", ""), ("hen", ""), ("on", "olla")]]
    assert write_and_read_tokens(tmp_path, "a.tsv", "ia\tja\nxyz\t\nhen\t_\non\tolla\n") == expected
    assert (
        write_and_read_tokens(
            tmp_path, "a.conllu", "1\tia\tja\n2\txyz\t_\n3\then\t_\n4\ton\tolla\n"
        )
        == expected
    )


def test_unmarked_sentences_are_split_at_terminators_or_by_the_line_column(tmp_path):
    sentence = [("«", "«"), ("Dist", "dire"), ("!", "!"), ("»", "»")]
    assert write_and_read_tokens(tmp_path, "a.tsv", to_tsv(sentence * 30)) == [sentence] * 30
    lines = "token\tlemma\tline\na\tb\t1\nc\td\t1\n'=e\t'=f\t2\n"
    assert write_and_read_tokens(tmp_path, "a.tsv", lines) == [
        [("a", "b"), ("c", "d")],
        [("=e", "=f")],
    ]


def test_directory_reader_reads_all_corpus_formats_and_reports_skipped_files(tmp_path, capsys):
    files = {"a.tsv": "a\tb", "b.csv": "c,d", "c.txt": "e\tf", "d.conllu": "1\tg\th"}
    for name, text in (files | {"README.txt": "About it", "scan.pdf": ""}).items():
        (tmp_path / name).write_text(text)
    (tmp_path / "loop").symlink_to(tmp_path)
    assert [
        lemma for _, lemma in iterate_tokens(LemmaCorpus("x").read_sentences([str(tmp_path)]))
    ] == [*"bdfh"]
    assert "scan.pdf" in capsys.readouterr().err


TREEBANK_CONLLU = """1-2 cumque _ _ _ _ _ _ _ _
1 cum cum#2 SCONJ _ _ _ _ _ _
2 que que CCONJ _ _ _ _ _ _
3 uis maa#kunta NOUN _ Case=Nom _ _ _ SpaceAfter=No|Norm=vis
""".replace(" ", "\t")


@pytest.mark.parametrize("name", ["a.conllu", "a.txt"])
def test_conllu_reader_returns_all_layers(tmp_path, name):
    (tmp_path / name).write_text(TREEBANK_CONLLU)
    assert read_layers(tmp_path / name) == {
        "form": ("cumque", "uis"),
        "lemma": ("cum#2+que", "maakunta"),
        "pos": ("SCONJ+CCONJ", "NOUN"),
        "msd": ("_", "Case=Nom"),
        "norm": ("", "vis"),
    }


def test_treebank_is_split_by_file_name_and_read_as_syntactic_words(tmp_path):
    for split in ("train", "dev", "test"):
        (tmp_path / f"la_x-ud-{split}.conllu").write_text(TREEBANK_CONLLU)
    splits = Treebank("x", treebank=tmp_path).splits()
    words = [("cum", "cum#2"), ("que", "que"), ("uis", "maa#kunta")]
    assert list(iterate_tokens(splits.dev)) == list(iterate_tokens(splits.test)) == words
    assert list(iterate_tokens(splits.train)) == words
    assert splits.train[0].multiword_tokens == ((0, 2, "cumque", True),)
    (tmp_path / "empty").mkdir()
    with pytest.raises(MouvanceError, match="no files named like"):
        Treebank("x", treebank=tmp_path / "empty").splits()


def test_review_sheet_is_read_as_annotated_words_with_unannotated_context(tmp_path):
    row = {"before": "ia hen", "after": "heille nijn", "lemma": "guess", "guess": "guess"}
    rows = [row | {"word": word, "right lemma": lemma} for word, lemma, *_ in WORDS]
    write_review(tmp_path / "a.xlsx", [], [*rows, row | {"word": "unchecked"}])
    splits = LemmaCorpus("x", train=tmp_path / "a.xlsx").splits()
    assert sorted(iterate_annotated_tokens(splits.train + splits.dev)) == sorted(
        word[:2] for word in WORDS
    )
    assert [
        (len(sentence.forms), len(list(iterate_annotated_tokens([sentence]))))
        for sentence in splits.dev
    ] == [(5, 1)]
