"""Describe each possible lemma of a homograph by how well it suits the sentence."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product
from math import log
from typing import NamedTuple

from ....data.tokens import has_letter
from .disambiguation import GOVERNORS, disambiguate, get_best_reading
from .homographs import Homographs
from .modernizer import Modernizer
from .morphology import Analyser, Reading
from .passages import Passage

type Features = dict[str, float]

MIN_CONTEXT_PROBABILITY = 1e-3
FINITE_MOODS = ("indicative", "conditional", "imperative", "potential")
GOVERNOR_WINDOW = 12  # In tokens.


class Candidate(NamedTuple):
    reading: Reading
    features: Features


class Occurrence(NamedTuple):
    """One token of a homograph, with a candidate for each of its lemmas."""

    passage_index: int
    token_index: int
    candidates: list[Candidate]


def describe_occurrences(
    passages: Sequence[Passage],
    passage_readings: Sequence[Sequence[Reading]],
    homographs: Homographs,
    modernizer: Modernizer,
) -> Iterator[Occurrence]:
    """Yield each token of `homographs`. `passage_readings` are the rule-based labels."""
    readings_by_word = {
        word: _list_readings(word, lemmas, modernizer) for word, lemmas in homographs.items()
    }
    sentences = [
        [
            readings_by_word.get(form.lower()) or _list_certain_readings(reading)
            for form, reading in zip(passage.forms, readings, strict=True)
        ]
        for passage, readings in zip(passages, passage_readings, strict=True)
    ]
    for passage_index, sentence in enumerate(disambiguate(sentences)):
        passage, readings = passages[passage_index], passage_readings[passage_index]
        for index, form in enumerate(passage.forms):
            if (word := form.lower()) not in homographs:
                continue
            context = _extract_context(passage.forms, readings, index)
            candidates = []
            for lemma in homographs[word]:
                options = [option for option in sentence[index] if option.lemma == lemma]
                reading = get_best_reading(options)
                probability = sum(option.weight for option in options)
                keys = (lemma, reading.inflection, str("verb" in reading.tags))
                indicators = [
                    *map(" ".join, product(keys, context)),
                    f"{word} {lemma}",
                    f"{word} {lemma} {passage.source}",
                    f"modern spelling {passage.source} {reading.form == word}",
                    f"rule-based {passage.source} {lemma == readings[index].lemma}",
                    *_extract_parallel_features(reading, passage, modernizer.analyser),
                ]
                features = dict.fromkeys(indicators, 1.0)
                features["naive Bayes"] = log(probability + MIN_CONTEXT_PROBABILITY)
                candidates.append(Candidate(reading, features))
            yield Occurrence(passage_index, index, candidates)


def _list_readings(word: str, lemmas: Sequence[str], modernizer: Modernizer) -> list[Reading]:
    """Return the readings of `word`, weighted so that all `lemmas` are equally probable."""
    readings = []
    for lemma in lemmas:
        lemma_readings = modernizer.find_readings(word, lemma)
        total_weight = len(lemmas) * sum(reading.weight for reading in lemma_readings)
        readings += [
            reading._replace(weight=reading.weight / total_weight) for reading in lemma_readings
        ]
    return readings


@cache
def _list_certain_readings(reading: Reading) -> list[Reading]:
    return [reading._replace(weight=1)] if reading.lemma else []


def _extract_context(forms: Sequence[str], readings: Sequence[Reading], index: int) -> list[str]:
    """Return the features of the token's case, its neighbours and the verbs of its clause."""
    is_capitalized = index > 0 and forms[index][0].isupper() and has_letter(forms[index - 1])
    features = ["bias", f"capitalized {is_capitalized}"]
    for offset in (-2, -1, 1, 2):
        position = index + offset
        if not (0 <= position < len(forms) and has_letter(forms[position])):
            features.append(f"{offset} boundary")
            continue
        neighbour = readings[position]
        features.append(f"{offset} lemma {neighbour.lemma}")
        if abs(offset) == 1:
            features.append(f"{offset} form {neighbour.form}")
            features.append(f"{offset} inflection {neighbour.inflection}")
            features += [f"{offset} tag {tag}" for tag in sorted(neighbour.tags)]
    for step in (-1, 1):
        clause = _list_clause_readings(forms, readings, index, step)
        has_verb = any(mood in other.inflection for other in clause for mood in FINITE_MOODS)
        features.append(f"{step} finite verb {has_verb}")
        features += [f"{step} clause {other.lemma}" for other in clause if other.lemma in GOVERNORS]
    preceding = readings[max(index - GOVERNOR_WINDOW, 0) : index]
    return features + [f"after {other.lemma}" for other in preceding if other.lemma in GOVERNORS]


def _list_clause_readings(
    forms: Sequence[str], readings: Sequence[Reading], index: int, step: int
) -> list[Reading]:
    """Return the readings from `index`, exclusive, to the next punctuation in direction `step`."""
    clause = []
    while 0 <= (index := index + step) < len(forms) and has_letter(forms[index]):
        clause.append(readings[index])
    return clause


def _extract_parallel_features(reading: Reading, passage: Passage, analyser: Analyser) -> list[str]:
    """Return whether the modern version has the lemma of `reading`: possibly, and certainly."""
    if not passage.modern_forms:
        return []
    lemma_sets = [_get_lemmas(form.lower(), analyser) for form in passage.modern_forms]
    is_possible = any(reading.lemma in lemmas for lemmas in lemma_sets)
    evidence = f"parallel {is_possible} {frozenset([reading.lemma]) in lemma_sets}"
    return [evidence, f"{evidence} {reading.lemma}"]


@cache
def _get_lemmas(form: str, analyser: Analyser) -> frozenset[str]:
    readings = analyser.analyse_form(form)
    return frozenset(reading.lemma for reading in readings if reading.weight == 1)
