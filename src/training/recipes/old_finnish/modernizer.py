"""Find the modern words that an old or dialectal word can correspond to, with a weight for each.

The word is rewritten by the rules of its language variety, each of which lowers the weight. Every
rewrite that Voikko recognizes gives readings. So does every attested modern word that has the same
phonetic key as a rewrite, with a penalty for each letter that differs.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from rapidfuzz.distance import Levenshtein

from ....console import track_progress
from .common_words import PRIMARY_LEMMA_WEIGHT, WordList, has_primary_lemma
from .morphology import Analyser, Reading
from .rewrite_rules import RewriteRules

MIN_REWRITE_PROBABILITY = 0.01
# Rare words are pruned more strictly, because they make up most of the vocabulary.
MIN_RARE_REWRITE_PROBABILITY = 0.1
MAX_RARE_WORD_COUNT = 3
MIN_FUZZY_MATCH_PROBABILITY = MIN_REWRITE_PROBABILITY / 10
LETTER_EDIT_FACTOR = 0.5  # For each letter that differs from the modern word.
SOUND_EDIT_FACTOR = 0.2  # In addition, if the letters are not interchangeable in old spelling.
SHORT_WORD_LENGTH = 3.0  # In a word of this length, SOUND_EDIT_FACTOR applies twice per edit.
FREQUENCY_EXPONENT = 0.15
# These apply to a lemma of the word list that is not among Voikko's analyses of the word.
MIN_TEMPLATE_WEIGHT = 0.02  # Of another reading, for its form and inflection to be reused.
LETTERS_PER_ALLOWED_EDIT = 6  # For the word to count as a spelling of the lemma itself.

_INTERCHANGEABLE_LETTERS = str.maketrans("äjv", "eiu")
_PHONETIC_KEY_LETTERS = str.maketrans("äjvbgzf", "eiupksu", "d")
_INTERVOCALIC_H_PATTERN = re.compile(r"(?<=[aeiouyö])h(?=[aeiouyö])")
_DOUBLED_LETTER_PATTERN = re.compile(r"(.)(?=\1)")


def compute_phonetic_key(word: str) -> str:
    """Return a key that most spellings and dialect variants of `word` have in common."""
    key = word.translate(_PHONETIC_KEY_LETTERS)
    if "h" in key:
        key = _INTERVOCALIC_H_PATTERN.sub("", key)
    return _DOUBLED_LETTER_PATTERN.sub("", key)


class Modernizer:
    """Analyses the words of one variety of Finnish as modern words.

    Args:
        analyser: The analyser of modern words. The lemmas of `word_list` and `extra_lemmas` are
            added to it if it lacks them.
        rules: The variety's rewrite rules.
        modern_counts: The frequencies of attested modern words.
        word_list: Words whose listed lemmas override every other analysis.
        extra_lemmas: Other lemmas that the variety has.
    """

    def __init__(
        self,
        analyser: Analyser,
        rules: RewriteRules,
        modern_counts: Mapping[str, float],
        word_list: WordList,
        extra_lemmas: Iterable[str] = (),
    ) -> None:
        self.analyser = analyser
        self.rules = rules
        self.modern_counts = modern_counts
        self.word_list = word_list
        known_forms = list(filter(analyser.analyse_form, modern_counts))
        listed_lemmas = [lemma for lemmas in word_list.values() for lemma in lemmas]
        lemmas_to_add = dict.fromkeys([*listed_lemmas, *extra_lemmas])
        known_forms += analyser.add_by_analogy(lemmas_to_add, known_forms)
        self._forms_by_key: dict[str, list[str]] = defaultdict(list)
        for form in dict.fromkeys([*known_forms, *word_list]):
            self._forms_by_key[compute_phonetic_key(form)].append(form)

    def analyse_vocabulary(self, word_counts: Mapping[str, float]) -> dict[str, list[Reading]]:
        readings_by_word = {}
        for word, count in track_progress(word_counts.items(), "Analysing words", len(word_counts)):
            is_rare = count <= MAX_RARE_WORD_COUNT
            min_probability = MIN_RARE_REWRITE_PROBABILITY if is_rare else MIN_REWRITE_PROBABILITY
            readings_by_word[word] = self.analyse_word(word, min_probability)
        return readings_by_word

    def analyse_word(
        self, word: str, min_probability: float = MIN_REWRITE_PROBABILITY
    ) -> list[Reading]:
        """Return the readings of `word`, weighted by how well each one explains its spelling."""
        best_readings: dict[tuple[str, str], Reading] = {}
        for form, form_weight in self._find_modern_forms(word, min_probability).items():
            form_weight *= (1 + self.modern_counts.get(form, 0)) ** FREQUENCY_EXPONENT
            for reading in self.analyse_modern_form(form):
                key, weight = (reading.lemma, reading.inflection), form_weight * reading.weight
                if key not in best_readings or weight > best_readings[key].weight:
                    best_readings[key] = reading._replace(weight=weight)
        return self._apply_word_list(word, list(best_readings.values()))

    def find_readings(self, word: str, lemma: str) -> list[Reading]:
        """Return at least one reading of `word` with `lemma`, even if the word list excludes it."""
        readings = [
            reading._replace(weight=reading.weight * form_weight)
            for form, form_weight in self._find_modern_forms(word, MIN_REWRITE_PROBABILITY).items()
            for reading in self.analyser.analyse_form(form)
        ]
        matches = [reading for reading in readings if reading.lemma == lemma]
        return matches or [_infer_reading(word, lemma, readings)]

    def analyse_modern_form(self, form: str) -> list[Reading]:
        return self._apply_word_list(form, self.analyser.analyse_form(form))

    def _find_modern_forms(self, word: str, min_probability: float) -> dict[str, float]:
        """Return the rewrites of `word` and the known forms that share a phonetic key with one."""
        forms: dict[str, float] = {}
        for rewrite, probability in self.rules.rewrite_word(word, min_probability).items():
            forms[rewrite] = max(probability, forms.get(rewrite, 0))
            for form in self._forms_by_key.get(compute_phonetic_key(rewrite), ()):
                letter_distance = Levenshtein.distance(rewrite, form)
                sound_distance = Levenshtein.distance(
                    rewrite.translate(_INTERCHANGEABLE_LETTERS),
                    form.translate(_INTERCHANGEABLE_LETTERS),
                )
                length_factor = 1 + SHORT_WORD_LENGTH / len(form)
                match_probability = probability * LETTER_EDIT_FACTOR**letter_distance
                match_probability *= SOUND_EDIT_FACTOR ** (sound_distance * length_factor)
                if match_probability > forms.get(form, MIN_FUZZY_MATCH_PROBABILITY):
                    forms[form] = match_probability
        return forms

    def _apply_word_list(self, word: str, readings: list[Reading]) -> list[Reading]:
        """Return readings for the listed lemmas of `word`, or `readings` if it is not listed.

        Readings with other lemmas are dropped, unless all the listed lemmas are secondary.
        """
        if not (lemma_weights := self.word_list.get(word)):
            return readings
        merged_readings = []
        if not has_primary_lemma(lemma_weights):
            merged_readings = [
                reading for reading in readings if reading.lemma not in lemma_weights
            ]
        for lemma, lemma_weight in lemma_weights.items():
            lemma_readings = [reading for reading in readings if reading.lemma == lemma]
            if not any(reading.form for reading in lemma_readings):
                lemma_readings = [_infer_reading(word, lemma, readings)]
            max_weight = max(reading.weight for reading in lemma_readings)
            scale = (lemma_weight / PRIMARY_LEMMA_WEIGHT) ** 2 / max_weight
            merged_readings += [
                reading._replace(weight=reading.weight * scale) for reading in lemma_readings
            ]
        return merged_readings


def _infer_reading(word: str, lemma: str, readings: list[Reading]) -> Reading:
    """Return a reading with `lemma`, for a `word` that Voikko lacks or lemmatizes differently."""
    templates = [
        reading
        for reading in readings
        if reading.form.startswith(lemma) and reading.weight > MIN_TEMPLATE_WEIGHT
    ]
    if templates:
        return max(templates, key=lambda reading: reading.weight)._replace(lemma=lemma)
    distance = Levenshtein.distance(compute_phonetic_key(word), compute_phonetic_key(lemma))
    is_base_form = distance <= len(lemma) // LETTERS_PER_ALLOWED_EDIT
    return Reading(lemma if is_base_form else "", lemma, inflection=lemma)
