"""The verse encoder's PyTorch network, which is used for training."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ...kernels.edits import DELETE, REPLACE, EditCosts, allocate_edit_matrix, trace_edits
from ...kernels.packed import PackedTexts
from .features import ALPHABET_SIZE

# The edit cost at which two words are equally likely to be variants of one word or different words.
DECISION_BOUNDARY_COST = 4.0

_INITIAL_DISTANCE = 0.25
_INITIAL_COST_BIAS = 0.5
_INITIAL_EMBEDDING_STD = 0.01


class WordBatch(NamedTuple):
    """Packed words: first the pairs (words 0 and 1, 2 and 3, and so on), then the single words."""

    letters: Tensor  # [letter_count], code points.
    word_starts: Tensor  # [word_count + 1], offsets into `letters`.
    alphabet_indices: Tensor  # [letter_count]
    features: Tensor  # [letter_count, FEATURE_COUNT]
    is_variant: Tensor  # [pair_count], 1 if the pair's words are forms of the same word.
    is_mined: Tensor  # [pair_count], 1 if the label was mined and 0 if a user supplied it.
    target_weights: Tensor  # [single_word_count]


class LetterNetwork(nn.Module):
    """Embeds each letter in its context, and predicts its edit costs and its word's weight.

    The attribute names are the keys of a stored model's tensors.
    """

    def __init__(self, bucket_count: int, embedding_size: int, hidden_size: int) -> None:
        super().__init__()
        self.features = nn.EmbeddingBag(bucket_count, embedding_size, mode="sum")
        self.hidden = nn.Linear(embedding_size, hidden_size)
        self.costs = nn.Linear(hidden_size, 2)  # The costs of deleting and of replacing a letter.
        self.content = nn.Linear(hidden_size, 1)  # The logit of a word's weight.
        self.distances = nn.Parameter(torch.full((ALPHABET_SIZE, ALPHABET_SIZE), _INITIAL_DISTANCE))
        nn.init.normal_(self.features.weight, std=_INITIAL_EMBEDDING_STD)
        nn.init.constant_(self.costs.bias, _INITIAL_COST_BIAS)

    def forward(self, batch: WordBatch, dropout: float = 0.0) -> tuple[Tensor, Tensor]:
        """Return the edit cost of each pair, and the logit of each single word's weight.

        `dropout` is the probability of dropping each input feature.
        """
        ones = torch.ones_like(batch.features, dtype=torch.float32)
        embeddings = self.features(
            batch.features, per_sample_weights=functional.dropout(ones, dropout)
        )
        hidden = self.hidden(embeddings).relu()  # [letter_count, hidden_size]
        word_lengths = batch.word_starts.diff()
        word_indices = torch.repeat_interleave(word_lengths)  # [letter_count]

        pair_count = len(batch.is_variant)
        first_single_word = 2 * pair_count
        first_single_letter = int(batch.word_starts[first_single_word])
        paired, single = slice(first_single_letter), slice(first_single_letter, None)

        letter_costs = self._compute_letter_costs(batch, hidden[paired])
        pair_indices = word_indices[paired] // 2
        pair_costs = letter_costs.new_zeros(pair_count).index_add(0, pair_indices, letter_costs)

        word_sums = hidden.new_zeros(len(batch.target_weights), hidden.shape[1])
        word_sums = word_sums.index_add(0, word_indices[single] - first_single_word, hidden[single])
        word_means = word_sums / word_lengths[first_single_word:, None]
        return pair_costs, self.content(word_means)[:, 0].float()

    def _compute_letter_costs(self, batch: WordBatch, hidden: Tensor) -> Tensor:
        """Return each paired letter's contribution to the cost of its pair's cheapest alignment.

        The alignment is found without gradients, and its cost is then recomputed with gradients.
        """
        letters = batch.letters[: len(hidden)]
        alphabet_indices = batch.alphabet_indices[: len(hidden)].long()
        costs = functional.softplus(self.costs(hidden).float())
        distances = functional.softplus(self.distances + self.distances.T)
        partners = _align_letters(batch, costs, distances)
        flat_indices = alphabet_indices * ALPHABET_SIZE + alphabet_indices[partners]
        partner_distances = distances.flatten().index_select(0, flat_indices)
        replacement_costs = costs[:, REPLACE] * partner_distances * (letters != letters[partners])
        return torch.where(partners < 0, costs[:, DELETE], replacement_costs)


def _align_letters(batch: WordBatch, costs: Tensor, distances: Tensor) -> Tensor:
    """Return the index of the letter that each paired letter is aligned with, or -1 if deleted."""
    paired_word_starts = batch.word_starts[: 2 * len(batch.is_variant) + 1]
    words = PackedTexts(_to_numpy(batch.letters).view(np.uint32), _to_numpy(paired_word_starts))
    edit_costs = EditCosts(
        words, _to_numpy(costs), _to_numpy(batch.alphabet_indices), _to_numpy(distances)
    )
    partners = np.full(len(costs), -1)
    trace_edits(edit_costs, allocate_edit_matrix(), partners)
    return torch.from_numpy(partners).to(costs.device)


def _to_numpy(tensor: Tensor) -> np.ndarray:
    return tensor.detach().cpu().numpy()
