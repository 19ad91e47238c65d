"""The tagger's data module: spans of the text, with some tokens replaced at random."""

from collections.abc import Collection, Iterator, Sequence
from functools import cache
from itertools import islice, repeat
from typing import Any, NamedTuple

import numpy as np
import pytorch_lightning as pl
import torch
from torch import Tensor
from torch.utils.data import DataLoader

from ...data.sentences import Sentence, iterate_tokens
from ...kernels.arrays import Indices
from ...models.lemmatizer.tagger.features import TAG_LAYERS, derive_lemma_labels
from ...models.lemmatizer.tagger.network import Tagger, split_into_spans
from ...models.lemmatizer.tagger.pretrained import compute_pretrained_vectors
from ...models.lemmatizer.tagger.spans import SpanBatch, group_spans_by_length

UNLABELLED = -100  # The default `ignore_index` of `cross_entropy`.
MIN_TRAINING_SPAN_LENGTH, MAX_TRAINING_SPAN_LENGTH = 4, 48


class TaggerBatch(NamedTuple):
    feature_ids: Tensor  # [span_count, length, feature_count]
    letter_ids: Tensor  # Of the batch's unique words, [word_count, letter_count].
    word_indices: Tensor  # Into those words, [span_count, length].
    vector_rows: Tensor  # In the vectors of `data.unlabeled`, or -1; [span_count, length].
    pretrained_vectors: Tensor | None  # [span_count, length, pretrained_size]
    lengths: Tensor  # [span_count]
    token_mask: Tensor  # [span_count, length]
    labels: Tensor  # [head_count, token_count], for the true cells of `token_mask`.
    is_homograph: Tensor  # [token_count], likewise.


class EncodedText:
    """The concatenated tokens of some sentences, as the tagger's inputs and labels."""

    def __init__(
        self,
        tagger: Tagger,
        sentences: Sequence[Sentence],
        homographs: Collection[str],
        vector_words: Sequence[str],
    ) -> None:
        self.sentences = [sentence.forms for sentence in sentences]
        self.feature_ids, self.letter_ids, self.word_ids = tagger.index_text(self.sentences)
        self.labels = _encode_labels(tagger, sentences)
        self.tag_ids = _number_tags(tagger, self.labels)
        forms = [form.lower() for form, _ in iterate_tokens(sentences)]
        self.is_homograph = torch.tensor(list(map(homographs.__contains__, forms)))
        rows_by_word = {word: row for row, word in enumerate(vector_words)}
        self.vector_rows = torch.tensor(list(map(rows_by_word.get, forms, repeat(-1))))
        self.pretrained_vectors = None
        if encoder_name := tagger.architecture.encoder:
            self.pretrained_vectors = compute_pretrained_vectors(encoder_name, self.sentences)

    def build_loader(self, batches: Any) -> DataLoader[TaggerBatch]:
        return DataLoader(batches, batch_size=None, collate_fn=self._collate_spans)

    def _collate_spans(self, spans: Any) -> TaggerBatch:
        token_indices, token_mask = spans.token_indices, spans.token_mask
        word_ids = self.word_ids[token_indices]
        unique_word_ids, word_indices = word_ids.unique(return_inverse=True)
        return TaggerBatch(
            self.feature_ids[word_ids],
            self.letter_ids[unique_word_ids],
            word_indices,
            self.vector_rows[token_indices],
            None if self.pretrained_vectors is None else self.pretrained_vectors[token_indices],
            spans.lengths,
            token_mask,
            self.labels[:, token_indices[token_mask]],
            self.is_homograph[token_indices[token_mask]],
        )


class TaggerDataModule(pl.LightningDataModule):
    """An epoch is the next `epoch_step_count` steps of an endless, seeded stream of batches."""

    def __init__(
        self,
        train_text: EncodedText,
        dev_text: EncodedText,
        batch_token_count: int,
        epoch_step_count: int,
        replacement_rate: float,
        seed: int,
    ) -> None:
        super().__init__()
        self.train_text, self.dev_text, self.seed = train_text, dev_text, seed
        self.replacement_rate = replacement_rate
        self.batch_token_count, self.epoch_step_count = batch_token_count, epoch_step_count

    def train_dataloader(self) -> DataLoader[TaggerBatch]:
        assert self.trainer is not None
        process_count, first_step = self.trainer.world_size, self.trainer.global_step
        start = first_step * process_count + self.trainer.global_rank
        stop = (first_step + self.epoch_step_count) * process_count
        batches = islice(self._generate_batches(), start, stop, process_count)
        return self.train_text.build_loader(list(batches))

    def val_dataloader(self) -> DataLoader[TaggerBatch]:
        starts, lengths, _ = np.array(list(split_into_spans(self.dev_text.sentences))).T
        groups = group_spans_by_length(lengths, self.batch_token_count)
        return self.dev_text.build_loader(
            [SpanBatch.from_ranges(starts[rows], lengths[rows]) for rows in groups]
        )

    def _generate_batches(self) -> Iterator[SpanBatch]:
        """Each pass over the text cuts its long sentences at new random positions."""
        rng = np.random.default_rng(self.seed)
        sentence_boundaries = np.cumsum([0, *map(len, self.train_text.sentences)])
        sentence_lengths, token_count = np.diff(sentence_boundaries), sentence_boundaries[-1]
        is_in_long_sentence = np.repeat(
            sentence_lengths > MAX_TRAINING_SPAN_LENGTH, sentence_lengths
        )
        while True:
            cuts = rng.integers(
                MIN_TRAINING_SPAN_LENGTH, MAX_TRAINING_SPAN_LENGTH, token_count
            ).cumsum()
            cuts = cuts[cuts < token_count]
            boundaries = np.union1d(sentence_boundaries, cuts[is_in_long_sentence[cuts]])
            order = rng.permutation(len(boundaries) - 1)
            starts, lengths = boundaries[order], np.diff(boundaries)[order]
            groups = list(group_spans_by_length(lengths, self.batch_token_count))
            substitutes = draw_substitutes(self.train_text.tag_ids, self.replacement_rate, rng)
            for index in rng.permutation(len(groups)):
                spans = SpanBatch.from_ranges(starts[groups[index]], lengths[groups[index]])
                yield spans._replace(token_indices=substitutes[spans.token_indices])


def _encode_labels(tagger: Tagger, sentences: Sequence[Sentence]) -> Tensor:
    """Return each token's class ID in each head, [head_count, token_count]."""
    get_labels = cache(derive_lemma_labels)
    rows = []
    for head, class_ids in tagger.class_ids.items():
        if head in TAG_LAYERS:
            row = [class_ids.get(tag, UNLABELLED) for _, tag in iterate_tokens(sentences, head)]
        else:
            row = [
                class_ids.get(get_labels(form, lemma)[head], 0) if lemma else UNLABELLED
                for form, lemma in iterate_tokens(sentences)
            ]
        rows.append(row)
    return torch.from_numpy(np.array(rows))


def draw_substitutes(tag_ids: Indices, rate: float, rng: np.random.Generator) -> Tensor:
    """Return each token's index, or with probability `rate` that of a token with the same tags.

    Such a replacement keeps a sentence grammatical, and prevents the tagger from memorizing it.
    """
    order = np.argsort(tag_ids, stable=True)
    starts, ends = (tag_ids[order].searchsorted(tag_ids, side) for side in ("left", "right"))
    is_replaced = (rng.random(len(tag_ids)) < rate) & (tag_ids >= 0)
    substitutes = order[rng.integers(starts, ends)]
    return torch.from_numpy(np.where(is_replaced, substitutes, np.arange(len(tag_ids))))


def _number_tags(tagger: Tagger, labels: Tensor) -> Indices:
    """Return an ID for each token's combination of tags, or -1 if a tag is missing."""
    tag_labels = labels[[head in TAG_LAYERS for head in tagger.classes]]
    if not len(tag_labels):
        return np.full(labels.size(1), -1)
    tag_ids = tag_labels[0] * (tag_labels[-1].max() + 1) + tag_labels[-1]
    return tag_ids.where((tag_labels != UNLABELLED).all(0), -1).numpy()
