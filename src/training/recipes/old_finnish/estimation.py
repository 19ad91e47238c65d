"""Convert the weights of readings to probabilities, by expectation maximization (EM).

Each iteration favours the lemmas and inflections that are frequent in the whole text.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from .common_words import WordList, has_primary_lemma
from .morphology import Reading

# A word's probabilities sum to at most 1. The remainder is the probability of an unknown lemma.
type LemmaProbabilities = dict[str, float]

ITERATION_COUNT = 2
LEMMA_PSEUDOCOUNT = 0.5
LEMMA_FREQUENCY_EXPONENT = 0.4
INFLECTION_FREQUENCY_EXPONENT = 0.4
LISTED_WORD_INFLECTION_EXPONENT = 0.1
NON_HEADWORD_WEIGHT = 0.3
UNKNOWN_LEMMA_WEIGHT = 0.01
MIN_READING_PROBABILITY = 0.002


def estimate_probabilities(
    readings_by_word: Mapping[str, list[Reading]],
    word_counts: Mapping[str, float],
    headwords: set[str],
    word_list: WordList,
) -> dict[str, list[Reading]]:
    """Return `readings_by_word` with probabilities as weights, omitting improbable readings.

    The probabilities of a word with a primary lemma in `word_list` sum to 1. Those of any other
    word sum to less; the remainder is the probability that its lemma is unknown.
    """
    lemma_counts: dict[str, float] = defaultdict(float)
    inflection_weights: dict[str, float] = defaultdict(lambda: 1.0)
    listed_words = {word for word, lemmas in word_list.items() if has_primary_lemma(lemmas)}
    headwords = headwords.union(*word_list.values())

    def compute_probabilities(word: str) -> list[float]:
        if word in listed_words:
            weights = [
                reading.weight
                * inflection_weights[reading.inflection] ** LISTED_WORD_INFLECTION_EXPONENT
                for reading in readings_by_word[word]
            ]
            total_weight = sum(weights)
        else:
            weights = [
                reading.weight
                * (lemma_counts[reading.lemma] + LEMMA_PSEUDOCOUNT) ** LEMMA_FREQUENCY_EXPONENT
                * (1 if reading.lemma in headwords else NON_HEADWORD_WEIGHT)
                * inflection_weights[reading.inflection] ** INFLECTION_FREQUENCY_EXPONENT
                for reading in readings_by_word[word]
            ]
            total_weight = sum(weights) + UNKNOWN_LEMMA_WEIGHT
        return [weight / total_weight for weight in weights]

    for _ in range(ITERATION_COUNT):
        new_lemma_counts: dict[str, float] = defaultdict(float)
        inflection_counts: dict[str, float] = defaultdict(float)
        for word, readings in readings_by_word.items():
            for reading, probability in zip(readings, compute_probabilities(word), strict=True):
                # Squaring keeps a lemma from becoming frequent through many improbable readings.
                count = probability**2 * word_counts[word] ** 0.5
                new_lemma_counts[reading.lemma] += count * min(1, reading.weight) ** 0.5
                inflection_counts[reading.inflection] += count
        max_count = max(inflection_counts.values(), default=1)
        lemma_counts = new_lemma_counts
        inflection_weights = {
            inflection: (count + 1) / max_count for inflection, count in inflection_counts.items()
        }
    return {
        word: [
            reading._replace(weight=probability)
            for reading, probability in zip(readings, compute_probabilities(word), strict=True)
            if probability > MIN_READING_PROBABILITY
        ]
        for word, readings in readings_by_word.items()
    }


def sum_by_lemma(readings: Iterable[Reading]) -> LemmaProbabilities:
    probabilities: LemmaProbabilities = {}
    for reading in readings:
        probabilities[reading.lemma] = probabilities.get(reading.lemma, 0) + reading.weight
    return probabilities
