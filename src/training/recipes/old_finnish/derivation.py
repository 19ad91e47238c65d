"""Sample modern words, and derive from them the compounds and clitic forms that no list has."""

from collections.abc import Iterator, Sequence
from random import Random

from .morphology import PARTICLES, Reading

SAMPLING_FREQUENCY_EXPONENT = 0.55
COMPOUND_PROBABILITY, CLITIC_PROBABILITY = 0.12, 0.015
HYPHEN_PROBABILITY = 0.25
MAX_MODIFIER_LENGTH, MAX_HEAD_LENGTH = 8, 12  # Of the two parts of a generated compound.
VERB_PREFIXES = (*PARTICLES, "alle", "eteen", "jälleen", "kiinni", "maahan", "myöten", "yhteen")
CLITICS = ("kin", "kin", "kaan", "pa", "ko", "han")
_CLITIC_ATTRIBUTES = ("FOCUS", "KYSYMYSLIITE")
_FRONT_VOWELS = str.maketrans("aou", "äöy")


def sample_readings(vocabulary: Sequence[Reading], count: int, rng: Random) -> list[Reading]:
    weights = [reading.weight**SAMPLING_FREQUENCY_EXPONENT for reading in vocabulary]
    return rng.choices(vocabulary, weights, k=count)


def derive_words(readings: Sequence[Reading], rng: Random) -> Iterator[Reading]:
    """Yield `readings`, some of them as the head of a compound or with a clitic.

    Old Finnish freely prefixes a noun to a noun and a particle to a verb, with or without a hyphen.
    """
    modifiers = [reading.form for reading in readings if _is_compound_modifier(reading)]
    for reading in readings:
        form, lemma = reading.form, reading.lemma
        is_inflected_word = bool(reading.tags & {"noun", "verb"})
        is_head = is_inflected_word and len(form) <= MAX_HEAD_LENGTH
        has_clitic = any(attribute in reading.inflection for attribute in _CLITIC_ATTRIBUTES)
        if is_inflected_word and not has_clitic and rng.random() < CLITIC_PROBABILITY:
            form += harmonize_vowels(rng.choice(CLITICS), form)
        if is_head and rng.random() < COMPOUND_PROBABILITY:
            is_verbal = "verb" in reading.tags or lemma.endswith("minen")
            prefix = rng.choice(VERB_PREFIXES if is_verbal else modifiers)
            separator = "-" if rng.random() < HYPHEN_PROBABILITY else ""
            form, lemma = prefix + separator + form, prefix + lemma
        yield reading._replace(form=form, lemma=lemma)


def harmonize_vowels(ending: str, stem: str) -> str:
    """Return `ending`, which has back vowels, with the vowels that it has after `stem`."""
    vowels = [letter for letter in stem if letter in "aouåäöy"]
    return ending if vowels and vowels[-1] in "aouå" else ending.translate(_FRONT_VOWELS)


def _is_compound_modifier(reading: Reading) -> bool:
    if "noun" not in reading.tags or len(reading.form) > MAX_MODIFIER_LENGTH:
        return False
    is_bare_genitive = "genitive" in reading.tags and "possessive" not in reading.tags
    return reading.form == reading.lemma or is_bare_genitive
