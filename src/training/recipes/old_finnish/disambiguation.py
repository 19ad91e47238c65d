"""Reweight the readings of ambiguous words by their context, without labelled text.

Tokens with one dominant reading serve as training examples of the contexts in which each
inflection occurs. Naive Bayes over those context features then reweights the ambiguous tokens.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from .morphology import NO_READING, Reading

type TokenReadings = list[Reading]  # The weights are probabilities.
type Feature = tuple[int, str]  # The index of a feature template, and its value.

MIN_EXAMPLE_PROBABILITY = 0.8  # A token is a training example if its best reading exceeds this.
SMOOTHING_COUNT = 1.5
FEATURE_EXPONENT = 0.6  # Below 1, because the features are not independent.
MAX_GOVERNOR_DISTANCE = 6  # In tokens.
# These verbs govern an infinitive or a bare stem, often at a distance: pitää hänen kuoleman.
GOVERNORS = {"pitää", "ei", "älä", "eikä", "ettei", "taitaa", "tahtoa", "mahtaa", "saada", "voida"}


def disambiguate(sentences: Sequence[Sequence[TokenReadings]]) -> Iterator[list[TokenReadings]]:
    """Yield `sentences` with reweighted readings. Each token keeps its total probability."""
    sentence_features = [list(_extract_features(sentence)) for sentence in sentences]
    joint_counts: Counter[tuple[Feature, str]] = Counter()
    feature_counts: Counter[Feature] = Counter()
    inflection_counts: Counter[str] = Counter()
    for sentence, token_features in zip(sentences, sentence_features, strict=True):
        for readings, features in zip(sentence, token_features, strict=True):
            if readings and (best := get_best_reading(readings)).weight > MIN_EXAMPLE_PROBABILITY:
                joint_counts.update([(feature, best.inflection) for feature in features])
                feature_counts.update(features)
                inflection_counts[best.inflection] += 1
    example_count = inflection_counts.total()

    def reweight_readings(readings: TokenReadings, features: list[Feature]) -> TokenReadings:
        weights = []
        for reading in readings:
            weight = reading.weight
            prior = (inflection_counts[reading.inflection] + 1) / example_count
            for feature in features:
                observed_count = joint_counts[feature, reading.inflection] + SMOOTHING_COUNT
                expected_count = feature_counts[feature] * prior + SMOOTHING_COUNT
                weight *= (observed_count / expected_count) ** FEATURE_EXPONENT
            weights.append(weight)
        scale = sum(reading.weight for reading in readings) / sum(weights)
        return [
            reading._replace(weight=weight * scale)
            for reading, weight in zip(readings, weights, strict=True)
        ]

    for sentence, token_features in zip(sentences, sentence_features, strict=True):
        yield [
            reweight_readings(readings, features) if len(readings) > 1 else readings
            for readings, features in zip(sentence, token_features, strict=True)
        ]


def get_best_reading(readings: TokenReadings) -> Reading:
    """Return the reading with the highest weight, or an empty one of weight 0 if there is none."""
    return max(readings, key=lambda reading: reading.weight, default=Reading("", "", weight=0))


def _extract_features(sentence: Sequence[TokenReadings]) -> Iterator[list[Feature]]:
    """Yield each token's features: its two neighbours, and the verbs before it in its clause."""
    padded = [NO_READING, *map(get_best_reading, sentence), NO_READING]
    governor, governor_distance, clause_has_verb = "", 0, False
    for previous, current, following in zip(padded, padded[1:], padded[2:], strict=False):
        active_governor = governor if governor_distance < MAX_GOVERNOR_DISTANCE else ""
        values = (
            previous.lemma,
            previous.inflection,
            following.lemma,
            following.inflection,
            f"{active_governor} {clause_has_verb}",
        )
        yield list(enumerate(values))
        governor_distance += 1
        is_verb = "verb" in current.tags
        is_clause_boundary = not current.lemma  # Punctuation or an unknown word.
        if current.lemma in GOVERNORS:
            governor, governor_distance = current.lemma, 0
        elif is_verb or is_clause_boundary:
            governor = ""
        clause_has_verb = is_verb or (clause_has_verb and not is_clause_boundary)
