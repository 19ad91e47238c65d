"""Explain the score of two verses: which words were matched with which, and how well."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..data.cleaning import clean_verse, clean_verse_for_display
from ..kernels.pairs import Pairs
from ..models.verse_encoder.rules import RuleBasedModel, WordModel
from .methods import WordMatchingMethod, choose_method
from .word_matching import match_words
from .words import tokenize_verses


class WordMatch(NamedTuple):
    """A word of one verse, and its best match in the other verse.

    Attributes:
        word: The cleaned word.
        partner: The best-matching word of the other verse, or None if no word matches. Two words
            can have the same compound as their partner.
        match: The match score, from 0 to 1.
        weight: The word's weight in the verses' score, from 0 for a filler to 1 for a content word.
    """

    word: str
    partner: str | None
    match: float
    weight: float


@dataclass
class Explanation:
    """The score of two verses, and the word matches behind it.

    Iterating gives a dictionary for each word of either verse, so `pandas.DataFrame` accepts an
    explanation.

    Attributes:
        score: The pair's score, at most 1.
        is_equivalent: Whether `score` is above the method's threshold. A clustering can disagree,
            because it also uses the verses' other neighbours.
        first: The match of each word of the first verse.
        second: The match of each word of the second verse.
        method: The name of the method, with `default` resolved.
    """

    score: float
    is_equivalent: bool
    first: list[WordMatch]
    second: list[WordMatch]
    method: str

    def __iter__(self) -> Iterator[dict[str, object]]:
        for verse_number, matches in enumerate((self.first, self.second), 1):
            yield from ({"verse": verse_number, **match._asdict()} for match in matches)


def explain(first: str, second: str, method: str = "default") -> Explanation:
    """Score two verses, and show how their words match.

    A cosine method does not match words, so its explanation has the word matches of `rules`.

    Args:
        first: A verse as written.
        second: The verse to compare it with.
        method: `default`, `learned`, `adaptive`, `rules`, `paper`, the directory of a trained
            encoder, or `sentence-transformers:NAME`.

    Returns:
        The score and the word matches. If a verse has no letters, the score is 0, with no matches.

    Raises:
        MouvanceError: If `method` is unknown or its model cannot be loaded.

    Example:
        >>> explanation = explain("savu saarella palaa", "palaa savu soarella")
        >>> [match.partner for match in explanation.first]
        ['savu', 'soarella', 'palaa']
    """
    texts = [clean_verse(first), clean_verse(second)]
    resolved_method = choose_method(method, texts)
    if not all(texts):
        return Explanation(0.0, False, [], [], resolved_method.name)
    pair = Pairs(np.array([0], np.int32), np.array([1], np.int32), np.zeros(1, np.float32))
    resolved_method.score_pairs(texts, np.ones(2), pair)
    if isinstance(resolved_method, WordMatchingMethod):
        model = resolved_method.model
        is_identical = texts[0].replace(" ", "") == texts[1].replace(" ", "")
    else:
        model = RuleBasedModel()
        is_identical = texts[0] == texts[1]
    score = 1.0 if is_identical else pair.similarity.item()
    words = [clean_verse_for_display(verse).split() for verse in (first, second)]
    first_matches, second_matches = _list_word_matches(texts, words, model, pair)
    return Explanation(
        score, score > resolved_method.alpha, first_matches, second_matches, resolved_method.name
    )


def _list_word_matches(
    texts: list[str], words: list[list[str]], model: WordModel, pair: Pairs
) -> list[list[WordMatch]]:
    """Return the word matches of each of the two cleaned verses `texts`, shown as `words`."""
    vocabulary, verses = tokenize_verses(texts)
    encoded_words = model.encode_words(vocabulary)
    matches = match_words(verses, encoded_words, model.scoring, pair)
    scores, partner_indices = matches.scores[0].tolist(), matches.partner_indices[0].tolist()
    weights = dict(zip(vocabulary, encoded_words.weights.tolist(), strict=True))
    return [
        [
            WordMatch(word, words[1 - side][index] if score else None, score, weights[key])
            for key, word, index, score in zip(
                texts[side].split(), words[side], partner_indices[side], scores[side], strict=False
            )
        ]
        for side in range(2)
    ]
