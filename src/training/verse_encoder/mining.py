"""Mining training examples from an unlabelled corpus.

- Words in the same slot of parallel poems are usually two forms of one word: positive pairs.
- Words in the same slot of adjacent lines are usually different words, because poetic parallelism
  repeats a line with other words: negative pairs. They often share their first sound and their
  ending, which makes them hard examples.
- Words that have similar spellings but seldom share a slot are hard negatives too.
- A word that other singers omit is a filler, and gets a low target weight.

`slots.py` defines slots and frames.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from ...data.cleaning import fold_spelling
from ...data.documents import Poem
from ...kernels.search.nearest import search_neighbours
from ...models.verse_encoder.model import MIN_WORD_WEIGHT
from ...models.verse_encoder.rules import RuleBasedModel
from ...verses.chinese_whispers import run_chinese_whispers
from ...verses.graph import build_graph
from ...verses.texts import deduplicate_verses, extract_verse_texts
from ...verses.word_matching import score_verse_pairs
from ...verses.word_search import MIN_CANDIDATE_COSINE, WordSearch
from .compounds import generate_compound_pairs
from .examples import Examples, unpack_keys
from .hard_negatives import MIN_FRAME_COUNT, find_hard_negatives
from .slots import SlotFinder
from .verse_pairs import pair_adjacent_verses, pair_same_context_verses
from .word_pairs import MIN_VARIANT_SCORE, label_word_pairs
from .word_weights import estimate_word_weights

_COMMON_WORD_COUNT = 20_000
_NEIGHBOURS_PER_VERSE = 10  # Few, so that the variants of a frequent verse do not dominate.
# The number of letters that must match around a slot. One short word is enough for verses that were
# paired by their position, whereas verses that were paired by similarity alone need a long one.
_MIN_MATCHED_LETTERS_BY_POSITION = 4
_MIN_MATCHED_LETTERS_BY_SIMILARITY = 7
# The repeats of a hard negative per doubling of its frame count, as (match scores, repeats) for
# interpolation.
_HARD_NEGATIVE_REPEATS_BY_SCORE = ((MIN_VARIANT_SCORE, 0.9), (0.6, 2))
_NEGATIVES_PER_SYNTHETIC_COMPOUND = 5
_MAX_FILLER_WEIGHT = 0.6  # A word with a lower weight may be a filler.
_MIN_CONTENT_WEIGHT = 0.9  # A word with a higher weight is certainly a content word.
_FILLER_OVERSAMPLING_FACTOR = 3  # Fillers are a small part of the vocabulary.


def mine_examples(
    poems: Sequence[Poem], filler_weights: Mapping[str, float], seed: int
) -> Examples:
    """Return the examples in `poems`. `filler_weights` has the known weights of function words."""
    rng = np.random.default_rng(seed)
    texts, occurrence_counts, verse_ids = deduplicate_verses(extract_verse_texts(poems))
    word_search = WordSearch(texts, RuleBasedModel())
    vocabulary, verses, encoded_words = (
        word_search.vocabulary,
        word_search.verses,
        word_search.words,
    )
    word_counts = np.bincount(verses.words)
    listed_weights = np.array([filler_weights.get(word, np.nan) for word in vocabulary])
    if filler_weights:
        encoded_words.weights[:] = np.where(
            np.isnan(listed_weights),
            np.maximum(encoded_words.weights, _MAX_FILLER_WEIGHT),
            listed_weights + MIN_WORD_WEIGHT,
        )

    # Pair the verses by similarity, by context and by adjacency.
    similar_pairs = search_neighbours(
        word_search.build_stem_vectors(), None, MIN_CANDIDATE_COSINE, _NEIGHBOURS_PER_VERSE
    )
    score_verse_pairs(verses, encoded_words, RuleBasedModel.scoring, similar_pairs)
    graph = build_graph(similar_pairs, len(texts), RuleBasedModel.alpha)
    cluster_ids = run_chinese_whispers(graph, occurrence_counts, seed)
    del graph
    poem_ids = np.repeat(np.arange(len(poems)), [len(poem.verses) for poem in poems])
    has_letters = verse_ids >= 0
    verse_ids, poem_ids = verse_ids[has_letters], poem_ids[has_letters]

    finder = SlotFinder(vocabulary, verses, encoded_words)
    same_context_slots = finder.find_slots(
        pair_same_context_verses(verse_ids, poem_ids, cluster_ids, rng),
        _MIN_MATCHED_LETTERS_BY_POSITION,
    )
    adjacent_slots = finder.find_slots(
        pair_adjacent_verses(verse_ids, poem_ids), _MIN_MATCHED_LETTERS_BY_POSITION
    )
    similar_slots = finder.find_slots(similar_pairs, _MIN_MATCHED_LETTERS_BY_SIMILARITY)

    # Derive the word weights and the word pairs from the slots.
    weights = estimate_word_weights(similar_slots, listed_weights, word_counts, finder.word_lengths)
    folded_words = [fold_spelling(word) for word in vocabulary]
    positive_keys, negative_keys = label_word_pairs(
        finder, folded_words, word_counts, same_context_slots, adjacent_slots, similar_slots, rng
    )
    hard_keys, frame_counts = find_hard_negatives(vocabulary, finder, weights)
    positive_keys = positive_keys[~np.isin(positive_keys, hard_keys)]
    hard_keys = _repeat_hard_negatives(hard_keys, frame_counts, finder)

    common_ids = np.argsort(-word_counts, kind="stable")[:_COMMON_WORD_COUNT]
    compound_keys = generate_compound_pairs(
        vocabulary,
        common_ids[weights[common_ids] > _MIN_CONTENT_WEIGHT],
        len(negative_keys) // _NEGATIVES_PER_SYNTHETIC_COMPOUND,
        rng,
    )
    keys = np.concatenate([positive_keys, negative_keys, compound_keys, hard_keys])
    first_words, second_words = unpack_keys(keys)
    single_words = _repeat_single_words(word_counts, weights)
    return Examples(
        vocabulary=vocabulary,
        first_words=first_words,
        second_words=second_words,
        is_variant=np.arange(len(keys)) < len(positive_keys),
        single_words=single_words,
        target_weights=weights[single_words],
        common_words=sorted(vocabulary[word_id] for word_id in common_ids),
    )


def _repeat_hard_negatives(
    keys: np.ndarray, frame_counts: np.ndarray, finder: SlotFinder
) -> np.ndarray:
    """Repeat frequent and similar pairs most, and drop those that the rules already separate."""
    scores = finder.score_word_pairs(keys)
    doubling_counts = np.log2(2 * frame_counts / MIN_FRAME_COUNT)
    repeat_counts = doubling_counts * np.interp(scores, *_HARD_NEGATIVE_REPEATS_BY_SCORE)
    return np.repeat(keys, np.rint(repeat_counts).astype(int) * (scores > MIN_VARIANT_SCORE))


def _repeat_single_words(word_counts: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return the word ids, each repeated in proportion to the square root of its frequency."""
    oversampling_factors = np.where(weights < _MAX_FILLER_WEIGHT, _FILLER_OVERSAMPLING_FACTOR, 1)
    repeat_counts = np.sqrt(word_counts).astype(int) * oversampling_factors
    return np.repeat(np.arange(len(word_counts)), repeat_counts)
