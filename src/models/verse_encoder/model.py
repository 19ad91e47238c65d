"""Inference with a trained verse encoder, in NumPy, so that clustering need not import PyTorch."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy.sparse import csr_array

from ...data.files import StrPath
from ...kernels.edits import EditCosts
from ...kernels.packed import PackedTexts
from ...kernels.threads import run_in_threads
from ..store.directory import StoredModel
from .features import FEATURE_COUNT, extract_letter_features, get_alphabet_indices, pack_decomposed
from .rules import EncodedWords, RuleBasedModel, Scoring
from .storage import load_stored_encoder

RELEASED_ENCODER = "verse-encoder"
# Fillers keep a small weight so that, among verses with the same content words, a verse with the
# same fillers scores highest.
MIN_WORD_WEIGHT = 0.05
_MIN_DISTINCTIVE_WORD_LENGTH = 4  # Shorter words occur in unrelated languages by chance.
_BATCH_SIZE = 1 << 13


class VerseEncoder:
    """Predicts edit costs for letters and weights for words, with the layers of `LetterNetwork`."""

    def __init__(self, stored_model: StoredModel) -> None:
        tensors = stored_model.tensors
        self.alphabet = tensors["alphabet"]
        self.tensors = {name: tensor.astype(np.float32) for name, tensor in tensors.items()}
        self.scoring = Scoring(**stored_model.settings["scoring"])
        self.alpha: float = stored_model.settings["alpha"]
        self.common_words = frozenset(stored_model.documents["common_words"])

    def compute_common_word_fraction(self, words: Sequence[str]) -> float:
        """Return the fraction of `words`, excluding short ones, that are in `common_words`."""
        long_words = [word for word in words if len(word) >= _MIN_DISTINCTIVE_WORD_LENGTH]
        return sum(word in self.common_words for word in long_words) / max(len(long_words), 1)

    def encode_words(self, words: Sequence[str]) -> EncodedWords:
        """Return the folded spelling, predicted weight and predicted edit costs of each word."""
        packed_words = pack_decomposed(words)
        letters, starts = packed_words
        letter_costs = np.empty((len(letters), 2), np.float32)
        word_weights = np.empty(len(words), np.float32)

        def encode_batch(first_word: int) -> None:
            boundaries = starts[first_word : first_word + _BATCH_SIZE + 1]
            letter_range = slice(boundaries[0], boundaries[-1])
            batch_starts = boundaries - boundaries[0]
            hidden = self._compute_hidden_states(PackedTexts(letters[letter_range], batch_starts))
            letter_costs[letter_range] = _apply_softplus(self._apply_linear("costs", hidden))
            pooled = np.add.reduceat(hidden, batch_starts[:-1]) / np.diff(batch_starts)[:, None]
            weights = _apply_sigmoid(self._apply_linear("content", pooled)[:, 0])
            word_range = slice(first_word, first_word + _BATCH_SIZE)
            word_weights[word_range] = np.maximum(weights, MIN_WORD_WEIGHT)

        run_in_threads(encode_batch, range(0, len(words), _BATCH_SIZE), "Encoding words")
        distances = _apply_softplus(self.tensors["distances"] + self.tensors["distances"].T)
        alphabet_indices = get_alphabet_indices(letters, self.alphabet)
        edit_costs = EditCosts(packed_words, letter_costs, alphabet_indices, distances)
        return EncodedWords(RuleBasedModel().encode_words(words).folded, word_weights, edit_costs)

    def _compute_hidden_states(self, words: PackedTexts) -> np.ndarray:
        """Return each letter's hidden state, shape [letter_count, hidden_size]."""
        embeddings = self.tensors["features.weight"]
        features = extract_letter_features(words, len(embeddings)).ravel()
        # A sparse multi-hot matrix times the embeddings equals `nn.EmbeddingBag(mode="sum")`.
        row_starts = np.arange(0, len(features) + 1, FEATURE_COUNT, dtype=np.int32)
        ones = np.ones(len(features), np.float32)
        multi_hot = csr_array((ones, features, row_starts), (len(row_starts) - 1, len(embeddings)))
        return np.maximum(self._apply_linear("hidden", multi_hot @ embeddings), 0)

    def _apply_linear(self, layer_name: str, inputs: np.ndarray) -> np.ndarray:
        return inputs @ self.tensors[f"{layer_name}.weight"].T + self.tensors[f"{layer_name}.bias"]


def load_encoder(model: StrPath = RELEASED_ENCODER) -> VerseEncoder:
    """Load a verse encoder by path or name. The released encoder is loaded only once."""
    if model == RELEASED_ENCODER:
        return _load_released_encoder()
    return VerseEncoder(load_stored_encoder(model))


@cache
def _load_released_encoder() -> VerseEncoder:
    return VerseEncoder(load_stored_encoder(RELEASED_ENCODER))


def _apply_softplus(values: np.ndarray) -> np.ndarray:
    return np.logaddexp(values, np.float32(0))


def _apply_sigmoid(values: np.ndarray) -> np.ndarray:
    return np.exp(-_apply_softplus(-values))  # Unlike 1 / (1 + exp(-x)), this cannot overflow.
