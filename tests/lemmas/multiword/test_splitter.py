"""Learning to split tokens, without a lemmatizer."""

import json
from pathlib import Path

import pytest

from mouvance import Annotation, Guess, LemmaCorpus
from mouvance.data.datasets.lemma_corpus import Splits
from mouvance.data.datasets.shared_tasks import Treebank
from mouvance.data.multiword_tokens import iterate_surface_tokens, join_multiword_tokens
from mouvance.models.lemmatizer.multiword.annotator import MultiwordAnnotator
from mouvance.models.lemmatizer.multiword.splitter import TokenSplitter
from mouvance.models.lemmatizer.spelling import strip_editorial_marks
from mouvance.training.lemmatizer.multiword.fitting import train_splitter

HOSTS = ["arma", "virum", "locum", "suas", "aperit", "tardus", "senes", "ferro"]
LATIN = [f"et {host}+que" for host in HOSTS] + ["atque quoque ratio", "ratione nomine homine"]


def train_annotator(sentences, **auxiliary_data):
    splitter = train_splitter(Splits(sentences, [], [], **auxiliary_data), strip_editorial_marks)
    stored_splitter = TokenSplitter(**json.loads(json.dumps(splitter.to_document())))
    return MultiwordAnnotator(stored_splitter, strip_editorial_marks)


def split_text(annotator, text):
    tokens = text.split(" ")
    splits = zip(tokens, annotator.split_sentence(tokens), strict=True)
    return " ".join("+".join(split.words) if split else token for token, split in splits)


def read_sentences(path, **settings):
    return LemmaCorpus("test", **settings).read_sentences([str(path)])


@pytest.fixture
def train_on_text(write_treebank):
    return lambda sentences, **auxiliary_data: train_annotator(
        read_sentences(write_treebank(Path("a.conllu"), sentences)), **auxiliary_data
    )


def test_unknown_host_is_split_from_its_enclitic_and_known_words_stay_whole(train_on_text):
    text = "rumoresque ratioque atque quoque usque que 1que ratione"
    expected = "rumores+que ratio+que atque quoque usque que 1que ratione"
    assert split_text(train_on_text(LATIN), text) == expected


def test_bound_word_gets_the_analysis_that_it_has_in_multiword_tokens(train_on_text):
    pronoun = Annotation([Guess("qui", 0.9)], {"pos": "PRON", "msd": "Case=Nom"})
    alone, token = train_on_text(LATIN).annotate_block(
        [["que", "armaque"]], lambda sentences: [pronoun] * len(sentences[0]), guess_count=1
    )
    assert alone == pronoun
    assert token.guesses[0].lemma == "qui+que"
    assert token.layers == {"pos": "PRON+CCONJ", "msd": "Case=Nom+_"}


def test_listed_lemma_stays_whole(train_on_text):
    assert split_text(train_on_text(LATIN), "denique") == "deni+que"
    assert split_text(train_on_text(LATIN, lemma_counts={"denique": 1}), "Denique") == "Denique"


@pytest.mark.parametrize(
    "expected",
    ["Virum+que", "VIRUM+QUE", "ſuaſ+que", "[vi]rum+[que]", "vi-\nrum+que", "ﬁnes+que", "İsos+que"],
)
def test_words_keep_the_spelling_of_the_token(train_on_text, expected):
    assert split_text(train_on_text(LATIN), expected.replace("+", "")) == expected


def test_contraction_is_split_by_its_context_and_generalized(train_on_text):
    sentences = ["fils du=de+le roi", "porte du=de+le bois", "mange du pain", "boit du vin"] * 3
    sentences += ["dudit=de+ledit", "duquel=de+lequel", "ledit lequel lemesme durant dure"]
    annotator = train_on_text(sentences)
    assert split_text(annotator, "fils du comte mange du blé") == "fils de+le comte mange du blé"
    assert split_text(annotator, "Dudit DUQUEL dumesme") == "De+ledit DE+LEQUEL de+lemesme"


def test_any_words_are_split_at_a_learned_separator(train_on_text):
    sentences = [f"{a}-{b}={a}+{b}" for a, b in zip(HOSTS[:4], HOSTS[4:], strict=True)]
    assert split_text(train_on_text(sentences), "Nb(.t)-ḥw.t-nčr") == "Nb(.t)+ḥw.t+nčr"


def test_corpus_without_multiword_tokens_has_no_splitter(write_treebank):
    sentences = read_sentences(write_treebank(Path("a.conllu"), ["me et te"]))
    assert train_splitter(Splits(sentences, [], []), str) is None


def test_words_without_a_space_between_them_are_a_multiword_token():
    words = [("arma", "No"), ("que", "No"), (",", ""), ("l'", "No"), ("an", "No"), ("Noël", "")]
    rows = (
        f"{index}\t{form}\tx" + "\t_" * 6 + ("\tSpaceAfter=No\n" if no_space else "\t_\n")
        for index, (form, no_space) in enumerate(words, 1)
    )
    Path("a.conllu").write_text("".join(rows), "utf-8")
    (sentence,) = read_sentences("a.conllu")
    assert sentence.multiword_tokens == ((0, 2, "armaque", False),)
    assert join_multiword_tokens(sentence).forms == sentence.forms  # They are scored as listed.


def test_listed_clitics_are_attached_to_their_hosts():
    forms = [form for host in HOSTS for form in (host, "-que")] + [",", "-que", "κ-", "ἀγώ"]
    Path("a.tsv").write_text("form\tlemma\n" + "".join(f"{form}\tx\n" for form in forms), "utf-8")
    sentences = read_sentences("a.tsv", clitics=["-que", "κ-"])
    tokens = [token.form for token in iterate_surface_tokens(sentences[0])]
    assert tokens[-4:] == ["ferroque", ",", "-que", "κἀγώ"]
    assert split_text(train_annotator(sentences), "rumoresque κἀγώ") == "rumores+que κ+ἀγώ"


def test_slice_keeps_only_its_whole_multiword_tokens(write_treebank):
    (sentence,) = read_sentences(write_treebank(Path("a.conllu"), ["me+cum te+cum quo+que"]))
    assert sentence.slice_tokens(slice(1, 5)).multiword_tokens == ((1, 3, "tecum", True),)


def test_real_latin_has_its_enclitics_split(real_data):
    corpus = Treebank("circse", treebank=str(real_data / "ud-historical/la_circse-*"))
    annotator = train_annotator(corpus.load_dev_splits().train)
    text = "mecum rumoresque valeatque quoque atque usque neque ratione"
    expected = "me+cum rumores+que valeat+que quoque atque usque neque ratione"
    assert split_text(annotator, text) == expected
