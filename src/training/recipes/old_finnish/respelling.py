"""Respell modern Finnish words like a historical period, by rules with fitted probabilities."""

from bisect import bisect
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from random import Random

import numpy as np
from numpy.typing import NDArray

from .respelling_rules import RULES

# For each rule, the probability of each outcome: first no change, then each of its replacements.
type RuleProbabilities = list[NDArray[np.float64]]
type Derivation = list[tuple[int, int]]  # A rule index and an outcome index for each match.

ITERATION_COUNT = 5
PRIOR_CHANGE_PROBABILITY = 0.15  # Divided equally among a rule's replacements.
PRIOR_WEIGHT = 4.0
# The fraction of the prior in the final probabilities, for rules with and without a tag.
TAGGED_RULE_PRIOR_FRACTION = 0.45
UNTAGGED_RULE_PRIOR_FRACTION = 0.06


class Respeller:
    """Applies `RULES` to words, sampling the outcome of each match."""

    def __init__(self, rule_probabilities: RuleProbabilities, rng: Random) -> None:
        self._rng = rng
        self._rules = [
            (index, rule, np.cumsum(probabilities).tolist())
            for index, (rule, probabilities) in enumerate(
                zip(RULES, rule_probabilities, strict=True)
            )
        ]

    def respell_word(
        self, word: str, tags: Collection[str], derivation: Derivation | None = None
    ) -> str:
        """Return a random old spelling of `word`, appending the outcomes to `derivation`."""
        for rule_index, rule, cumulative_probabilities in self._rules:
            if rule.tag and rule.tag not in tags:
                continue
            if not rule.pattern.search(word):
                continue
            for match in reversed(list(rule.pattern.finditer(word))):
                outcome = bisect(cumulative_probabilities, self._rng.random())
                outcome = min(outcome, len(rule.replacements))  # The sum may round to below 1.
                if derivation is not None:
                    derivation.append((rule_index, outcome))
                if outcome:
                    replacement = rule.replacements[outcome - 1]
                    if "\\" in replacement:
                        replacement = match.expand(replacement)
                    word = word[: match.start()] + replacement + word[match.end() :]
        return word


def fit_respeller(
    modern_words: Sequence[tuple[str, Collection[str]]],
    attested_counts: Mapping[str, int],
    rng: Random,
) -> Respeller:
    """Fit the rule probabilities to the old spellings in `attested_counts`, by Monte Carlo EM.

    `modern_words` is a sample of words with their tags, and each iteration respells a separate
    batch of it. A respelling that is attested counts towards the outcomes in its derivation. The
    weight of an attested word is divided among all the derivations that produced it.
    """
    priors = [_build_prior(len(rule.replacements)) for rule in RULES]
    rule_probabilities = priors
    batch_size = len(modern_words) // ITERATION_COUNT
    for start in range(0, ITERATION_COUNT * batch_size, batch_size):
        respeller, attested_derivations = Respeller(rule_probabilities, rng), []
        for word, tags in modern_words[start : start + batch_size]:
            derivation: Derivation = []
            if (spelling := respeller.respell_word(word, tags, derivation)) in attested_counts:
                attested_derivations.append((spelling, derivation))
        derivation_counts = Counter(spelling for spelling, _ in attested_derivations)
        outcome_counts = [PRIOR_WEIGHT * prior for prior in priors]
        for spelling, derivation in attested_derivations:
            weight = attested_counts[spelling] ** 0.5 / derivation_counts[spelling]
            for rule_index, outcome in derivation:
                outcome_counts[rule_index][outcome] += weight
        rule_probabilities = [counts / counts.sum() for counts in outcome_counts]
    # Sampling rarely reaches words that need many changes, so EM underestimates the probability
    # of every change. Interpolating with the prior compensates for that.
    interpolated = []
    for rule, prior, probabilities in zip(RULES, priors, rule_probabilities, strict=True):
        fraction = TAGGED_RULE_PRIOR_FRACTION if rule.tag else UNTAGGED_RULE_PRIOR_FRACTION
        interpolated.append(fraction * prior + (1 - fraction) * probabilities)
    return Respeller(interpolated, rng)


def _build_prior(replacement_count: int) -> NDArray[np.float64]:
    replacement_probabilities = [PRIOR_CHANGE_PROBABILITY / replacement_count] * replacement_count
    return np.array([1 - PRIOR_CHANGE_PROBABILITY, *replacement_probabilities])
