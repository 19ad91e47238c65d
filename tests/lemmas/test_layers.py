"""Tags, normalized spellings, and characters that a model has not seen."""

import pytest
import torch

import mouvance
from mouvance import Lemmatizer
from mouvance.data.sentences import Sentence
from mouvance.models.lemmatizer import lemmatizer
from mouvance.models.lemmatizer.alphabet import Alphabet
from mouvance.models.lemmatizer.spelling import Respeller
from mouvance.models.lemmatizer.tagger.network import MAX_SPAN_LENGTH
from mouvance.models.lemmatizer.tagger.pretrained import compute_pretrained_vectors
from mouvance.training.lemmatizer.linear_weights import fit_reranker_weights


@pytest.mark.parametrize("kind", ["brnn", "ctc", "transformer"])
def test_every_layer_is_learned(train_tiny_model, kind):
    model = Lemmatizer.load(train_tiny_model(kind))
    first, second = model.annotate([["Cocin", "lica", "se", "on", "."], ["tamo", "ja", "on"]])
    assert model.layers == ("pos", "msd", "norm")
    assert first[0].layers == {"pos": "NOUN", "msd": "Case=Gen", "norm": "Kokin"}
    assert first[1].layers == {"pos": "NOUN", "msd": "Case=Nom", "norm": "lika"}
    assert [token.layers["pos"] for token in (*first[3:], second[2])] == ["VERB", "PUNCT", "NAME"]


@pytest.mark.parametrize("sentences", [[], [[]], [[], ["."], []], [["слово"]]])
def test_text_without_lemmatizable_words_is_annotated(train_tiny_model, sentences):
    annotations = Lemmatizer.load(train_tiny_model("brnn")).annotate(sentences)
    assert [[token.guesses[0].lemma for token in words] for words in annotations] == sentences


def test_long_sentence_is_processed_in_spans(train_tiny_model, monkeypatch):
    monkeypatch.setattr(lemmatizer, "BLOCK_TOKEN_COUNT", 2 * MAX_SPAN_LENGTH + 16)
    words = ["tamo", "se", "on", ".", "tamo", "ja", "on", "."] * MAX_SPAN_LENGTH
    (lemmas,) = Lemmatizer.load(train_tiny_model("ctc")).lemmatize([words])
    assert lemmas[2::4] == ["olla", "On"] * MAX_SPAN_LENGTH


@pytest.mark.parametrize(
    ("token", "expected"),
    [
        ("Ih[mi]ſen", "Ihmisen"),
        ("colmãdena", "colmandena"),
        ("tẽpus", "tempus"),
        ("lõbus", "lombus"),  # Neither expansion is known, but this one has known trigrams.
        ("ui<lb/>r", "uir"),
        ("amō", "amo"),
        ("Vir", "Uir"),
        ("l’", "l'"),
        ("šel,", "šel"),
        (".iii.", ".iii."),
    ],
)
def test_token_is_respelled_like_training_text(token, expected):
    forms = ["ihmisen", "colmandena", "tempus", "colombus", "amo", "uir", "l'", ".ii."]
    assert Respeller(Alphabet(sorted({*"".join(forms)})), forms)(token) == expected


def test_fragment_keeps_editorial_marks_if_corpus_does(train_tiny_model):
    model = Lemmatizer.load(train_tiny_model("brnn"))
    model.lexicon.tables.has_verbatim_lemmas = True
    stems = [f"{consonant}{vowel}sa" for consonant in "tlms" for vowel in "aoi"]
    pairs = [
        pair for stem in stems for pair in ([f"ta…[{stem}]"] * 2, [f"ta[{stem}]", f"ta{stem}"])
    ]
    sentences = [Sentence.from_pairs([pair]) for pair in pairs]
    block = model.annotator.build_block([sentence.forms for sentence in sentences])
    fit_reranker_weights(model.reranker, block.candidates, sentences)
    assert model.lemmatize([["li…[m]o"], ["tal[i]mo"]]) == [["li…[m]o"], ["talimo"]]


def test_pretrained_encoder_is_used_in_training_and_inference(tiny_overrides, tmp_path):
    import transformers

    letters = "abcdefghijklmnopqrstuvwxyz"
    special_tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    vocabulary = [*special_tokens, *letters, *(f"##{letter}" for letter in letters)]
    (tmp_path / "vocab.txt").write_text("\n".join(vocabulary))
    config = transformers.BertConfig(
        vocab_size=len(vocabulary), hidden_size=12, num_hidden_layers=1, intermediate_size=8
    )
    transformers.BertModel(config).save_pretrained(tmp_path)
    overrides = [f"model.tagger.encoder='{tmp_path}'", "trainer.max_steps=2", "logger=disabled"]
    directory = mouvance.train(*tiny_overrides, *overrides, f"output_dir='{tmp_path}/run'")
    tagger, sentences = Lemmatizer.load(directory).reranker.tagger, [["tamo", "\u200b", "on"]]
    assert compute_pretrained_vectors(str(tmp_path), sentences).shape == (3, 12)
    states = tagger.compute_states(sentences)
    torch.nn.init.zeros_(tagger.projection.weight)
    assert not torch.allclose(states, tagger.compute_states(sentences))
