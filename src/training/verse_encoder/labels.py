"""Training examples from labels: a list of fillers, and a user's labelled verse pairs."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...data.cleaning import clean_verse
from ...data.files import StrPath
from ...data.formats.table_reading import read_table
from ...errors import MouvanceError
from ...kernels.pairs import Pairs
from ...models.verse_encoder.rules import RuleBasedModel
from ...verses.words import tokenize_verses
from .examples import Examples, pack_keys
from .slots import MATCH_THRESHOLD, MAX_VERSE_WORDS, SlotFinder

logger = logging.getLogger(__name__)

_POSITIVE_LABELS = ("1", "yes", "true", "s")
_NEGATIVE_LABELS = ("0", "no", "false", "d")
# Labelled examples are repeated until they reach this ratio to the mined ones, up to a limit.
_LABELLED_TO_MINED_RATIO = 0.2
_MAX_REPEATS = 200
# Slightly above the highest match score, so that weights still rank perfectly matched words.
_MATCH_SCORE_CEILING = 1.001


class LabelledPair(NamedTuple):
    first_verse: str
    second_verse: str
    is_equivalent: bool


def read_filler_weights(path: StrPath, encoding: str = "utf-8") -> dict[str, float]:
    """Read a table with the column `word` and an optional `weight`, from 0 (the default) to 1."""
    weights = {}
    for line_number, row in read_table(path, ("word",), encoding):
        weight_text = row.get("weight") or "0"
        try:
            weight = float(weight_text.replace(",", "."))
        except ValueError:
            weight = np.nan
        if not 0 <= weight <= 1:
            raise MouvanceError(
                f"{path}, line {line_number}: weight must be a number from 0 to 1, "
                f"got {weight_text!r}"
            )
        weights[clean_verse(row["word"])] = weight
    return weights


def read_labelled_pairs(path: StrPath, encoding: str = "utf-8") -> list[LabelledPair]:
    """Read a table with the columns `text_1`, `text_2` and `equivalent`, and clean its verses."""
    pairs, skipped_line_numbers = [], []
    for line_number, row in read_table(path, ("text_1", "text_2", "equivalent"), encoding):
        label = row["equivalent"].strip().lower()
        if label not in _POSITIVE_LABELS + _NEGATIVE_LABELS:
            raise MouvanceError(
                f"{path}, line {line_number}: equivalent must be 1 or 0, got {label!r}"
            )
        verses = clean_verse(row["text_1"]), clean_verse(row["text_2"])
        if all(1 <= len(verse.split()) <= MAX_VERSE_WORDS for verse in verses):
            pairs.append(LabelledPair(*verses, is_equivalent=label in _POSITIVE_LABELS))
        else:
            skipped_line_numbers.append(line_number)
    if not pairs:
        raise MouvanceError(
            f"{path} contains no pair in which both verses have 1 to {MAX_VERSE_WORDS} words"
        )
    if skipped_line_numbers:
        logger.warning(
            f"{path}: skipped {len(skipped_line_numbers):,} pairs in which a verse is empty or has "
            f"more than {MAX_VERSE_WORDS} words; the first is on line {skipped_line_numbers[0]}"
        )
    return pairs


def add_labelled_pairs(mined: Examples, labelled_pairs: Sequence[LabelledPair]) -> Examples:
    """Return `mined` plus the examples that `labelled_pairs` imply.

    These replace any mined examples of the same word pairs and single words.
    """
    word_pair_labels, word_weight_labels = _derive_word_labels(labelled_pairs)
    vocabulary = list(mined.vocabulary)
    mined_words = set(vocabulary)
    labelled_words, _ = tokenize_verses(_list_verses(labelled_pairs))
    vocabulary += [word for word in labelled_words if word not in mined_words]
    word_ids = {word: word_id for word_id, word in enumerate(vocabulary)}

    pair_rows = [
        (*sorted((word_ids[word], word_ids[partner])), is_variant)
        for word, partner, is_variant in word_pair_labels
    ]
    single_rows = [(word_ids[word], weight) for word, weight in word_weight_labels]
    pair_columns = _oversample(pair_rows, 3, len(mined.first_words)).astype(np.int64)
    first_words, second_words, is_variant = pair_columns
    single_words, weights = _oversample(single_rows, 2, len(mined.single_words))

    mined_keys = pack_keys(mined.first_words, mined.second_words)
    pair_mask = ~np.isin(mined_keys, pack_keys(first_words, second_words))
    single_mask = ~np.isin(mined.single_words, single_words)
    return Examples(
        vocabulary=vocabulary,
        first_words=np.append(mined.first_words[pair_mask], first_words),
        second_words=np.append(mined.second_words[pair_mask], second_words),
        is_variant=np.append(mined.is_variant[pair_mask], is_variant > 0),
        single_words=np.append(mined.single_words[single_mask], single_words.astype(np.int64)),
        target_weights=np.append(mined.target_weights[single_mask], weights.astype(np.float32)),
        common_words=mined.common_words,
        user_pair_count=len(first_words),
    )


def _derive_word_labels(
    labelled_pairs: Sequence[LabelledPair],
) -> tuple[list[tuple[str, str, bool]], list[tuple[str, float]]]:
    """Convert verse labels into (word, partner, is_variant) and (word, target_weight) labels.

    In equivalent verses, partners are forms of one word, and a word without a partner is a filler.
    In other verses, the difference is attributed to the worst-matched word: it is a different word
    from its partner or, if it has none, a content word.
    """
    vocabulary, verses = tokenize_verses(_list_verses(labelled_pairs))
    encoded_words = RuleBasedModel().encode_words(vocabulary)
    first_verse_ids = np.arange(0, 2 * len(labelled_pairs), 2, dtype=np.int32)
    pairs = Pairs(first_verse_ids, first_verse_ids + 1, np.zeros(len(labelled_pairs), np.float32))
    comparison = SlotFinder(vocabulary, verses, encoded_words).compare_verses(pairs)

    pair_labels, weight_labels = [], []
    for pair, word_ids, scores, partner_positions in zip(labelled_pairs, *comparison, strict=True):
        is_word, is_matched = word_ids >= 0, scores > MATCH_THRESHOLD
        weighted_errors = encoded_words.weights[word_ids] * (_MATCH_SCORE_CEILING - scores)
        losses = np.where(is_word, weighted_errors, -1)
        label_mask = is_word if pair.is_equivalent else losses == losses.max()
        for side, position in np.argwhere(label_mask):
            word = vocabulary[word_ids[side, position]]
            partner_index = (1 - side, partner_positions[side, position])
            is_mutual = partner_positions[partner_index] == position
            if is_mutual and is_matched[side, position] == is_matched[partner_index]:
                partner = vocabulary[word_ids[partner_index]]
                if word != partner:
                    pair_labels.append((word, partner, pair.is_equivalent))
            elif not is_matched[side, position]:
                weight_labels.append((word, 0.0 if pair.is_equivalent else 1.0))
    return pair_labels, weight_labels


def _list_verses(pairs: Sequence[LabelledPair]) -> list[str]:
    return [verse for pair in pairs for verse in (pair.first_verse, pair.second_verse)]


def _oversample(
    rows: Sequence[tuple[float, ...]], column_count: int, mined_count: int
) -> np.ndarray:
    """Repeat `rows` in proportion to `mined_count`. The result has shape [column_count, n]."""
    target_count = _LABELLED_TO_MINED_RATIO * mined_count
    repeat_count = int(np.clip(target_count / max(len(rows), 1), 1, _MAX_REPEATS))
    return np.tile(np.array(rows, np.float64).reshape(-1, column_count).T, repeat_count)
