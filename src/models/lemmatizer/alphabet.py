"""The mapping between characters and a network's symbol IDs."""

import unicodedata
from collections.abc import Container, Iterable, Sequence

from rapidfuzz.distance import Levenshtein

# Special symbols have IDs but no spelling, so that no token can be mistaken for one.
PAD, START, END, UNKNOWN, SEPARATOR = range(5)
FIRST_CHARACTER = 5
PLACEHOLDER = "\0"  # The decoded form of UNKNOWN, which `restore_unknown_characters` replaces.


class Alphabet:
    """The characters of the training text, numbered from FIRST_CHARACTER."""

    def __init__(self, characters: Iterable[str]) -> None:
        self.characters = list(characters)
        self._symbol_ids = {
            character: symbol for symbol, character in enumerate(self.characters, FIRST_CHARACTER)
        }
        self._spellings = ["", "", "", PLACEHOLDER, "", *self.characters]

    def __len__(self) -> int:
        return len(self._spellings)

    def select_characters(self, characters: Container[str]) -> Alphabet:
        """Return an alphabet with the same symbols, which encodes other characters as unknown."""
        alphabet = Alphabet(self.characters)
        alphabet._symbol_ids = {
            character: symbol
            for character, symbol in self._symbol_ids.items()
            if character in characters
        }
        return alphabet

    def has_characters(self, word: str) -> bool:
        return all(map(self._symbol_ids.__contains__, word))

    def encode_word(self, word: str) -> list[int]:
        try:
            return list(map(self._symbol_ids.__getitem__, word))
        except KeyError:
            return [
                self._symbol_ids.get(character) or self._get_fallback_symbol(character)
                for character in word
            ]

    def encode_chunk(self, words: Sequence[str]) -> list[int]:
        """Return the symbols of `words`, joined by SEPARATOR."""
        return [symbol for word in words for symbol in (SEPARATOR, *self.encode_word(word))][1:]

    def decode_word(self, symbols: Iterable[int]) -> str:
        return "".join(map(self._spellings.__getitem__, symbols))

    def decode_chunk(self, symbols: Iterable[int]) -> list[str]:
        words: list[list[int]] = [[]]
        for symbol in symbols:
            if symbol == SEPARATOR:
                words.append([])
            else:
                words[-1].append(symbol)
        return [self.decode_word(word) for word in words]

    def can_encode(self, word: str) -> bool:
        """Return False if over half of `word` is unknown, as in a word of another script."""
        return 2 * self.encode_word(word).count(UNKNOWN) <= len(word)

    def substitute_characters(self, word: str) -> str:
        """Return `word` as the network reads it, with a substitute for each unknown character."""
        return self.decode_word(self.encode_word(word))

    def restore_unknown_characters(self, form: str, lemma: str) -> str:
        """Copy each out-of-alphabet character of `form` to its aligned position in `lemma`."""
        if not self.has_characters(form):
            characters = list(lemma)
            for edit in Levenshtein.opcodes(self.substitute_characters(form), lemma):
                form_indices = range(edit.src_start, edit.src_end)
                lemma_indices = range(edit.dest_start, edit.dest_end)
                for form_index, lemma_index in zip(form_indices, lemma_indices, strict=False):
                    if form[form_index] not in self._symbol_ids:
                        characters[lemma_index] = form[form_index]
            lemma = "".join(characters)
        return lemma.replace(PLACEHOLDER, "")

    def _get_fallback_symbol(self, character: str) -> int:
        """Return the symbol of the base letter of `character` (s for š), or UNKNOWN."""
        return self._symbol_ids.get(unicodedata.normalize("NFKD", character)[0], UNKNOWN)
