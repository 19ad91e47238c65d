"""The tagger: a BiLSTM over a sentence, in which a word is the sum of its features' embeddings.

A convolution over the word's letters adds to that sum. The tagger has a head for each tag
layer, and three that describe the lemma: which frequent lemma it is, which suffix rule derives it
from the form, and whether it is capitalised.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ....data.sentences import split_into_chunks
from ....kernels.arrays import Indices
from ....kernels.device import scale_batch_size
from ..networks.linear import Linear, apply_linear
from ..networks.lstm import LSTM
from ..segment_softmax import Scores
from .features import Words, extract_features
from .feedback import TagFeedback, list_tag_parts
from .letters import LetterEncoder, index_letters
from .pretrained import compute_pretrained_vectors
from .spans import SpanBatch, group_spans_by_length

# A longer sentence is tagged in spans, each with CONTEXT_LENGTH more tokens on both sides.
MAX_SPAN_LENGTH, CONTEXT_LENGTH = 120, 10
BATCH_TOKEN_COUNT, BATCH_WORD_COUNT = 1500, 500


@dataclass
class TaggerArchitecture:
    """Each field is the setting of the same name under `model.tagger`."""

    embedding: int
    letter_filters: int
    hidden: int
    layers: int
    feedback: bool
    dropout: float
    encoder: str | None  # A pretrained encoder, whose frozen vectors are an additional input.


class IndexedText(NamedTuple):
    feature_ids: Tensor  # Of each unique word, [word_count, feature_count]. 0 is an unknown one.
    letter_ids: Tensor  # Of each unique word, [word_count, letter_count].
    word_ids: Tensor  # Each token's index among those words, [token_count].


class TaggerOutput(NamedTuple):
    states: Tensor  # [span_count, length, hidden_size]
    first_states: Tensor  # Those of the first layer.
    part_logits: Tensor | None  # [span_count, length, part_count], if the tagger has feedback.


class ClassificationHead(nn.Module):
    """A class such as `Case=Nom|Number=Sing` shares the weights of its parts with other classes."""

    incidence: Tensor  # [class_count, part_count]

    def __init__(self, input_size: int, classes: Sequence[str]) -> None:
        super().__init__()
        part_ids: dict[str, int] = {}
        cells = [
            (class_id, part_ids.setdefault(part, len(part_ids)))
            for class_id, name in enumerate(classes)
            if "|" in name
            for part in name.split("|")
        ]
        incidence = np.zeros((len(classes), len(part_ids)), dtype=np.float32)
        incidence[tuple(np.array(cells, dtype=np.int64).reshape(-1, 2).T)] = 1
        self.register_buffer("incidence", torch.from_numpy(incidence), persistent=False)
        self.linear = nn.Linear(input_size, len(classes))
        self.part_weights = nn.Parameter(torch.zeros(len(part_ids), input_size))

    def forward(self, states: Tensor) -> Tensor:
        weight = self.linear.weight + self.incidence @ self.part_weights
        return apply_linear(states, weight, self.linear.bias)


class Tagger(nn.Module):
    def __init__(
        self,
        architecture: TaggerArchitecture,
        features: list[str],
        classes: dict[str, list[str]],
        pretrained_size: int,
    ) -> None:
        """Create a zero embedding for each of `features`, and a head for each key of `classes`.

        `pretrained_size` is the size of the pretrained encoder's vectors, or 0 without one.
        """
        super().__init__()
        self.architecture, self.features, self.classes = architecture, features, classes
        self.pretrained_size = pretrained_size
        self.feature_ids = {feature: index for index, feature in enumerate(features, 1)}
        self.class_ids = {
            head: {name: index for index, name in enumerate(names)}
            for head, names in classes.items()
        }
        embedding_size, hidden_size = architecture.embedding, architecture.hidden
        table = torch.zeros(len(features) + 1, embedding_size)
        self.embedding = nn.EmbeddingBag.from_pretrained(table, False, mode="sum", padding_idx=0)
        self.letter_encoder = None
        if filter_count := architecture.letter_filters:
            self.letter_encoder = LetterEncoder(filter_count, embedding_size, architecture.dropout)
        self.projection = nn.Linear(pretrained_size, embedding_size) if pretrained_size else None
        input_sizes = [embedding_size] + [hidden_size] * (architecture.layers - 1)
        self.forward_lstms, self.backward_lstms = (
            nn.ModuleList(LSTM(size, hidden_size // 2) for size in input_sizes) for _ in range(2)
        )
        self.feedback = None
        if architecture.feedback and architecture.layers > 1 and (parts := list_tag_parts(classes)):
            self.feedback = TagFeedback(len(parts), embedding_size + hidden_size, hidden_size)
        self.combine = Linear(embedding_size + hidden_size, hidden_size)
        self.heads = nn.ModuleDict(
            {head: ClassificationHead(hidden_size, names) for head, names in classes.items()}
        )
        self.dropout = nn.Dropout(architecture.dropout)

    @property
    def device(self) -> torch.device:
        return self.embedding.weight.device

    def forward(self, word_vectors: Tensor, lengths: Tensor) -> TaggerOutput:
        """`word_vectors` is [span_count, length, embedding_size]. Padding affects no state."""
        span_count, length, _ = word_vectors.shape
        rows = torch.arange(span_count, device=lengths.device)[:, None]
        reverse = (lengths[:, None] - 1 - torch.arange(length, device=lengths.device)) % length

        def run_layer(index: int, inputs: Tensor) -> Tensor:
            forward_states = self.forward_lstms[index](inputs)[0]
            backward_states = self.backward_lstms[index](inputs[rows, reverse])[0][rows, reverse]
            return self.dropout(torch.cat([forward_states, backward_states], 2))

        word_vectors = self.dropout(word_vectors)
        states = first_states = run_layer(0, word_vectors)
        word_vectors, part_logits = word_vectors.to(states.dtype), None
        if self.feedback:
            part_logits, part_vectors = self.feedback(torch.cat([word_vectors, states], 2))
            states = states + part_vectors
        for index in range(1, self.architecture.layers):
            outputs = run_layer(index, states)
            states = states + outputs if self.architecture.feedback else outputs
        states = functional.gelu(self.combine(torch.cat([word_vectors, states], 2)))
        return TaggerOutput(states, first_states, part_logits)

    def index_text(self, sentences: Sequence[Words]) -> IndexedText:
        word_ids: dict[str, int] = {}
        token_word_ids = [
            word_ids.setdefault(word, len(word_ids)) for words in sentences for word in words
        ]
        get_feature_id = self.feature_ids.get
        feature_ids = [
            [get_feature_id(feature, 0) for feature in features]
            for features in extract_features(list(word_ids))
        ]
        return IndexedText(
            torch.from_numpy(np.array(feature_ids)),
            index_letters(list(word_ids)),
            torch.from_numpy(np.array(token_word_ids)),
        )

    @torch.inference_mode()
    def compute_states(self, sentences: Sequence[Words]) -> Tensor:
        """Return the state of every token, [token_count, hidden_size]."""
        self.eval()
        device = self.device
        feature_ids, letter_ids, word_ids = (ids.to(device) for ids in self.index_text(sentences))
        vectors = self.embedding(feature_ids)
        if self.letter_encoder:
            for span in split_into_chunks(len(vectors), scale_batch_size(BATCH_WORD_COUNT, device)):
                vectors[span] += self.letter_encoder(letter_ids[span])
        vectors = vectors[word_ids]
        if self.projection and (name := self.architecture.encoder):
            vectors += self.projection(compute_pretrained_vectors(name, sentences).to(device))
        starts, lengths, context_lengths = np.array(list(split_into_spans(sentences))).T
        states = vectors.new_empty(len(word_ids), self.architecture.hidden)
        for rows in group_spans_by_length(lengths, scale_batch_size(BATCH_TOKEN_COUNT, device)):
            token_indices, span_lengths = spans = SpanBatch.from_ranges(starts[rows], lengths[rows])
            positions = torch.arange(token_indices.size(1)) - torch.tensor(
                context_lengths[rows, None]
            )
            keep_mask = spans.token_mask & (positions >= 0) & (positions < MAX_SPAN_LENGTH)
            span_states = self(vectors[token_indices], span_lengths.to(device)).states
            states[token_indices[keep_mask]] = span_states[keep_mask]
        return states

    @torch.inference_mode()
    def compute_log_probabilities(self, head: str, states: Tensor) -> Scores:
        return self.heads[head](states).log_softmax(1).cpu().numpy()

    @torch.inference_mode()
    def find_top_classes(self, head: str, states: Tensor, count: int) -> tuple[Scores, Indices]:
        """Return the log-probabilities and IDs of each state's best `count` classes, unsorted."""
        log_probabilities = self.heads[head](states).log_softmax(1)
        scores, class_ids = log_probabilities.topk(
            min(count, len(self.classes[head])), sorted=False
        )
        return scores.cpu().numpy(), class_ids.cpu().numpy()

    @torch.inference_mode()
    def score_classes(
        self, head: str, states: Tensor, token_indices: Indices, class_ids: Indices
    ) -> Scores:
        """Return the log-probability of each of `class_ids` at the ascending `token_indices`."""
        unique_indices, ranks = np.unique(token_indices, return_inverse=True)
        scores = np.empty(len(token_indices), np.float32)
        batch_size = scale_batch_size(BATCH_TOKEN_COUNT, self.device)
        for span in split_into_chunks(len(unique_indices), batch_size):
            rows = slice(*ranks.searchsorted([span.start, span.stop]))
            log_probabilities = self.heads[head](states[unique_indices[span]]).log_softmax(1)
            scores[rows] = log_probabilities[ranks[rows] - span.start, class_ids[rows]].cpu()
        return scores


def split_into_spans(sentences: Sequence[Words]) -> Iterator[tuple[int, int, int]]:
    """Yield each span's first token index, its length, and the length of its left context."""
    sentence_start = 0
    for words in sentences:
        for offset in range(0, len(words), MAX_SPAN_LENGTH):
            start = max(offset - CONTEXT_LENGTH, 0)
            end = min(offset + MAX_SPAN_LENGTH + CONTEXT_LENGTH, len(words))
            yield sentence_start + start, end - start, offset - start
        sentence_start += len(words)
