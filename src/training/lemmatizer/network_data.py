"""The data modules of a lemmatizer's network: which examples an epoch has, and in what order."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pytorch_lightning as pl
from torch.utils.data import DataLoader

from ...data.sentences import NORM, Sentence, split_into_chunks
from ...data.tokens import has_letter
from ...errors import MouvanceError
from ...kernels.arrays import Floats
from ...models.lemmatizer.networks.batch import (
    MAX_WORD_LENGTH,
    Batch,
    Example,
    build_chunk_example,
    build_word_example,
    collate_examples,
    extract_window,
    get_length_key,
)
from ...models.lemmatizer.transducer import Transducer
from .augmentation import augment_examples

SORTING_POOL_BATCH_COUNT = 200  # Examples are sorted by length within pools of this many batches.
MIN_EPOCH_BATCH_COUNT = 32  # With shorter epochs, early stopping would end a small run too soon.
MAX_DEV_EXAMPLE_COUNT = 1000

type ExampleLocation = tuple[Sentence, int]  # The index is that of the example's first token.


class SamplingSettings(NamedTuple):
    batch_size: int
    frequency_power: float
    min_epoch_size: int  # In examples.
    max_epoch_size: int | None
    augmentation_rate: float


class LemmaDataModule(pl.LightningDataModule, ABC):
    """Each epoch is a sample with about n ** `frequency_power` copies of an example seen n times.

    The lexicon covers frequent words, so the network gains more from training on rare ones.
    """

    def __init__(
        self,
        transducer: Transducer,
        train_sentences: Sequence[Sentence],
        dev_sentences: Sequence[Sentence],
        sampling: SamplingSettings,
        seed: int,
    ) -> None:
        super().__init__()
        self.alphabet, self.architecture = transducer.alphabet, transducer.architecture
        self.sampling, self.seed = sampling, seed
        self.locations, self.probabilities = self._index_examples(train_sentences, "training")
        locations, probabilities = self._index_examples(dev_sentences, "development")
        indices = _sample_indices(probabilities, np.random.default_rng(0))[:MAX_DEV_EXAMPLE_COUNT]
        self.dev_examples = [
            self._build_example(*locations[index]) for index in indices or range(len(locations))
        ]

    def train_dataloader(self) -> DataLoader[Batch]:
        assert self.trainer is not None
        sampling, rng = (
            self.sampling,
            np.random.default_rng([self.seed, self.trainer.current_epoch]),
        )
        min_size = max(MIN_EPOCH_BATCH_COUNT * sampling.batch_size, sampling.min_epoch_size)
        indices = _sample_indices(self.probabilities, rng)
        while len(indices) < min_size:
            indices += _sample_indices(self.probabilities, rng)[: min_size - len(indices)]
        examples = [
            self._build_example(*self.locations[i]) for i in indices[: sampling.max_epoch_size]
        ]
        batches = self._split_into_batches(self._augment_examples(examples, rng))
        batches = [batches[index] for index in rng.permutation(len(batches))]
        # DDP deadlocks unless every process has the same number of batches.
        process_count = self.trainer.world_size
        batches += [batches[0]] * (-len(batches) % process_count)
        return _build_loader(batches[self.trainer.global_rank :: process_count])

    def val_dataloader(self) -> DataLoader[Batch]:
        return _build_loader(self._split_into_batches(self.dev_examples))

    @abstractmethod
    def _find_examples(self, sentence: Sentence) -> Iterator[tuple[int, Hashable]]:
        """Yield each example's first token index, and the key by which duplicates are counted."""

    @abstractmethod
    def _build_example(self, sentence: Sentence, index: int) -> Example: ...

    def _augment_examples(self, examples: list[Example], rng: np.random.Generator) -> list[Example]:
        return examples

    def _index_examples(
        self, sentences: Sequence[Sentence], split_name: str
    ) -> tuple[list[ExampleLocation], Floats]:
        """Return each example's location, and its probability of being in an epoch."""
        locations, keys = [], []
        for sentence in sentences:
            for index, key in self._find_examples(sentence):
                locations.append((sentence, index))
                keys.append(key)
        if not locations:
            raise MouvanceError(
                f"the {split_name} text has no annotated word of at most "
                f"{MAX_WORD_LENGTH} characters"
            )
        counts = np.fromiter(map(Counter(keys).__getitem__, keys), float)
        return locations, counts ** (self.sampling.frequency_power - 1)

    def _split_into_batches(self, examples: list[Example]) -> list[list[Example]]:
        batch_size = self.sampling.batch_size
        for pool in split_into_chunks(len(examples), batch_size * SORTING_POOL_BATCH_COUNT):
            examples[pool] = sorted(examples[pool], key=get_length_key)
        return [examples[span] for span in split_into_chunks(len(examples), batch_size)]


class WordDataModule(LemmaDataModule):
    def _find_examples(self, sentence: Sentence) -> Iterator[tuple[int, Hashable]]:
        norms = sentence.get_layer(NORM) if self.architecture.normalizes else ()
        for index, (form, lemma) in enumerate(zip(sentence.forms, sentence.lemmas, strict=True)):
            is_annotated = lemma or (norms and norms[index])
            if is_annotated and has_letter(form) and max(len(form), len(lemma)) <= MAX_WORD_LENGTH:
                yield index, (form.lower(), lemma.lower())

    def _build_example(self, sentence: Sentence, index: int) -> Example:
        architecture = self.architecture
        norms = sentence.layers.get(NORM) if architecture.normalizes else None
        lemma, norm = sentence.lemmas[index].lower(), norms[index].lower() if norms else ""
        window = extract_window(
            sentence.forms, index, architecture.chunk, architecture.neighbour_letters
        )
        return build_word_example(self.alphabet, window, lemma, norm)

    def _augment_examples(self, examples: list[Example], rng: np.random.Generator) -> list[Example]:
        augment_examples(examples, self.sampling.augmentation_rate, rng)
        return examples


class ChunkDataModule(LemmaDataModule):
    def _find_examples(self, sentence: Sentence) -> Iterator[tuple[int, Hashable]]:
        for span in split_into_chunks(len(sentence.forms), self.architecture.chunk):
            forms, lemmas = sentence.forms[span], sentence.lemmas[span]
            if all(lemmas) and max(map(len, forms + lemmas)) <= MAX_WORD_LENGTH:
                yield span.start, (forms, lemmas)

    def _build_example(self, sentence: Sentence, index: int) -> Example:
        span = slice(index, index + self.architecture.chunk)
        return build_chunk_example(self.alphabet, sentence.forms[span], sentence.lemmas[span])


def _sample_indices(probabilities: Floats, rng: np.random.Generator) -> list[int]:
    """Include each index independently with its probability, and shuffle them."""
    return rng.permutation(np.flatnonzero(rng.random(len(probabilities)) < probabilities)).tolist()


def _build_loader(batches: Any) -> DataLoader[Batch]:
    return DataLoader(batches, batch_size=None, collate_fn=collate_examples)
