"""Fitting a token splitter: its tables by counting, and its weights by logistic regression."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import chain, count
from math import log

import numpy as np
from scipy.sparse import csr_array

from ....data.datasets.lemma_corpus import Splits
from ....data.multiword_tokens import iterate_surface_tokens
from ....data.sentences import POS, Sentence, iterate_tokens
from ....kernels.ragged import compute_offsets
from ....memory import disable_gc
from ....models.lemmatizer.multiword.segmentation import (
    UNKNOWN_CLASS,
    UNKNOWN_TAG,
    Affix,
    SegmentationSearch,
    WordClass,
    extract_shape_features,
)
from ....models.lemmatizer.multiword.splitter import TokenSplitter
from ..linear_weights import fit_softmax
from .affixes import SplitToken, derive_affixes
from .bound_words import find_bound_analyses

logger = logging.getLogger(__name__)

# Fewer tokens that only their spacing joins are taken for slips in the text.
MIN_UNDECLARED_TOKEN_COUNT = 5
MIN_AFFIX_TOKEN_COUNT = 2  # In distinct tokens.
MAX_FREQUENCY_CLASS = 6
NO_TAG = "_"
MAX_EXAMPLE_TOKEN_COUNT = 3  # A more frequent token is unlike the unknown ones.
SEARCH_ROUND_COUNT = 2  # Each round adds the best wrong segmentations under the current weights.
CANDIDATES_PER_ROUND = 8
SEGMENTATION_PENALTY, CONTEXT_PENALTY = 0.3, 1.0
MAX_ITERATIONS = 60
MIN_WEIGHT = 0.05  # A weight of smaller magnitude is not stored.
# An unknown host of one or two letters, as in us-que, is too rare for its weight to be learned.
SHORT_HOST_WEIGHTS = {extract_shape_features(0, length, False)[-1]: -3.0 for length in (1, 2)}

type Example = Sequence[Sequence[str]]  # The features of each candidate. The first is correct.


def train_splitter(splits: Splits, respell_token: Callable[[str], str]) -> TokenSplitter | None:
    """Return a splitter for the multiword tokens of `splits.train`, or None if it has none."""
    tokens = [token for sentence in splits.train for token in sentence.multiword_tokens]
    if len(tokens) < MIN_UNDECLARED_TOKEN_COUNT and not any(token.is_declared for token in tokens):
        return None
    logger.info(f"Learning to split {len(tokens):,} multiword tokens")
    normalize_token = cache(lambda token: respell_token(token).lower())
    with disable_gc():
        sentences = [list_split_tokens(sentence, normalize_token) for sentence in splits.train]
        token_counts = Counter(chain.from_iterable(sentences))
        word_counts = Counter(word for _, words in chain.from_iterable(sentences) for word in words)
        tags = _find_most_frequent_tags(splits.train, normalize_token)
        word_classes = {word: (tags[word], classify_count(n)) for word, n in word_counts.items()}
        splitter = TokenSplitter(_group_splits(token_counts), group_words(word_classes))
        splitter.bound_analyses = find_bound_analyses(splits.train, normalize_token)
        _fit_segmentation(splitter, token_counts, word_counts)
        _fit_context(splitter, splits.train, sentences, respell_token)
        # A listed lemma or a synthetic form is known to be one word.
        listed_words = chain(
            splits.lemma_counts,
            (
                token.form
                for sentence in splits.synthetic
                for token in iterate_surface_tokens(sentence)
                if token.end - token.start == 1
            ),
        )
        word_classes |= {
            word: UNKNOWN_CLASS
            for word in dict.fromkeys(map(normalize_token, listed_words))
            if word not in word_classes and (split := splitter.split_token(word))
            if len(split.words) > 1
        }
    return replace(splitter, vocabulary=group_words(word_classes))


def list_split_tokens(
    sentence: Sentence, normalize_token: Callable[[str], str]
) -> list[SplitToken]:
    words = tuple(map(normalize_token, sentence.forms))
    return [
        (normalize_token(token.form), words[token.start : token.end])
        for token in iterate_surface_tokens(sentence)
    ]


def classify_count(word_count: int) -> int:
    return min(word_count.bit_length(), MAX_FREQUENCY_CLASS)


def group_words(word_classes: Mapping[str, WordClass]) -> list[tuple[str, int, str]]:
    """Return the `vocabulary` of a splitter."""
    words_by_class = defaultdict(list)
    for word, word_class in word_classes.items():
        words_by_class[word_class].append(word)
    return [(*word_class, "\t".join(words)) for word_class, words in words_by_class.items()]


def _find_most_frequent_tags(
    sentences: Sequence[Sentence], normalize_token: Callable[[str], str]
) -> dict[str, str]:
    counts = Counter((normalize_token(form), tag) for form, tag in iterate_tokens(sentences, POS))
    return {word: tag or NO_TAG for (word, tag), _ in reversed(counts.most_common())}


def _group_splits(token_counts: Counter[SplitToken]) -> dict[str, dict[str, int]]:
    split_counts: dict[str, dict[str, int]] = {
        token: {} for token, words in token_counts if len(words) > 1
    }
    for (token, words), token_count in token_counts.most_common():
        if token in split_counts:
            split_counts[token]["\t".join(words)] = token_count
    return split_counts


def _fit_segmentation(
    splitter: TokenSplitter, token_counts: Counter[SplitToken], word_counts: Counter[str]
) -> None:
    """Set the affixes and their weights.

    The search runs only on unknown tokens, so each distinct token is one example, and its own
    occurrences are subtracted from the vocabulary.
    """

    def classify_word(split_token: SplitToken, word: str) -> WordClass:
        if word not in split_token[1]:
            return splitter.classify_word(word)
        word_count = word_counts[word] - token_counts[split_token] * split_token[1].count(word)
        tag = splitter.classify_word(word)[0] if word_count else UNKNOWN_TAG
        return tag, classify_count(word_count)

    token_affixes = derive_affixes([item for item in token_counts if len(item[1]) > 1])
    affix_counts: Counter[Affix] = Counter(chain.from_iterable(token_affixes.values()))
    affixes = [affix for affix, n in affix_counts.items() if n >= MIN_AFFIX_TOKEN_COUNT]
    search = SegmentationSearch(affixes, {})
    examples: dict[SplitToken, dict[tuple[str, ...], None]] = {}
    for item in token_counts:
        gold_affixes = token_affixes.get(item, [])
        if token_counts[item] <= MAX_EXAMPLE_TOKEN_COUNT and all(
            affix_counts[affix] >= MIN_AFFIX_TOKEN_COUNT for affix in gold_affixes
        ):
            # With few affixes, the beam does not lose the correct segmentation.
            gold_search = SegmentationSearch(set(gold_affixes), {}) if gold_affixes else search
            for _, features, words in gold_search.find_segmentations(
                item[0], partial(classify_word, item)
            ):
                if words == item[1]:
                    examples[item] = {features: None}
    for _ in range(SEARCH_ROUND_COUNT):
        for item, candidates in examples.items():
            segmentations = search.find_segmentations(item[0], partial(classify_word, item))
            for _, features, words in segmentations[:CANDIDATES_PER_ROUND]:
                if words != item[1]:
                    candidates[features] = None
        weights = _fit_weights(
            list(map(list, examples.values())), SHORT_HOST_WEIGHTS, SEGMENTATION_PENALTY
        )
        weights |= {
            name: weights.get(name, 0.0) + value for name, value in SHORT_HOST_WEIGHTS.items()
        }
        search = SegmentationSearch(affixes, weights)
    splitter.affixes, splitter.segmentation_weights = affixes, weights


def _fit_context(
    splitter: TokenSplitter,
    sentences: Iterable[Sentence],
    split_sentences: Iterable[Sequence[SplitToken]],
    respell_token: Callable[[str], str],
) -> None:
    examples, offsets = [], {}
    for sentence, split_tokens in zip(sentences, split_sentences, strict=True):
        if splitter.ambiguous_tokens.isdisjoint(token for token, _ in split_tokens):
            continue
        tokens = [respell_token(token.form) for token in iterate_surface_tokens(sentence)]
        for index, (token, gold_words) in enumerate(split_tokens):
            if token in splitter.ambiguous_tokens:
                counts, example = splitter.split_counts[token], []
                for words in dict.fromkeys(["\t".join(gold_words), *counts]):
                    example.append(splitter.extract_context_features(tokens, index, words))
                    offsets[example[-1][0]] = log(counts[words])
                examples.append(example)
    splitter.context_weights = _fit_weights(examples, offsets, CONTEXT_PENALTY)


def _fit_weights(
    examples: Sequence[Example], offsets: Mapping[str, float], penalty: float
) -> dict[str, float]:
    """Return the weights of binary features, which add to the constant `offsets` of some."""
    if not examples:
        return {}
    rows = list(chain.from_iterable(examples))
    column_by_feature: dict[str, int] = defaultdict(count().__next__)
    columns = np.fromiter(map(column_by_feature.__getitem__, chain.from_iterable(rows)), np.int32)
    row_offsets = compute_offsets(np.array(list(map(len, rows))))
    features = csr_array((np.ones(len(columns), np.float32), columns, row_offsets))
    features.sum_duplicates()
    sizes = np.array(list(map(len, examples)))
    is_correct = np.zeros(len(rows), bool)
    is_correct[compute_offsets(sizes)[:-1]] = True
    prior = np.array([offsets.get(feature, 0.0) for feature in column_by_feature])
    weights = fit_softmax(
        features, sizes, is_correct, prior, penalty, max_iterations=MAX_ITERATIONS
    )
    return {
        feature: round(weight, 2)
        for feature, weight in zip(column_by_feature, (weights - prior).tolist(), strict=True)
        if abs(weight) >= MIN_WEIGHT
    }
