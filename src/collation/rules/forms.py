"""Search for the forms that rules name among the words of the witnesses."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from ...data.cleaning import clean_verse
from ..decisions import WordId, extract_letters
from ..words import Word
from .table import Rule

_ALTERNATIVE_SEPARATOR = re.compile(r"[,;|/]")
# In Greek, an acute accent becomes a grave one according to the next word.
_GREEK_GRAVE = re.compile("([\u0370-\u03ff][\u0313\u0314\u0308]*)\u0300")


class Occurrence(NamedTuple):
    """Successive words of one witness."""

    witness: int
    word_indices: range


class FormIndex:
    """Finds words regardless of case and punctuation."""

    def __init__(self, witness_ids: Sequence[str], words: Sequence[Sequence[Word]]) -> None:
        self.witness_ids, self.words = witness_ids, words
        words_by_text: dict[str, list[WordId]] = defaultdict(list)
        for witness, witness_words in enumerate(words):
            for word_index, word in enumerate(witness_words):
                words_by_text[word.text].append((witness, word_index))
        self.words_by_key: dict[str, list[WordId]] = defaultdict(list)
        for text, word_ids in words_by_text.items():
            self.words_by_key[build_form_key(text)] += word_ids

    @cached_property
    def keys_by_plain_form(self) -> dict[str, set[str]]:
        keys = defaultdict(set)
        for key in self.words_by_key:
            keys[_strip_diacritics(key)].add(key)
        return keys

    def find_phrase(self, phrase: str) -> list[Occurrence]:
        """Return the occurrences of `phrase`, or else those of its alternatives."""
        occurrences = self._find_tokens(phrase.split())
        if occurrences or not _ALTERNATIVE_SEPARATOR.search(phrase):
            return occurrences
        alternatives = _ALTERNATIVE_SEPARATOR.split(phrase)
        return [match for text in alternatives for match in self._find_tokens(text.split())]

    def find_sources(self, rule: Rule) -> list[Occurrence]:
        return [
            occurrence
            for occurrence in self.find_phrase(rule.form)
            if not rule.witness_ids or self.witness_ids[occurrence.witness] in rule.witness_ids
        ]

    def _find_keys(self, token: str) -> set[str]:
        """Return `token`'s key if some word has it, or else the keys that differ in diacritics."""
        key = build_form_key(token)
        if key in self.words_by_key:
            return {key}
        return self.keys_by_plain_form.get(_strip_diacritics(key), set())

    def _find_tokens(self, tokens: list[str]) -> list[Occurrence]:
        if not tokens:
            return []
        first_keys, *later_keys = map(self._find_keys, tokens)
        return [
            Occurrence(witness, range(start, start + len(tokens)))
            for key in sorted(first_keys)
            for witness, start in self.words_by_key[key]
            if start + len(tokens) <= len(self.words[witness])
            and all(
                build_form_key(self.words[witness][index].text) in keys
                for index, keys in enumerate(later_keys, start + 1)
            )
        ]


def build_form_key(text: str) -> str:
    letters = unicodedata.normalize("NFD", extract_letters(text))
    return _GREEK_GRAVE.sub("\\1\u0301", letters).replace("ς", "σ")


def _strip_diacritics(key: str) -> str:
    return clean_verse("".join(c for c in key if not unicodedata.combining(c))) or key
