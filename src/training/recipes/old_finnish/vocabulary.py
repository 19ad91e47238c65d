"""Collect the modern words that are respelled to make synthetic training data."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from . import sources
from .estimation import estimate_probabilities
from .modernizer import Modernizer
from .morphology import Analyser, Reading
from .paradigms import inflect_lemmas

# The weight of one occurrence of a word in each source.
BIBLE_WEIGHT, POETRY_WEIGHT, TREEBANK_WEIGHT, HEADWORD_WEIGHT = 1, 0.1, 0.5, 0.05
QUOTATION_WEIGHT = 1.5
MIN_MODERN_READING_PROBABILITY = 0.2
MIN_UNLISTED_WORD_COUNT = 0.5  # Weighted.
# Of a generated form, whose lemma occurs in the quotations or is only a headword.
QUOTATION_PARADIGM_WEIGHT, HEADWORD_PARADIGM_WEIGHT = 0.7, 0.05
ATTEMPTS_PER_QUOTED_LEMMA, ATTEMPTS_PER_HEADWORD = 12, 2
MAX_INFLECTED_HEADWORD_LENGTH = 9  # Longer headwords are mostly compounds of shorter ones.


def count_modern_words(bible_verses: Iterable[str], headwords: set[str]) -> dict[str, float]:
    poetry_counts = sources.count_poetry_words()
    return sources.merge_counts(
        (sources.count_words(bible_verses), BIBLE_WEIGHT),
        ({word: count for word, count in poetry_counts.items() if count > 1}, POETRY_WEIGHT),
        (sources.count_treebank_words(), TREEBANK_WEIGHT),
        (dict.fromkeys(sorted(headwords), 1), HEADWORD_WEIGHT),
    )


def analyse_modern_words(
    word_counts: Mapping[str, float], modernizer: Modernizer, headwords: set[str]
) -> list[Reading]:
    """Return the readings of the modern words, each with its expected count as its weight.

    A rare word whose lemma no list has is omitted: most are dialect words read as false compounds.
    """
    readings_by_word = {
        word: readings for word in word_counts if (readings := modernizer.analyse_modern_form(word))
    }
    readings_by_word = estimate_probabilities(
        readings_by_word, word_counts, headwords, modernizer.word_list
    )
    listed_lemmas = headwords.union(*modernizer.word_list.values())
    return [
        reading._replace(weight=reading.weight * word_counts[word])
        for word, readings in readings_by_word.items()
        for reading in readings
        if reading.weight > MIN_MODERN_READING_PROBABILITY
        and reading.form == word
        and (word_counts[word] >= MIN_UNLISTED_WORD_COUNT or reading.lemma in listed_lemmas)
    ]


def extend_vocabulary(
    vocabulary: Sequence[Reading],
    quotation_readings: Iterable[Reading],
    headwords: set[str],
    analyser: Analyser,
) -> list[Reading]:
    """Return `vocabulary` with the words of the quotations, and with generated inflected forms.

    The quotations are the only source with the vocabulary of laws, sermons and almanacs.
    """
    reading_counts = Counter(
        reading._replace(weight=1) for reading in quotation_readings if reading.lemma
    )
    attested_readings = list(vocabulary) + [
        reading._replace(weight=QUOTATION_WEIGHT * count)
        for reading, count in reading_counts.items()
        if reading.form
    ]
    quoted_lemmas = dict.fromkeys(
        (item.lemma for item in reading_counts), ATTEMPTS_PER_QUOTED_LEMMA
    )
    short_headwords = (word for word in headwords if len(word) <= MAX_INFLECTED_HEADWORD_LENGTH)
    attempt_counts = dict.fromkeys(sorted(short_headwords), ATTEMPTS_PER_HEADWORD) | quoted_lemmas
    return attested_readings + [
        reading._replace(
            weight=QUOTATION_PARADIGM_WEIGHT
            if reading.lemma in quoted_lemmas
            else HEADWORD_PARADIGM_WEIGHT
        )
        for reading in inflect_lemmas(attempt_counts, attested_readings, analyser)
    ]
