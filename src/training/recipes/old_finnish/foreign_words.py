"""Inflect the foreign names and loanwords of secular texts, which Voikko and the Bibles lack."""

import re
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

from ....data.files import read_lines
from .common_words import read_entries
from .derivation import harmonize_vowels
from .morphology import Reading

# Each modern case ending with its old spellings. An ending is listed once per unit of frequency.
CASE_ENDINGS = (
    *[("n", "n")] * 4,
    ("lle", "lle lle llen"),
    ("lla", "lla ll"),
    ("lta", "lda ld"),
    ("ssa", "sa s ssa"),
    ("sta", "sta st"),
    ("ksi", "xi x"),
)
# These are rare in names.
COMMON_NOUN_ENDINGS = (("t", "t"), ("a", "a"))
NOMINATIVE_PROBABILITY = 0.35
SPLICED_NAME_PROBABILITY = 0.5
MIN_SPLICED_PART_LENGTH = 3
_GRADATION_PATTERN = re.compile(r"(kk|pp|tt|nk|nt|lt|rt|ht|[aeiouyäö][kpt])[aeiouyäö]$")


class ForeignWord(NamedTuple):
    nominative: str  # In old spelling.
    lemma: str


def read_foreign_names() -> list[str]:
    lines = read_lines(Path(__file__).with_name("foreign_names.txt"))
    return [name for line in lines if not line.startswith("#") for name in line.split()]


def read_loanwords() -> list[ForeignWord]:
    entries = read_entries(Path(__file__).with_name("loanwords.txt"))
    return [ForeignWord(form, lemma) for lemma, forms in entries for form in forms]


def generate_foreign_words(count: int, rng: Random) -> Iterator[tuple[str, Reading]]:
    """Yield `count` old forms with their readings: loanwords and names, in equal numbers.

    Some names are spliced from two others, so that the network learns to copy an unknown name.
    """
    names, loanwords = read_foreign_names(), read_loanwords()
    long_names = [name for name in names if len(name) > MIN_SPLICED_PART_LENGTH]
    for _ in range(count // 2):
        yield inflect_word(rng.choice(loanwords), CASE_ENDINGS + COMMON_NOUN_ENDINGS, rng)
        name = rng.choice(names)
        if rng.random() < SPLICED_NAME_PROBABILITY:
            name = _splice_names(rng.choice(long_names), rng.choice(long_names), rng)
        yield inflect_word(ForeignWord(name, name), CASE_ENDINGS, rng)


def inflect_word(
    word: ForeignWord, endings: tuple[tuple[str, str], ...], rng: Random
) -> tuple[str, Reading]:
    """Return a random old form of `word`. Its modern form is omitted if it could have gradation."""
    if rng.random() < NOMINATIVE_PROBABILITY:
        return word.nominative, Reading(word.lemma, word.lemma)
    modern_ending, old_endings = rng.choice(endings)
    old_stem = _get_stem(word.nominative, "x")
    form = old_stem + harmonize_vowels(rng.choice(old_endings.split()), old_stem)
    modern_form = _get_stem(word.lemma, "ks") + harmonize_vowels(modern_ending, word.lemma)
    return form, Reading("" if _GRADATION_PATTERN.search(word.lemma) else modern_form, word.lemma)


def _get_stem(nominative: str, ks_spelling: str) -> str:
    if re.search("(us|[^aeiou]es|as)$", nominative):
        return f"{nominative[:-1]}{ks_spelling}e"
    return nominative if nominative[-1] in "aeiouyåäö" else f"{nominative}i"


def _splice_names(first: str, second: str, rng: Random) -> str:
    prefix_length = rng.randrange(MIN_SPLICED_PART_LENGTH, len(first))
    suffix_length = rng.randrange(MIN_SPLICED_PART_LENGTH, len(second))
    return first[:prefix_length] + second[-suffix_length:]
