"""Project lemmas between parallel versions of a verse, onto words that are hard to analyse."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache

from rapidfuzz import process
from rapidfuzz.distance import JaroWinkler

from .estimation import LemmaProbabilities
from .modernizer import compute_phonetic_key

# A lemma's support is the sum of its squared probabilities over the parallel words. Its weight is
# multiplied by 1 + SUPPORT_WEIGHT * min(support, MAX_SUPPORT).
SUPPORT_WEIGHT = 2.0
MAX_SUPPORT = 2
# A word whose weights sum to less has no support, and takes the lemmas of similar parallel words.
MIN_SUPPORTED_WEIGHT = SUPPORT_WEIGHT + 0.5
MIN_SIMILARITY = 0.87  # Jaro-Winkler similarity of the phonetic keys.
SIMILARITY_EXPONENT = 8
PROJECTED_WEIGHT = 4.0
# Even a word that Voikko recognizes can be a different word in a dialect.
MISANALYSIS_PROBABILITY = 0.01
MIN_LEMMA_PROBABILITY = 0.01

_get_phonetic_key = cache(compute_phonetic_key)


def project_lemmas(
    words: Iterable[str],
    priors: Mapping[str, LemmaProbabilities],
    parallel_lemmas: Mapping[str, LemmaProbabilities],
) -> dict[str, LemmaProbabilities]:
    """Return the lemma probabilities of `words`, updating `priors` with the parallel versions.

    `parallel_lemmas` has the probabilities of every word in those versions. It may include `words`
    themselves: a word never supports its own lemmas.
    """
    support: dict[str, float] = defaultdict(float)
    for probabilities in parallel_lemmas.values():
        for lemma, probability in probabilities.items():
            support[lemma] += probability**2
    parallel_words = list(parallel_lemmas)
    parallel_keys = [_get_phonetic_key(word.strip()) for word in parallel_words]
    posteriors = {}
    for word in words:
        prior, self_probabilities = priors[word], parallel_lemmas.get(word, {})
        weights = {}
        for lemma, probability in prior.items():
            external_support = support[lemma] - self_probabilities.get(lemma, 0) ** 2
            weights[lemma] = probability * (1 + SUPPORT_WEIGHT * min(MAX_SUPPORT, external_support))
        unknown_probability = max(0, 1 - sum(prior.values()))
        if sum(weights.values()) < MIN_SUPPORTED_WEIGHT:
            base_weight = PROJECTED_WEIGHT * (unknown_probability + MISANALYSIS_PROBABILITY)
            for _, similarity, index in process.extract(
                _get_phonetic_key(word),
                parallel_keys,
                scorer=JaroWinkler.similarity,
                score_cutoff=MIN_SIMILARITY,
            ):
                if parallel_words[index] != word:
                    match_weight = base_weight * similarity**SIMILARITY_EXPONENT
                    for lemma, probability in parallel_lemmas[parallel_words[index]].items():
                        weights[lemma] = weights.get(lemma, 0) + match_weight * probability
        total_weight = sum(weights.values()) + unknown_probability
        posteriors[word] = {
            lemma: weight / total_weight
            for lemma, weight in weights.items()
            if weight > MIN_LEMMA_PROBABILITY * total_weight
        }
    return posteriors
