"""String operations on forms and lemmas, and respelling a token for a model's alphabet."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import filterfalse, islice, product
from unicodedata import category, normalize

import regex
from rapidfuzz.distance import Prefix

from ...data.cleaning import fold_spelling, normalize_typography
from ...data.tokens import has_letter
from .alphabet import Alphabet

# The substitutes for a character that an alphabet lacks, best first. `Alphabet` handles accents.
SUBSTITUTES = {"v": "uw", "u": "v", "w": "vu", "j": "i", "ı": "i", "’": "'", "ʼ": "'"}
TILDE, MACRON = "\u0303", "\u0304"
MAX_EXPANSION_COUNT = 27
TRIGRAM_SAMPLE_SIZE = 20_000
_EMPTY_ELEMENT = regex.compile(r"<\w+/>")
_LETTER_WITH_BAR = regex.compile(f"(\\p{{L}}[{TILDE}{MACRON}])")

type SuffixRule = tuple[str, str]  # The suffix to remove from a form, and the suffix to append.


def derive_suffix_rule(form: str, lemma: str) -> SuffixRule:
    stem_length = Prefix.similarity(form, lemma)
    return form[stem_length:], lemma[stem_length:]


def format_suffix_rule(form: str, lemma: str) -> str:
    return "|".join(derive_suffix_rule(form, lemma))


def classify_case(word: str) -> str:
    """Return "a" for lowercase, "Aa" for capitalised, "AA" for uppercase, and otherwise "."."""
    if word.islower():
        return "a"
    if word.isupper():
        return "AA" if len(word) > 1 else "Aa"
    return "Aa" if word[:1].isupper() else "."


def copy_case(form: str, word: str) -> str:
    """Return a lowercase `word` capitalised like `form`."""
    if not word.islower() or not form[:1].isupper():
        return word
    return word.upper() if classify_case(form) == "AA" else word[:1].upper() + word[1:]


def fold_forms(forms: Sequence[str]) -> list[str]:
    """Apply `fold_spelling` to each form, in one call unless a form contains a newline."""
    folded_forms = fold_spelling("\n".join(forms)).split("\n")
    return folded_forms if len(folded_forms) == len(forms) else list(map(fold_spelling, forms))


def strip_empty_elements(token: str) -> str:
    """Remove empty XML elements such as <lb/>, which some treebanks have inside words."""
    return (_EMPTY_ELEMENT.sub("", token) or token) if "/>" in token else token


def strip_editorial_marks(token: str) -> str:
    """Return `token` in NFC, without editorial marks or typographic letter variants."""
    return normalize("NFC", normalize_typography(strip_empty_elements(token)))


class Respeller:
    """Converts a token to the spelling conventions of a model's training text."""

    def __init__(self, alphabet: Alphabet, known_forms: Collection[str]) -> None:
        self.known_forms = known_forms
        self.characters = set(filter(alphabet.has_characters, alphabet.characters))
        self.translation_table = {}
        for character, substitutes in SUBSTITUTES.items():
            substitute = next(filter(self.characters.__contains__, substitutes), None)
            if substitute and character not in self.characters:
                self.translation_table[ord(character)] = substitute
                if character.upper().lower() == character:  # False for the dotless ı.
                    self.translation_table[ord(character.upper())] = substitute.upper()

    def __call__(self, token: str) -> str:
        if token.lower() in self.known_forms:
            return token
        if not has_letter(token):
            return strip_editorial_marks(token)
        word = self._strip_punctuation(
            strip_editorial_marks(token).translate(self.translation_table)
        )
        if word.isascii() or word.lower() in self.known_forms:
            return word
        return self._expand_nasal_bars(word)

    def _strip_punctuation(self, word: str) -> str:
        """Strip punctuation, except characters that start or end a known form (l', .iii.)."""
        if word.isalnum() or not self.known_forms:
            return word
        characters = set(word) - self._edge_characters
        return word.strip("".join(c for c in characters if category(c)[0] in "PS"))

    def _expand_nasal_bars(self, word: str) -> str:
        """Expand a tilde or macron to n or m. A macron may also mark length, and be dropped."""
        parts = _LETTER_WITH_BAR.split(normalize("NFD", word))
        if len(parts) == 1:
            return word
        options = [_list_expansions(part) if i % 2 else [part] for i, part in enumerate(parts)]
        combinations = islice(product(*options), MAX_EXPANSION_COUNT)
        spellings = [normalize("NFC", "".join(combination)) for combination in combinations]
        known_spellings = [
            spelling for spelling in spellings if spelling.lower() in self.known_forms
        ]
        if not known_spellings and self.characters.issuperset(word.lower()):
            return word
        return max(known_spellings or spellings, key=self._score_trigrams)

    def _score_trigrams(self, word: str) -> float:
        """Return the harmonic mean of the trigram counts, which the rarest trigrams dominate."""
        trigrams = _list_trigrams(word.lower())
        return len(trigrams) / sum(1 / (1 + self._trigram_counts[trigram]) for trigram in trigrams)

    @cached_property
    def _edge_characters(self) -> set[str]:
        words = filter(has_letter, filterfalse(str.isalnum, self.known_forms))
        return {character for word in words for character in (word[0], word[-1])}

    @cached_property
    def _trigram_counts(self) -> Counter[str]:
        stride = 1 + len(self.known_forms) // TRIGRAM_SAMPLE_SIZE
        return Counter(_list_trigrams(" ".join(islice(self.known_forms, 0, None, stride))))


def _list_expansions(letter_with_bar: str) -> list[str]:
    letter, bar = letter_with_bar[0], letter_with_bar[1]
    expansions = [letter + nasal for nasal in ("NM" if letter.isupper() else "nm")]
    return [letter, *expansions] if bar == MACRON else expansions


def _list_trigrams(text: str) -> list[str]:
    padded_text = f" {text} "
    return [padded_text[start : start + 3] for start in range(len(text))]
