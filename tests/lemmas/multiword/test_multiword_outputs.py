"""Multiword tokens in each output format, in the index and in evaluation."""

from pathlib import Path

import pytest

import mouvance
from mouvance import Lemmatizer, MultiwordAnnotation
from mouvance.index.query.words import fetch_line_words
from mouvance.web.views.poem import _build_lemma_links

ENCLITIC_TEXT = Path(__file__).parents[2] / "inputs/lemmas/enclitic.txt"
TEI = "<TEI><text><body><l>{}</l></body></text></TEI>"


@pytest.fixture
def lemmatize_text(latin_model):
    """Return the output's lines, with spaces for tabs. In CoNLL-U input, spaces stand for tabs."""

    def lemmatize_text(input_name, text, output_name, **options):
        is_conllu = input_name.endswith(".conllu")
        Path(input_name).write_text(text.replace(" ", "\t") if is_conllu else text, "utf-8")
        mouvance.lemmatize_file(input_name, output_name, latin_model, **options)
        return Path(output_name).read_text("utf-8").replace("\t", " ").strip().splitlines()

    return lemmatize_text


def test_conllu_has_a_range_row_and_a_row_for_each_word(lemmatize_text):
    assert lemmatize_text("a.txt", "Mecum, rumoresque venit", "b.conllu")[1:] == [
        "# text = Mecum, rumoresque venit",
        "1-2 Mecum _ _ _ _ _ _ _ SpaceAfter=No",
        "1 Me ego PRON _ Case=Abl _ _ _ _",
        "2 cum cum ADP _ _ _ _ _ _",
        "3 , , PUNCT _ _ _ _ _ _",
        "4-5 rumoresque _ _ _ _ _ _ _ _",
        "4 rumores rumor NOUN _ Case=Acc _ _ _ _",
        "5 que que CCONJ _ _ _ _ _ _",
        "6 venit venio VERB _ Person=3 _ _ _ _",
    ]


def test_other_formats_have_one_entry_for_each_token(lemmatize_text, latin_model):
    text = ENCLITIC_TEXT.read_text()
    assert lemmatize_text("a.txt", text, "b.tsv", tokenized=True)[:2] == [
        "mecum ego+cum PRON+ADP Case=Abl+_",
        "et et CCONJ _",
    ]
    expected_lines = ["ego+cum et tu+cum venio", "rumor+que senex valeo+que"]
    assert lemmatize_text("a.txt", text, "lemmas.txt") == expected_lines
    assert list(map(" ".join, mouvance.lemmatize(text, latin_model))) == expected_lines
    assert mouvance.lemma_table("a.txt", latin_model)["position"] == [1, 2, 3, 4, 1, 2, 3]


def test_annotation_has_the_words_unless_splitting_is_disabled(latin_model):
    model = Lemmatizer.load(latin_model)
    empty_sentence, (annotation, _) = model.annotate([[], ["valeatque", "et"]], n=2)
    assert empty_sentence == [] and isinstance(annotation, MultiwordAnnotation)
    assert [word.form for word in annotation.words] == ["valeat", "que"]
    assert annotation.guesses[0].lemma == "valeo+que"
    confidences = [word.annotation.guesses[0].confidence for word in annotation.words]
    assert 0 < annotation.guesses[0].confidence <= min(confidences)
    ((annotation,),) = model.annotate([["mecum"]], split_tokens=False)
    assert not isinstance(annotation, MultiwordAnnotation)


def test_conllu_input_is_renumbered_unless_it_has_a_tree_or_a_lemma(lemmatize_text):
    rows = ["1 tecum tu _ _ _ _ _ _ _", "2 mecum _ _ _ _ _ _ _ Ref=1", "3 et _ _ _ _ _ _ _ _", ""]
    rows += ["1 mecum _ _ _ _ 2 obl 2:obl _", "2 venit _ _ _ _ 0 root 0:root _", ""]
    assert lemmatize_text("a.conllu", "\n".join(rows), "b.conllu") == [
        "1 tecum tu PRON _ Case=Abl _ _ _ _",
        "2-3 mecum _ _ _ _ _ _ _ Ref=1",
        "2 me ego PRON _ Case=Abl _ _ _ _",
        "3 cum cum ADP _ _ _ _ _ _",
        "4 et et CCONJ _ _ _ _ _ _",
        "",
        "1 mecum ego+cum PRON _ Case=Abl 2 obl 2:obl _",
        "2 venit venio VERB _ Person=3 0 root 0:root _",
    ]
    lines = lemmatize_text("a.conllu", "\n".join(rows), "c.conllu", overwrite=True)
    assert lines[0] == "1-2 tecum _ _ _ _ _ _ _ _"


def test_conllu_input_with_a_range_row_is_not_split_further(lemmatize_text):
    rows = ["1 tecum", "", "1-2 mecum", "1 me", "2 cum"]
    text = "\n".join(row and row + " _" * 8 for row in rows)
    lines = lemmatize_text("a.conllu", text, "b.conllu")
    assert [" ".join(line.split()[:2]) for line in lines] == rows
    assert "+" not in "".join(lines) and lines[3].startswith("1 me ego PRON")


def test_tei_has_joined_values_that_convert_to_words(lemmatize_text):
    _, line = lemmatize_text("a.xml", TEI.format('me<hi>cum</hi> <w lemma="tu">tecum</w>'), "b.xml")
    assert line == TEI.format(
        '<w lemma="ego+cum" pos="PRON+ADP" msd="Case=Abl+_">me<hi>cum</hi></w> '
        '<w lemma="tu" pos="PRON" msd="Case=Abl">tecum</w>'
    )
    assert lemmatize_text("c.xml", line.replace("ego+", "nos+"), "c.conllu")[2:] == [
        "1-2 mecum _ _ _ _ _ _ _ _",
        "1 me nos PRON _ Case=Abl _ _ _ _",
        "2 cum cum ADP _ _ _ _ _ _",
        "3 tecum tu PRON _ Case=Abl _ _ _ _",
    ]


@pytest.mark.parametrize("has_lemmas", [False, True])
def test_index_finds_a_token_by_the_lemma_of_each_word(latin_model, has_lemmas):
    source, model = ENCLITIC_TEXT, latin_model
    if has_lemmas:
        mouvance.lemmatize_file(source, "a.conllu", model)
        source, model = "a.conllu", None
    mouvance.build_index(source, "a.db", lemmas=model)
    with mouvance.Index("a.db") as index:
        assert [row.word for row in mouvance.concordance(index, "rumor")] == ["rumoresque"]
        assert [row.word for row in mouvance.concordance(index, "cum")] == ["mecum", "tecum"]
        (words,) = fetch_line_words(index, [1])
        assert [word.lemma for word in words] == ["rumor", "que", "senex", "valeo", "que"]
        links = _build_lemma_links(index, 0, mouvance.read_poems(ENCLITIC_TEXT)[0].lines)[2]
        assert [link[:2] for link in links] == [(0, 10), (11, 16), (17, 26)]


@pytest.mark.parametrize(("data", "scored_count"), [("ud", 7), ("tsv", 5)])
def test_evaluation_also_scores_from_surface_tokens(
    latin_model, write_treebank, data, scored_count
):
    # The model splits tecum, which this text does not, and knows no split of atque.
    write_treebank(Path("a.conllu"), ["me+cum et tecum venit at+que"])
    metrics = mouvance.evaluate(
        f"data={data}", "data.test=a.conllu", f"task.models='{latin_model}'", "logger=disabled"
    )
    assert metrics["words"]["all"] == scored_count
    (scores,) = metrics["multiword_tokens"].values()
    assert (scores["tokens"], scores["precision"], scores["recall"]) == (2, 50, 50)
    assert scores["part_lemma"] == scores["part_pos"] == 50
    assert scores["word_f1"] == pytest.approx(100 * 4 / 7)
