"""Label old running text with lemmas and modern spellings, using parallel verses and context."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from ....data.tokens import has_letter
from .common_words import read_common_words
from .disambiguation import TokenReadings, disambiguate, get_best_reading
from .estimation import LemmaProbabilities, estimate_probabilities, sum_by_lemma
from .modernizer import Modernizer
from .morphology import NAME_TAGS, NO_READING, Analyser, Reading, infer_nominative
from .names import restore_name_spelling
from .passages import Passage
from .projection import project_lemmas
from .rewrite_rules import RewriteRules

MIN_LABEL_PROBABILITY = 0.5  # A token is labelled only if a lemma's probability exceeds this.
PROJECTION_THRESHOLD = 0.97  # A word with a lemma at least this probable ignores parallel verses.


def build_modernizer(modern_counts: Mapping[str, float], modern_names: set[str]) -> Modernizer:
    """Return a modernizer for Old Literary Finnish that also recognizes `modern_names`."""
    rules = RewriteRules.from_file(Path(__file__).with_name("old_spelling.txt"))
    analyser = Analyser()
    name_counts = dict.fromkeys(analyser.add_names(modern_names), 1.0)
    return Modernizer(analyser, rules, name_counts | dict(modern_counts), read_common_words())


def label_passages(
    passages: Sequence[Passage], modernizer: Modernizer, headwords: set[str], names: set[str]
) -> list[list[Reading]]:
    """Return each token's reading, or `NO_READING` if no lemma is probable enough.

    `names` are the proper names of the passages, in lowercase and in their old spelling.
    """
    word_list = modernizer.word_list
    old_counts = _count_words(passage.forms for passage in passages)
    old_readings = modernizer.analyse_vocabulary(old_counts)
    old_readings = estimate_probabilities(old_readings, old_counts, headwords, word_list)
    for name in names.intersection(old_readings).difference(word_list):
        old_readings[name] = [
            reading
            for reading in old_readings[name]
            if reading.form == name or "name" in reading.tags
        ]
    modern_counts = _count_words(passage.modern_forms for passage in passages)
    modern_readings = {word: modernizer.analyse_modern_form(word) for word in modern_counts}
    modern_readings = estimate_probabilities(modern_readings, modern_counts, headwords, word_list)
    old_lemmas = {word: sum_by_lemma(readings) for word, readings in old_readings.items()}
    modern_lemmas = {word: sum_by_lemma(readings) for word, readings in modern_readings.items()}

    sentences = []
    for passage in passages:
        words = [form.lower() for form in passage.forms]
        sentence = [old_readings.get(word, []) for word in words]
        projected_lemmas = _project_passage(passage, old_lemmas, modern_lemmas)
        for index, word in enumerate(words):
            readings = sentence[index]
            if word in projected_lemmas:
                readings = _rescale_readings(readings, old_lemmas[word], projected_lemmas[word])
            is_clause_initial = index == 0 or not has_letter(words[index - 1])
            readings = _resolve_conjunction(readings, is_clause_initial)
            if (
                word in names
                and sum(reading.weight for reading in readings) < MIN_LABEL_PROBABILITY
            ):
                readings = [Reading(word, infer_nominative(word, names), "name", NAME_TAGS)]
            sentence[index] = readings
        sentences.append(sentence)
    labels = [list(map(_select_reading, sentence)) for sentence in disambiguate(sentences)]
    known_lemmas = headwords.union(*word_list.values())
    for passage, readings in zip(passages, labels, strict=True):
        for index, word in enumerate(map(str.lower, passage.forms)):
            if word in names and (lemma := readings[index].lemma) and lemma not in known_lemmas:
                readings[index] = restore_name_spelling(word, readings[index], names)
    return labels


def _count_words(sentences: Iterable[Sequence[str]]) -> Counter[str]:
    return Counter(form.lower() for forms in sentences for form in forms if has_letter(form))


def _project_passage(
    passage: Passage,
    old_lemmas: Mapping[str, LemmaProbabilities],
    modern_lemmas: Mapping[str, LemmaProbabilities],
) -> dict[str, LemmaProbabilities]:
    """Return new probabilities for the passage's uncertain words, given its modern version."""
    if not passage.modern_forms:
        return {}
    # The leading space distinguishes a modern word from an old word with the same spelling.
    parallel_lemmas = {
        f" {word}": modern_lemmas[word]
        for word in map(str.lower, passage.modern_forms)
        if word in modern_lemmas
    }
    uncertain_words = [
        word
        for word in map(str.lower, passage.forms)
        if word in old_lemmas and max(old_lemmas[word].values(), default=0) < PROJECTION_THRESHOLD
    ]
    return project_lemmas(uncertain_words, old_lemmas, parallel_lemmas)


def _rescale_readings(
    readings: TokenReadings, prior: LemmaProbabilities, posterior: LemmaProbabilities
) -> TokenReadings:
    """Scale `readings` from `prior` to `posterior`, and add a reading for each new lemma."""
    rescaled_readings = [
        reading._replace(
            weight=reading.weight * posterior.get(reading.lemma, 0) / prior[reading.lemma]
        )
        for reading in readings
    ]
    new_readings = [
        Reading("", lemma, weight=probability)
        for lemma, probability in posterior.items()
        if lemma not in prior
    ]
    return [reading for reading in rescaled_readings + new_readings if reading.weight > 0]


def _resolve_conjunction(readings: TokenReadings, is_clause_initial: bool) -> TokenReadings:
    """Read `sillä` as the conjunction at the start of a clause, and as the pronoun elsewhere.

    Voikko analyses it only as a pronoun.
    """
    if len(readings) > 1 and any(reading.lemma == "sillä" for reading in readings):
        candidates = [
            reading for reading in readings if (reading.lemma == "sillä") == is_clause_initial
        ]
        return [get_best_reading(candidates)._replace(weight=1)]
    return readings


def _select_reading(readings: TokenReadings) -> Reading:
    probabilities = sum_by_lemma(readings)
    candidates = [
        reading for reading in readings if probabilities[reading.lemma] > MIN_LABEL_PROBABILITY
    ]
    return get_best_reading(candidates) if candidates else NO_READING
