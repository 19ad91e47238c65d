"""fastText skip-gram word vectors, as in sections II-C and V of the alignment paper."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from threading import Thread

import numpy as np
from numpy.typing import NDArray

from ..data.cleaning import clean_verses
from ..data.documents import Poem
from ..data.files import StrPath
from ..errors import MouvanceError, import_extra
from ..kernels.vectors import normalize_rows
from .store.card import Card
from .store.directory import StoredModel, find_model, load_model
from .store.validation import check_stored_keys

KIND = "fasttext"
MIN_N, MAX_N = 3, 6  # The lengths of character n-grams.
BUCKETS_PER_TYPE = 20
MAX_BUCKETS = 200_000  # fastText's default, 2,000,000, takes 800 MB even for a short poem.
TARGET_TOKEN_COUNT = 1_000_000  # Over all epochs, so a smaller corpus is trained for more epochs.
# With fastText's defaults, 5 epochs at 0.05, the vectors of a corpus of 300,000 tokens span only
# a few dimensions, and the nearest lines are no longer the corresponding ones.
MIN_EPOCHS, MAX_EPOCHS = 10, 200
LEARNING_RATE = 0.1
FNV_OFFSET, FNV_PRIME = 2_166_136_261, 16_777_619

type Vectors = NDArray[np.float32]

_DIACRITIC = re.compile("[\u0300-\u036f]")


def split_unaccented_words(cleaned_text: str) -> list[str]:
    """Return the words of a cleaned verse, without their diacritics."""
    words = (
        _DIACRITIC.sub("", unicodedata.normalize("NFD", word)) for word in cleaned_text.split()
    )
    return [unicodedata.normalize("NFC", word) for word in words if word]


def hash_ngrams(word: str, bucket_count: int) -> list[int]:
    """Return the bucket index of each character n-gram of `word`, as fastText computes it.

    The library hashes only for a model in its own file format, so stored vectors need this.
    """
    bracketed_word, buckets = f"<{word}>", []
    for start in range(len(bracketed_word)):
        digest = FNV_OFFSET
        for length, character in enumerate(bracketed_word[start : start + MAX_N], 1):
            for byte in memoryview(character.encode()).cast("b"):  # FNV-1a, on signed bytes.
                digest = (digest ^ byte) * FNV_PRIME % 2**32
            if length >= MIN_N:
                buckets.append(digest % bucket_count)
    return buckets


@dataclass(eq=False)
class WordVectors:
    """Word vectors for the "paper" alignment method.

    Attributes:
        words: The vocabulary of the training corpus.
        counts: Each word's number of occurrences in that corpus, shape [word_count].
        vectors: Each word's vector, shape [word_count, dim].
        ngrams: The vector of each hash bucket of character n-grams, shape [bucket_count, dim].
            They give a vector to a word outside the vocabulary.
    """

    words: list[str]
    counts: NDArray[np.int64]
    vectors: Vectors
    ngrams: Vectors

    @classmethod
    def train(
        cls, poems: Sequence[Poem], dim: int = 100, epochs: int | None = None, seed: int = 0
    ) -> WordVectors:
        """Train word vectors on the verses of `poems`.

        Args:
            poems: The training corpus. Its order does not affect the result.
            dim: The number of dimensions.
            epochs: The number of epochs. By default it is between 10 and 200, and large enough to
                process a million tokens.
            seed: The seed with which the verses are shuffled.

        Returns:
            The trained vectors.

        Raises:
            MouvanceError: If the verses contain no words, or fastText is not installed.
        """
        fasttext = import_extra("fasttext", "embeddings")
        verses = clean_verses([verse.text for poem in poems for verse in poem.verses])
        sentences = sorted(words for words in map(split_unaccented_words, verses) if words)
        if not sentences:
            raise MouvanceError(
                "cannot train word vectors: the verses of the inputs contain no words"
            )
        Random(seed).shuffle(sentences)  # train_unsupervised has no seed parameter.
        type_count = len({word for sentence in sentences for word in sentence})
        token_count = sum(map(len, sentences))
        default_epochs = min(max(TARGET_TOKEN_COUNT // token_count, MIN_EPOCHS), MAX_EPOCHS)
        with TemporaryDirectory() as directory:
            corpus_path = Path(directory, "corpus.txt")
            corpus_path.write_text("".join(f"{' '.join(words)}\n" for words in sentences), "utf-8")
            model = _run_interruptibly(
                lambda: fasttext.train_unsupervised(
                    str(corpus_path),
                    model="skipgram",
                    dim=dim,
                    epoch=epochs or default_epochs,
                    lr=LEARNING_RATE,
                    minCount=1,
                    minn=MIN_N,
                    maxn=MAX_N,
                    bucket=min(BUCKETS_PER_TYPE * type_count, MAX_BUCKETS),
                    thread=1,  # With more, the vectors would differ from run to run.
                    verbose=0,
                )
            )
        counts = dict(zip(*model.get_words(include_freq=True), strict=True))
        ngrams = model.get_input_matrix()[len(counts) :]  # The words' rows come first.
        del counts[fasttext.EOS]
        vectors = np.array([model.get_word_vector(word) for word in counts])
        return cls(list(counts), np.array(list(counts.values()), np.int64), vectors, ngrams)

    @classmethod
    def load(cls, directory: StrPath) -> WordVectors:
        """Load saved word vectors.

        Args:
            directory: A model directory that `save` wrote.

        Returns:
            The stored vectors.

        Raises:
            MouvanceError: If `directory` does not hold a valid fastText model.
        """
        model_directory = find_model(directory)
        stored_model = load_model(model_directory, KIND)
        check_keys = partial(check_stored_keys, model_directory)
        check_keys("setting", stored_model.settings, ["dim", "min_n", "max_n"])
        check_keys("tensor", stored_model.tensors, ["counts", "vectors", "ngrams"])
        check_keys("document", stored_model.documents, ["words"])
        return cls(stored_model.documents["words"], **stored_model.tensors)

    def save(self, directory: StrPath, card: Card) -> None:
        """Save the vectors as a model directory.

        Args:
            directory: The directory to write.
            card: The model card, which records the training data, licence and command.

        Raises:
            MouvanceError: If `directory` cannot be written or holds files that would be lost.
        """
        tensors = {"counts": self.counts, "vectors": self.vectors, "ngrams": self.ngrams}
        settings = {"dim": self.vectors.shape[1], "min_n": MIN_N, "max_n": MAX_N}
        StoredModel(KIND, settings, tensors, card, {"words": self.words}).save(directory)  # type: ignore[arg-type]

    def encode(self, words: Sequence[str]) -> Vectors:
        """Look up word vectors. A word outside the vocabulary gets the mean of its n-grams.

        Args:
            words: Cleaned words without diacritics.

        Returns:
            A unit vector for each word, shape [len(words), dim].
        """
        vectors = np.zeros((len(words), self.vectors.shape[1]), np.float32)
        for index, word in enumerate(words):
            row = self._row_by_word.get(word)
            vectors[index] = self._average_ngrams(word) if row is None else self.vectors[row]
        return normalize_rows(vectors)

    def get_frequencies(self, words: Sequence[str]) -> NDArray[np.float64]:
        """Look up relative frequencies in the training corpus.

        Args:
            words: Cleaned words without diacritics.

        Returns:
            Each word's fraction of the corpus's tokens, or 0 if it is outside the vocabulary.
        """
        rows = np.array([self._row_by_word.get(word, -1) for word in words], np.int64)
        return np.where(rows < 0, 0, self.counts[rows]) / self.counts.sum()

    @cached_property
    def _row_by_word(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def _average_ngrams(self, word: str) -> Vectors:
        return self.ngrams[hash_ngrams(word, len(self.ngrams))].mean(0)


def _run_interruptibly[T](function: Callable[[], T]) -> T:
    """Call `function` in a daemon thread, because native code in the main thread blocks signals."""
    future: Future[T] = Future()

    def resolve_future() -> None:
        try:
            future.set_result(function())
        except Exception as error:
            future.set_exception(error)

    Thread(target=resolve_future, daemon=True).start()
    return future.result()
