import itertools
from pathlib import Path

import numpy as np
import pytest
import torch

from mouvance import Lemmatizer, SearchOptions
from mouvance.models.lemmatizer.alphabet import END, START, Alphabet
from mouvance.models.lemmatizer.decoding import prefix_search
from mouvance.models.lemmatizer.decoding.beam_search import run_beam_search
from mouvance.models.lemmatizer.decoding.prefix_search import run_prefix_search
from mouvance.models.lemmatizer.decoding.search import KnownWords
from mouvance.models.lemmatizer.networks.batch import (
    build_word_example,
    collate_examples,
    extract_window,
)
from mouvance.models.lemmatizer.string_table import StringTable

ALPHABET = Alphabet("abs")


@torch.no_grad()
def test_beam_width_one_equals_greedy_search():
    transducer = Lemmatizer.load(Path(__file__).with_name("format_1")).transducer
    network = transducer.network.eval()
    batch = collate_examples([build_word_example(transducer.alphabet, ("se", "comitan", "on"))])
    encoding, decoder = network.encoder.encode_batch(batch), network.decoder
    memory, state = decoder._initialize_state(encoding)
    path = [START]
    while path[-1] != END:
        state = decoder._advance_state(decoder.embedding(torch.tensor(path[-1:])), memory, state)
        path.append(int(decoder.generator(state[0]).argmax()))
    assert decoder.propose_lemmas(encoding, SearchOptions(1, 1))[0][0].symbols == path[1:-1]


def test_wider_beam_finds_hypothesis_that_greedy_search_prunes():
    transitions = torch.full((7, 7), 1e-9)
    transitions[START, 5:] = torch.tensor([0.6, 0.4])
    transitions[5, [END, 5, 6]] = torch.tensor([0.4, 0.3, 0.3])
    transitions[6, END] = 1

    def extend_paths(symbols, memory, state, path_mask):
        return transitions[symbols].log(), state

    def find_best(beam_width):
        result = run_beam_search(extend_paths, [], [], torch.tensor([9]), beam_width, 1)
        ((best,),), (pruned_score,) = result
        return best.symbols, best.score >= pruned_score

    assert (find_best(1), find_best(3)) == (([5], False), ([6], True))


def test_prefix_search_equals_sum_over_all_paths():
    probabilities = np.full((4, len(ALPHABET)), 1e-12)
    probabilities[:, [0, 5, 6]] = np.random.default_rng(0).dirichlet([4, 4, 4], 4)
    expected = {}
    for path in itertools.product([0, 5, 6], repeat=4):
        word = tuple(symbol for symbol, _ in itertools.groupby(path) if symbol)
        expected[word] = expected.get(word, 0) + probabilities[range(4), path].prod()
    frames = np.log(probabilities, dtype=np.float32)[None]
    (hypotheses,) = run_prefix_search(frames, np.array([4]), 20)
    actual = {tuple(symbols): np.exp(score) for symbols, score in hypotheses}
    assert actual == pytest.approx(expected, rel=1e-4)


def test_prefix_search_prefers_listed_lemma_when_pruning():
    probabilities = np.full((1, 1, len(ALPHABET)), 1e-12, dtype=np.float32)
    probabilities[0, 0, 5:] = [0.6, 0.3, 0.1]
    known_words = KnownWords(ALPHABET, StringTable.from_strings(["s"]))
    (hypotheses,) = run_prefix_search(np.log(probabilities), np.array([1]), 1, known_words)
    assert ALPHABET.decode_word(hypotheses[0].symbols) == "s"


@pytest.mark.parametrize(
    ("form", "decoded_lemma", "expected"),
    [("šabba", "sab", "šab"), ("aŋbs", "a\0b", "aŋb"), ("a", "a\0", "a")],
)
def test_unknown_characters_are_restored(form, decoded_lemma, expected):
    assert ALPHABET.restore_unknown_characters(form, decoded_lemma) == expected


def test_window_is_centred_on_focus_word():
    words = ["Abba", "b", "Sabba"]
    assert extract_window(words, 0, 3, 2) == ("", "abba", "b")
    assert extract_window(words, 1, 3, 2) == ("ba", "b", "sa")
    assert extract_window(words, 1, 2, 9) == ("b", "sabba")
    assert extract_window(words, 2, 2, 9) == ("sabba", "")


def test_compiled_prefix_search_equals_interpreted_search(monkeypatch):
    logits = 3 * torch.randn(6, 9, len(ALPHABET), generator=torch.Generator().manual_seed(0))
    known_words = KnownWords(ALPHABET, StringTable.from_strings(["ab", "abba", "bass", "s"]))
    results = []
    for implementation in (prefix_search._SEARCH, prefix_search._SEARCH.py_func):
        monkeypatch.setattr(prefix_search, "select_implementation", lambda *_, f=implementation: f)
        frames = logits.log_softmax(2).numpy()
        results.append(run_prefix_search(frames, np.arange(4, 10), 2, known_words))
    assert results[0] == results[1] and all(results[0])
