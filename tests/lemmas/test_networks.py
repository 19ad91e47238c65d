"""The interface that all encoders and decoders share."""

import pytest
import torch

from mouvance import Card, Lemmatizer, MouvanceError, NetworkShape, SearchOptions
from mouvance.models.lemmatizer.alphabet import Alphabet
from mouvance.models.lemmatizer.architecture import Architecture
from mouvance.models.lemmatizer.networks.batch import (
    build_chunk_example,
    build_word_example,
    collate_examples,
    pad_sequences,
)
from mouvance.models.lemmatizer.networks.bilstm_encoder import BiLSTMEncoder
from mouvance.models.lemmatizer.networks.ctc_loss import (
    compute_ctc_losses,
    compute_ctc_losses_by_products,
)
from mouvance.models.lemmatizer.networks.interface import Network
from mouvance.models.lemmatizer.networks.registry import DECODERS, ENCODERS
from mouvance.models.lemmatizer.opennmt.converter import fold_embeddings
from mouvance.models.lemmatizer.transducer import WordTransducer

ALPHABET = Alphabet("abs")
each_encoder = pytest.mark.parametrize("encoder", ENCODERS.built_in_classes)
each_decoder = pytest.mark.parametrize("decoder", DECODERS.built_in_classes)


def build_network(encoder, decoder, symbol_count=8, embedding_size=4, joined=False):
    shape = NetworkShape(symbol_count, embedding_size, 8, 2, 0.0, joined)
    return Network(
        ENCODERS.build_component({"name": encoder}, shape),
        DECODERS.build_component({"name": decoder}, shape),
    ).eval()


@pytest.fixture(autouse=True)
def seed_torch():
    torch.manual_seed(0)


@each_encoder
@each_decoder
def test_every_combination_learns_and_scores_what_it_proposes(encoder, decoder):
    lemmas = {"abs": "ab", "sab": "sa"}
    batch = collate_examples(
        [build_word_example(ALPHABET, (form,), lemma) for form, lemma in lemmas.items()]
    )
    network = build_network(encoder, decoder)
    optimizer = torch.optim.Adam(network.parameters(), 0.03)
    for _ in range(120):
        optimizer.zero_grad()
        network(batch).backward()
        optimizer.step()
    with torch.inference_mode():
        encoding = network.encoder.encode_batch(batch)
        hypotheses = network.decoder.propose_lemmas(encoding, SearchOptions(3, 2))
        greedy_hypotheses = network.decoder.propose_lemmas(
            encoding, SearchOptions(1, 1, is_greedy=True)
        )
        candidates = pad_sequences(
            [ALPHABET.encode_word(lemma) for lemma in ("sa", "ab", "sa", "abba")]
        )
        scores = network.decoder.score_lemmas(encoding, torch.tensor([0, 0, 1, 1]), candidates)
    assert [ALPHABET.decode_word(best.symbols) for best, *_ in hypotheses] == ["ab", "sa"]
    assert [ALPHABET.decode_word(best.symbols) for (best,) in greedy_hypotheses] == ["ab", "sa"]
    assert (scores.exp() > 0.5).tolist() == [False, True, True, False]
    if not network.decoder.rescores:
        search_scores = [best.score for best, *_ in hypotheses]
        assert scores[1:3].tolist() == pytest.approx(search_scores, abs=1e-2)


@each_encoder
@torch.inference_mode()
def test_padding_does_not_affect_joined_network(encoder):
    network = build_network(encoder, "attention", joined=True)
    short, long = (
        build_chunk_example(ALPHABET, words, words) for words in (["ab"], ["sabba", "bass"])
    )
    expected = network(collate_examples([short])) + network(collate_examples([long]))
    assert network(collate_examples([short, long])).item() == pytest.approx(
        expected.item(), rel=1e-5
    )


@each_decoder
def test_weights_are_copied_to_network_with_larger_alphabet(decoder):
    source, target = (build_network("bilstm", decoder, count) for count in (8, 11))
    target.copy_weights(source)
    for name, tensor in target.state_dict().items():
        source_tensor = source.state_dict()[name]
        if name.startswith("decoder.generator.3"):  # It has a block of rows for each frame.
            tensor = tensor.unflatten(0, (2, -1))[:, :8].flatten(0, 1)
        assert torch.equal(tensor[: len(source_tensor)], source_tensor), name


@torch.inference_mode()
def test_folding_embeddings_preserves_loss():
    batch = collate_examples([build_chunk_example(ALPHABET, ["sab", "a"], ["bas", "a"])])
    wide_network, folded_network = (
        build_network("bilstm", "attention", embedding_size=size, joined=True)
        for size in (20, len(ALPHABET))
    )
    weights = wide_network.state_dict()
    fold_embeddings(weights)
    folded_network.load_state_dict(weights)
    assert folded_network(batch).item() == pytest.approx(wide_network(batch).item(), rel=1e-5)


def test_stored_config_includes_default_options():
    config = ENCODERS.complete_config({"name": "transformer", "heads": 2})
    assert config == {"name": "transformer", "heads": 2, "feedforward": 256, "kernel_size": 5}


def test_plugin_weights_and_buffers_survive_half_precision_storage(tmp_path, monkeypatch):
    class PluginEncoder(BiLSTMEncoder):
        def __init__(self, shape, **options):
            super().__init__(shape)
            self.transposed = torch.nn.Parameter(torch.arange(6.0).view(2, 3).T)
            self.register_buffer("extremes", torch.tensor([-1e9, 1e-8]))

    monkeypatch.setitem(ENCODERS.built_in_classes, "plugin", PluginEncoder)
    architecture = Architecture(
        {"name": "plugin", "size": 2}, {"name": "ctc"}, 1, 1, 4, 8, 1, 0.0, 3, False, False
    )
    model = Lemmatizer(WordTransducer(architecture, ALPHABET), None)
    model.save(tmp_path / "model", Card("test", "MIT", "test"), half_precision=True)
    expected = model.transducer.network.encoder
    actual = Lemmatizer.load(tmp_path / "model").transducer.network.encoder
    assert torch.equal(actual.transposed, expected.transposed)
    assert torch.equal(actual.extremes, expected.extremes)


def test_option_that_cannot_be_stored_is_rejected():
    with pytest.raises(MouvanceError, match=r"option heads of the encoder .* must be a JSON value"):
        ENCODERS.complete_config({"name": "transformer", "heads": torch.nn.GELU})


def test_import_path_is_not_a_registry_key():
    with pytest.raises(MouvanceError, match=r"no encoder is registered as 'torch\.nn\.GRU'"):
        ENCODERS.get_class("torch.nn.GRU")


@pytest.mark.parametrize("zero_infinity", [False, True])
def test_ctc_loss_of_gpus_has_the_values_and_gradients_of_the_cpu_kernel(zero_infinity):
    # A plain target, repeats, an empty target, and two that need more than their frames.
    targets = pad_sequences([[5, 6, 7], [5, 5, 6, 5], [], [5, 6, 7], [5, 5]])
    frame_counts = torch.tensor([12, 7, 4, 2, 2])
    logits = torch.randn(5, 12, 8, requires_grad=True)
    results = []
    for compute_losses in (compute_ctc_losses, compute_ctc_losses_by_products):
        losses = compute_losses(logits.log_softmax(2), frame_counts, targets, zero_infinity)
        (gradient,) = torch.autograd.grad(losses.sum(), logits)
        results.append((losses, gradient if zero_infinity else gradient[:3]))
    assert results[0][0][3:].tolist() == [0.0 if zero_infinity else torch.inf] * 2
    torch.testing.assert_close(*results, atol=1e-4, rtol=1e-4)
