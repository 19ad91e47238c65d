"""Read model-labelled lists of common words and their lemmas, such as common_words.txt."""

from collections.abc import Collection, Iterable, Iterator
from itertools import product
from pathlib import Path

from ....data.files import read_lines
from ....data.sentences import Sentence

type WordList = dict[str, dict[str, int]]  # For each form, the weight of each of its lemmas.

# The number of tokens that a form counts as with its usual lemma, and with a less frequent one.
PRIMARY_LEMMA_WEIGHT = 6
SECONDARY_LEMMA_WEIGHT = 2
COMMON_WORDS_DOCUMENT = "common words"


def read_common_words() -> WordList:
    """Return the common words of Old Literary Finnish, including Roman numerals."""
    numerals = {form: {lemma: PRIMARY_LEMMA_WEIGHT} for form, lemma in _generate_roman_numerals()}
    return numerals | read_word_list(Path(__file__).with_suffix(".txt"))


def read_word_list(*paths: Path) -> WordList:
    """Merge files whose lines are `lemma: form form…`. A `?` after a form marks a secondary lemma.

    Every lemma is also listed as a form of itself.
    """
    entries = [entry for path in paths for entry in read_entries(path)]
    word_list: WordList = {}
    for lemma, forms in entries:
        for form in forms:
            weight = SECONDARY_LEMMA_WEIGHT if form.endswith("?") else PRIMARY_LEMMA_WEIGHT
            word_list.setdefault(form.rstrip("?"), {})[lemma] = weight
    for lemma, _ in entries:
        lemma_weights = word_list.setdefault(lemma, {})
        is_secondary = has_primary_lemma(lemma_weights)
        lemma_weights.setdefault(
            lemma, SECONDARY_LEMMA_WEIGHT if is_secondary else PRIMARY_LEMMA_WEIGHT
        )
    return word_list


def read_entries(path: Path) -> Iterator[tuple[str, list[str]]]:
    """Yield the key and the words of each line `key: word word…`, skipping comments."""
    for line in read_lines(path):
        if not line.startswith("#"):
            key, _, words = line.partition(":")
            yield key, words.split()


def has_primary_lemma(lemma_weights: dict[str, int]) -> bool:
    return PRIMARY_LEMMA_WEIGHT in lemma_weights.values()


def build_common_word_sentences() -> list[Sentence]:
    """Return a one-token sentence for each form and lemma, repeated according to its weight."""
    return [
        Sentence.from_pairs([(form, lemma)], COMMON_WORDS_DOCUMENT)
        for form, lemma_weights in read_common_words().items()
        for lemma, weight in lemma_weights.items()
        for _ in range(weight)
    ]


def drop_ambiguous_words(
    sentences: Iterable[Sentence], homographs: Collection[str]
) -> list[Sentence]:
    """Omit the word list's one-token sentences for `homographs` and for forms with several lemmas.

    They would teach a lemma without any context.
    """
    ambiguous_forms = {form for form, lemmas in read_common_words().items() if len(lemmas) > 1}
    ambiguous_forms.update(homographs)
    return [
        sentence
        for sentence in sentences
        if sentence.document != COMMON_WORDS_DOCUMENT or sentence.forms[0] not in ambiguous_forms
    ]


def _generate_roman_numerals() -> Iterator[tuple[str, str]]:
    """Yield the form and lemma of chapter and psalm numbers, also with a final `ii` as `ij`."""
    units = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "iiii"]
    tens = ["", "x", "xx", "xxx", "xl", "l", "lx", "lxx", "lxxx", "xc"]
    hundreds = ["", "c"]
    for numeral in filter(None, map("".join, product(hundreds, tens, units))):
        yield numeral, numeral
        if numeral.endswith("ii"):
            yield f"{numeral[:-1]}j", numeral
