"""The fast paths of inference, each against its plain definition."""

import pytest
import torch
from torch import nn
from torch.nn import functional

from mouvance.kernels import int16_layers
from mouvance.models.lemmatizer.networks.batch import pad_sequences
from mouvance.models.lemmatizer.networks.hybrid_decoder import Rescorer
from mouvance.models.lemmatizer.networks.interface import Encoding, NetworkShape
from mouvance.models.lemmatizer.networks.linear import MIN_INT16_ROW_COUNT, apply_linear
from mouvance.models.lemmatizer.networks.lstm import LSTM
from mouvance.models.lemmatizer.weights import export_weights, import_weights


@pytest.fixture(autouse=True)
def _seed():
    torch.manual_seed(0)


@pytest.mark.parametrize("thread_count", [1, 3])
@pytest.mark.parametrize("scale", [1e-6, 1.0, 1e6])
def test_int16_product_is_close_to_float_product(monkeypatch, scale, thread_count):
    monkeypatch.setattr(int16_layers, "MIN_PRODUCTS_PER_THREAD", 1)
    weight, bias = torch.randn(35, 501), scale * torch.randn(35)
    inputs = scale * torch.randn(100, 501)
    # The largest possible sum, the largest possible element, and a zero vector.
    inputs[0], inputs[1, 1:], inputs[2] = scale * weight[0], 0, 0
    layer = int16_layers.Int16Layer(weight.numpy(), bias.numpy(), thread_count)
    actual = torch.from_numpy(layer.run_linear(inputs.numpy()))
    expected = functional.linear(inputs, weight, bias)
    torch.testing.assert_close(actual, expected, atol=0.04 * scale, rtol=1e-4)


@torch.inference_mode()
def test_row_does_not_depend_on_its_batch():
    inputs, weight, bias = torch.randn(3, MIN_INT16_ROW_COUNT, 9), torch.randn(5, 9), torch.randn(5)
    expected = apply_linear(inputs[1], weight, bias)
    assert torch.equal(apply_linear(inputs, weight, bias)[1], expected)


@pytest.mark.parametrize("bidirectional", [False, True])
@torch.inference_mode()
def test_int16_lstm_is_close_to_float_lstm(bidirectional):
    lstm = LSTM(7, 19, 2, bidirectional=bidirectional).eval()
    inputs = 5 * torch.randn(53, MIN_INT16_ROW_COUNT // 20, 7)
    torch.testing.assert_close(lstm(inputs), nn.LSTM.forward(lstm, inputs), atol=1e-3, rtol=0)


@pytest.mark.parametrize("example_count", [4, MIN_INT16_ROW_COUNT])
@torch.inference_mode()
def test_scoring_shared_prefixes_equals_scoring_each_lemma(example_count):
    rescorer = Rescorer(NetworkShape(8, 6, 12, 1, 0.0)).eval()
    encoding = Encoding(
        torch.randn(example_count, 5, 12),
        torch.randint(4, 8, (example_count, 5)),
        torch.randint(1, 6, (example_count,)),
    )
    # Lemmas repeat and extend each other, some are empty, and example 0 has none.
    lengths = torch.randint(5, (9 * example_count,)).tolist()
    lemmas = pad_sequences([torch.randint(5, 7, (length,)).tolist() for length in lengths])
    indices = torch.randint(1, example_count, (len(lemmas),))
    expected = -rescorer(Encoding(*(tensor[indices] for tensor in encoding[:3])), lemmas, 0.0)
    actual = rescorer.score_lemmas(encoding, indices, lemmas)
    torch.testing.assert_close(actual, expected, atol=1e-3, rtol=0)


def test_large_embedding_is_stored_in_8_bits(tmp_path):
    source, target = (nn.Sequential(nn.Embedding(2000, 50, 0), nn.Embedding(9, 50)) for _ in "ab")
    tensors = export_weights(source, half_precision=True)
    assert (tensors["0.weight"].itemsize, tensors["1.weight"].itemsize) == (1, 2)
    import_weights(tmp_path, target, tensors)
    torch.testing.assert_close(target.state_dict(), source.state_dict(), atol=0.02, rtol=0)
    assert (export_weights(target, half_precision=True)["0.weight"] == tensors["0.weight"]).all()
