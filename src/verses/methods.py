"""The methods that find and score pairs of verses, and their look-up by name."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ..console import console
from ..errors import MouvanceError, import_extra
from ..kernels.device import choose_device
from ..kernels.ngrams import build_ngram_vectors, validate_ngram_settings
from ..kernels.pairs import Pairs
from ..kernels.search.dense import Vectors, compute_cosines
from ..kernels.search.nearest import search_neighbours, validate_search_settings
from ..models.store.directory import find_released_models
from ..models.verse_encoder.model import RELEASED_ENCODER, load_encoder
from ..models.verse_encoder.rules import RuleBasedModel, WordModel
from .finnic import is_encoder_applicable
from .line_matching import LineSearch
from .word_search import NO_POEM_MEMBERSHIPS, WordSearch

METHODS = ("default", "learned", "adaptive", "rules", "paper")
PRETRAINED_PREFIX = "sentence-transformers:"
_ENCODING_BATCH_SIZES = {"cpu": 64, "cuda": 256}  # A smaller batch has less padding.


@dataclass
class SearchSettings:
    """The settings of a search for similar verses.

    `n`, `dim` and `weighting` apply only to the n-gram vectors of the `paper` method.

    Attributes:
        n: The length of the character n-grams, from 1 to 8.
        dim: The number of most frequent n-grams to use, from 1 to 100,000.
        weighting: An n-gram's weight: `plain` counts, their `sqrt`, or `binary`.
        alpha: The score that a pair must exceed, between 0 and 1, or None for the method's default.
        k: The maximum number of neighbours that one verse keeps.
        backend: The search back end: `auto`, `cpu`, `torch` or `faiss`.

    Raises:
        MouvanceError: If a setting is out of range or unknown.
    """

    n: int = 2
    dim: int = 300
    weighting: str = "plain"
    alpha: float | None = None
    k: int = 1000
    backend: str = "auto"

    def __post_init__(self) -> None:
        validate_search_settings(self.alpha, self.k, self.backend)
        validate_ngram_settings(self.n, self.dim, self.weighting)


@dataclass
class CosineMethod:
    """The paper's method: the cosine of character n-gram counts.

    Its functions take distinct cleaned `texts` and their `occurrences`, shape [text_count].

    Attributes:
        settings: The search settings.
        name: The name that `choose_method` accepts.
        default_alpha: The threshold of the default level, unless `settings` has one.
        level_offset: How far above and below alpha the tight and the loose thresholds are.
    """

    settings: SearchSettings = field(default_factory=SearchSettings)
    name: str = "paper"
    default_alpha: float = 0.8
    level_offset: float = 0.05

    @property
    def alpha(self) -> float:
        return self.settings.alpha or self.default_alpha

    def build_vectors(self, texts: Sequence[str], occurrences: np.ndarray) -> Vectors:
        settings = self.settings
        return build_ngram_vectors(texts, settings.n, settings.dim, settings.weighting, occurrences)

    def find_edges(self, texts: Sequence[str], occurrences: np.ndarray, threshold: float) -> Pairs:
        """Return the pairs of `texts` whose cosine is above `threshold`."""
        vectors = self.build_vectors(texts, occurrences)
        return search_neighbours(vectors, None, threshold, self.settings.k, self.settings.backend)

    def score_pairs(self, texts: Sequence[str], occurrences: np.ndarray, pairs: Pairs) -> None:
        """Set `pairs.similarity` in place."""
        vectors = self.build_vectors(texts, occurrences)
        pairs.similarity[:] = compute_cosines(vectors, vectors, pairs.first, pairs.second)


@dataclass
class SentenceTransformerMethod(CosineMethod):
    """The cosine of the embeddings of a sentence-transformers model."""

    default_alpha: float = 0.9
    level_offset: float = 0.03

    def __post_init__(self) -> None:
        library = import_extra("sentence_transformers", "transformers")
        model_name = self.name.removeprefix(PRETRAINED_PREFIX)
        try:
            self.model: Any = library.SentenceTransformer(model_name)
        except (OSError, ValueError) as error:
            cause = str(error).partition("\n")[0]
            raise MouvanceError(
                f"cannot load the sentence-transformers model {model_name}: {cause}"
            ) from error

    def build_vectors(self, texts: Sequence[str], occurrences: np.ndarray) -> Vectors:
        batch_size = _ENCODING_BATCH_SIZES[choose_device()]
        return self.model.encode(
            list(texts), batch_size=batch_size, show_progress_bar=console.is_terminal
        )


@dataclass
class WordMatchingMethod:
    """Find candidate pairs by the n-grams of their stems, and score them word by word.

    Attributes:
        model: The rules or a trained encoder, which gives words their weights and edit costs.
        settings: The search settings.
        name: The name that `choose_method` accepts.
        level_offset: How far above and below alpha the tight and the loose thresholds are.
    """

    model: WordModel
    settings: SearchSettings = field(default_factory=SearchSettings)
    name: str = "rules"
    level_offset: float = 0.15

    @property
    def alpha(self) -> float:
        return self.settings.alpha or self.model.alpha

    def create_search(
        self, texts: Sequence[str], poem_memberships: np.ndarray = NO_POEM_MEMBERSHIPS
    ) -> WordSearch:
        settings = self.settings
        return WordSearch(texts, self.model, settings.k, settings.backend, poem_memberships)

    def score_pairs(self, texts: Sequence[str], occurrences: np.ndarray, pairs: Pairs) -> None:
        """Set `pairs.similarity` in place."""
        self.create_search(texts).score_pairs(pairs)


@dataclass
class AdaptiveMethod(WordMatchingMethod):
    """The rules, plus links between their clusters by line alignment in a learned spelling."""

    model: WordModel = field(default_factory=RuleBasedModel)
    name: str = "adaptive"

    def create_search(
        self, texts: Sequence[str], poem_memberships: np.ndarray = NO_POEM_MEMBERSHIPS
    ) -> WordSearch:
        settings = self.settings
        return LineSearch(texts, self.model, settings.k, settings.backend, poem_memberships)


type Method = CosineMethod | WordMatchingMethod


def score_pair_subset(
    method: Method, texts: Sequence[str], occurrences: np.ndarray, pairs: Pairs
) -> None:
    """Set `pairs.similarity`, encoding only the texts that occur in `pairs` where possible."""
    if method.name == "paper":  # It selects its n-grams by their frequency in the whole corpus.
        method.score_pairs(texts, occurrences, pairs)
    elif pairs.size:
        text_indices, subset_indices = np.unique([pairs.first, pairs.second], return_inverse=True)
        first, second = subset_indices.reshape(2, -1).astype(np.int32)
        subset_texts = [texts[index] for index in text_indices.tolist()]
        subset_pairs = Pairs(first, second, pairs.similarity)
        method.score_pairs(subset_texts, occurrences[text_indices], subset_pairs)


def choose_method(
    name: str, texts: Sequence[str] = (), settings: SearchSettings | None = None
) -> Method:
    """Return the method for a name in METHODS, an encoder, or `sentence-transformers:MODEL`.

    An encoder is a released model's name or a directory. `default` resolves to `learned` if the
    released encoder knows the language of the cleaned `texts`, and otherwise to `adaptive`.
    """
    settings = settings or SearchSettings()
    if name == "default":
        name = "learned" if is_encoder_applicable(texts) else "adaptive"
    if name == "adaptive":
        return AdaptiveMethod(settings=settings)
    if name == "paper":
        return CosineMethod(settings)
    if name == "rules":
        return WordMatchingMethod(RuleBasedModel(), settings)
    if name == "learned":
        return WordMatchingMethod(load_encoder(RELEASED_ENCODER), settings, name)
    if name.startswith(PRETRAINED_PREFIX):
        return SentenceTransformerMethod(settings, name)
    if name not in find_released_models() and not Path(name).is_dir():
        raise MouvanceError(
            f"method must be {', '.join(METHODS)}, the directory of a trained encoder, or "
            f"{PRETRAINED_PREFIX}MODEL, got {name}"
        )
    return WordMatchingMethod(load_encoder(name), settings, name)
