"""The Lightning data module, which splits the encoder's examples and collates them into batches."""

import math

import numpy as np
import pytorch_lightning as pl
import torch
from torch.utils.data import DataLoader

from ...models.verse_encoder.features import (
    extract_letter_features,
    get_alphabet_indices,
    pack_decomposed,
)
from ...models.verse_encoder.network import WordBatch
from .examples import Examples

_DEV_SPLIT_MODULUS = 50  # About one mined pair in this many is held out for validation.
_PAIR_HASH_MULTIPLIER = 7919
_SINGLE_WORDS_PER_PAIR = 0.5


class EncoderDataModule(pl.LightningDataModule):
    """Serves batches of `batch_size` word pairs, each with a random sample of single words."""

    def __init__(
        self,
        examples: Examples,
        alphabet: np.ndarray,
        bucket_count: int,
        batch_size: int,
        seed: int,
    ) -> None:
        super().__init__()
        self.examples = examples
        self.alphabet = alphabet
        self.bucket_count = bucket_count
        self.batch_size = batch_size
        self.seed = seed
        self.packed_vocabulary = pack_decomposed(examples.vocabulary)
        self.mined_pair_count = len(examples.first_words) - examples.user_pair_count

        # Split by a hash of the words, so that all copies of a pair are in the same split.
        pair_hashes = examples.first_words * _PAIR_HASH_MULTIPLIER + examples.second_words
        dev_mask = pair_hashes % _DEV_SPLIT_MODULUS == 0
        dev_mask[self.mined_pair_count :] = False  # A user's labels are always trained on.
        # If a tiny corpus leaves either split empty, both splits use all the pairs.
        self.train_indices = np.flatnonzero(dev_mask if dev_mask.all() else ~dev_mask)
        self.dev_indices = np.flatnonzero(dev_mask) if dev_mask.any() else self.train_indices

    def train_dataloader(self) -> DataLoader[WordBatch]:
        assert self.trainer is not None
        return self._build_loader(self.train_indices, self.trainer.current_epoch)

    def val_dataloader(self) -> DataLoader[WordBatch]:
        return self._build_loader(self.dev_indices, epoch=0)

    def collate_batch(self, indices: tuple[np.ndarray, np.ndarray]) -> WordBatch:
        """Return the batch for `indices`, which select the pairs and the single words."""
        pair_indices, single_indices = indices
        examples = self.examples
        paired_words = np.column_stack(
            [examples.first_words[pair_indices], examples.second_words[pair_indices]]
        )
        word_ids = np.append(paired_words, examples.single_words[single_indices])
        words = self.packed_vocabulary.select(word_ids)
        return WordBatch(
            letters=torch.from_numpy(words.letters.view(np.int32)),
            word_starts=torch.from_numpy(words.starts),
            alphabet_indices=torch.from_numpy(get_alphabet_indices(words.letters, self.alphabet)),
            features=torch.from_numpy(extract_letter_features(words, self.bucket_count)),
            is_variant=torch.from_numpy(examples.is_variant[pair_indices]).float(),
            is_mined=torch.from_numpy(pair_indices < self.mined_pair_count).float(),
            target_weights=torch.from_numpy(examples.target_weights[single_indices]),
        )

    def _build_loader(self, pair_indices: np.ndarray, epoch: int) -> DataLoader[WordBatch]:
        """Return this process's batches. All processes get the same number, and none is empty."""
        assert self.trainer is not None
        rank, world_size = self.trainer.global_rank, self.trainer.world_size
        rng = np.random.default_rng([self.seed, epoch])
        batch_count = world_size * math.ceil(len(pair_indices) / (self.batch_size * world_size))
        shuffled = np.resize(rng.permutation(pair_indices), max(len(pair_indices), batch_count))
        pair_batches = np.array_split(shuffled, batch_count)
        singles_per_batch = int(len(pair_batches[0]) * _SINGLE_WORDS_PER_PAIR) + 1
        single_batches = rng.integers(
            len(self.examples.single_words), size=(batch_count, singles_per_batch)
        )
        batches = list(zip(pair_batches, single_batches, strict=True))[rank::world_size]
        return DataLoader(batches, batch_size=None, collate_fn=self.collate_batch)  # type: ignore[arg-type]
