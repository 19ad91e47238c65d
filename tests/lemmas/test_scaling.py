"""The defaults that follow the corpus, the augmentation, and the tagger's optional parts."""

import json

import numpy as np
import pytest
import torch

import mouvance
from mouvance import Lemmatizer
from mouvance.data.sentences import Sentence
from mouvance.models.lemmatizer.alphabet import Alphabet
from mouvance.models.lemmatizer.networks.batch import build_word_example
from mouvance.models.lemmatizer.tagger.letters import index_letters
from mouvance.training.lemmatizer.augmentation import find_stem, remove_neighbours, replace_stem
from mouvance.training.lemmatizer.scaling import compute_tagger_passes, select_scale
from mouvance.training.lemmatizer.tagger_data import draw_substitutes
from mouvance.training.lemmatizer.tagger_vocabulary import collect_classes, find_homographs

ALPHABET = Alphabet("abcdefghijklmnopqrstuvwxyz")


def test_larger_corpus_gets_more_capacity_and_more_tagger_tokens():
    sizes = [10_000, 100_000, 2_000_000]
    hidden_sizes = [select_scale(size).network["hidden"] for size in sizes]
    passes = [compute_tagger_passes(size) for size in sizes]
    assert np.all(np.diff(hidden_sizes) > 0)
    assert np.all(np.diff(passes) < 0)
    assert np.all(np.diff(np.multiply(passes, sizes)) > 0)


def test_run_records_the_values_of_null_settings_and_keeps_overrides(tiny_overrides, tmp_path):
    overrides = ["model.tagger.hidden=16", "trainer.max_steps=3", "logger=disabled"]
    model_directory = mouvance.train(*tiny_overrides, *overrides, f"output_dir='{tmp_path}'")
    settings = json.loads((tmp_path / "run.json").read_text())["config"]["model"]
    scale = select_scale(1000)
    assert (settings["hidden"], settings["tagger"]["hidden"]) == (48, 16)
    assert settings["augmentation"] == scale.network["augmentation"]
    assert settings["tagger"]["dropout"] == scale.tagger["dropout"]

    tagger = Lemmatizer.load(model_directory).reranker.tagger
    assert tagger.feedback and tagger.letter_encoder
    alone = tagger.compute_states([["se", "on"]])
    padded = tagger.compute_states([["se", "on"], ["ja", "on", "tamon", "."]])
    assert torch.allclose(alone, padded[:2], atol=1e-5)


def test_neighbours_are_removed_as_at_a_sentence_boundary():
    example = build_word_example(ALPHABET, ("ad", "rosam", "et"), "rosa")
    assert remove_neighbours(example) == build_word_example(ALPHABET, ("", "rosam", ""), "rosa")


@pytest.mark.parametrize("seed", range(5))
def test_invented_word_keeps_its_inflection_in_every_target(seed):
    example = build_word_example(ALPHABET, ("ad", "portauit", "et"), "porto", "portavit")
    assert ALPHABET.decode_word(find_stem(example)) == "port"
    result = replace_stem(example, ALPHABET.encode_word("xyz"), np.random.default_rng(seed))
    prefix = ALPHABET.decode_word(result.lemma).removesuffix("rto")
    assert prefix in ("x", "xy", "xyz")
    window = "ad", f"{prefix}rtauit", "et"
    assert result == build_word_example(ALPHABET, window, f"{prefix}rto", f"{prefix}rtavit")


def test_suppletive_form_is_not_changed():
    example = build_word_example(ALPHABET, ("tulit",), "fero")
    assert replace_stem(example, ALPHABET.encode_word("xyz"), np.random.default_rng(0)) == example


def test_token_is_replaced_only_by_one_with_the_same_tags():
    tag_ids = np.tile([0, 7, -1, 7], 100)
    substitutes = draw_substitutes(tag_ids, 0.5, np.random.default_rng(0)).numpy()
    is_replaced = substitutes != np.arange(len(tag_ids))
    assert np.array_equal(tag_ids[substitutes], tag_ids)
    assert not is_replaced[tag_ids < 0].any()
    assert is_replaced[tag_ids >= 0].mean() == pytest.approx(0.5, abs=0.1)


def test_rare_lemma_gets_a_class_only_if_its_form_is_a_homograph():
    pairs = [("Tuli", "tuli"), ("tuli", "tulla"), ("vesi", "vesi")] * 2 + [("vesi", "typo")]
    sentences = [Sentence.from_pairs(pairs)]
    homographs = find_homographs(sentences)
    assert homographs == {"tuli": ["tuli", "tulla"]}
    assert collect_classes(sentences, homographs)["lemma"] == ["", "tuli", "tulla"]


def test_letters_of_a_long_word_are_its_start_and_its_end():
    long_word, shortened_word, other_word = index_letters(
        ["Abcd-----efghijkl", "abcdefghijkl", "𐌰"]
    )
    assert torch.equal(long_word, shortened_word)
    assert (other_word > 0).sum() == 3
