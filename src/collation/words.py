"""A witness as a sequence of words, and the normalized forms by which words are compared."""

import re
import unicodedata
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..align.witness import LACUNA, LACUNA_MARK
from ..data.cleaning import clean_verses, fold_spelling, normalize_typography
from ..data.documents import NORMALIZED, Line, Mark, Poem
from ..data.tokens import has_letter, iterate_words
from ..kernels.arrays import Indices, Mask
from ..kernels.numerals import clean_verses_with_numbers

# A letter, a digit, a sign for "and", or a private-use character such as a medieval font's letter.
_WORD_CHARACTER = re.compile(r"[^\W_]|[&⁊\ue000-\uf8ff]")
_IOTA_SUBSCRIPT = "\u0345"


class Word(NamedTuple):
    """One word of a witness.

    Attributes:
        text: The word as written, with adjacent punctuation, and a newline at a line break in it.
        line: The line in which the word starts.
        trailing_space: The whitespace after the word, which ends in a newline at the end of a line.
        normalized: The form that the source supplies for comparison instead of `text`, if any.
    """

    text: str
    line: Line
    trailing_space: str
    normalized: str = ""


def extract_words(poem: Poem) -> list[Word]:
    """Return the words of the verses and prose of `poem`."""
    lines = poem.reading_lines
    spaces = iter(re.findall(r"\S(\s+)", "".join(f"{line.text}\n" for line in lines)))
    spans_by_line = {line.pos: spans for line in lines if (spans := _find_normalized_spans(line))}
    words = []
    for text, line, start in iterate_words(lines):
        for _ in range(text.count("\n")):
            next(spaces)
        word = Word(text, line, next(spaces))
        if spans := spans_by_line.get(line.pos, []):
            span = spans[max(bisect(spans, start, key=lambda span: span.start) - 1, 0)]
            if span.start <= start and start + len(text) <= span.end:
                word = word._replace(normalized=span.value)
        words.append(word)
    return words


def _find_normalized_spans(line: Line) -> list[Mark]:
    """Return the spans that the source normalizes, and lacunae with spaces, such as `[. . .]`."""
    spans = [mark for mark in line.marks if mark.kind == NORMALIZED]
    if ". ." in line.text or "[ " in line.text:
        matches = LACUNA_MARK.finditer(line.text)
        spans += (Mark(*match.span(), NORMALIZED, LACUNA) for match in matches)
    return sorted(spans)


def build_cell_texts(witness_words: Sequence[Sequence[Word]]) -> list[list[str]]:
    """Return each witness's word texts without line breaks, followed by "" for the index -1."""
    return [[*(word.text.replace("\n", "") for word in words), ""] for words in witness_words]


def find_line_starts(words: Sequence[Word]) -> dict[int, str]:
    """Map the index of each line's first word to the edition's label for that line, or to ""."""
    starts = [0, *(index for index, word in enumerate(words, 1) if "\n" in word.trailing_space)]
    return {
        index: words[index].line.label
        for index in starts
        # Each token of CollateX's JSON is read as a normalized line, but is no line of the text.
        if index < len(words)
        and not any(mark.kind == NORMALIZED for mark in words[index].line.marks)
    }


@dataclass
class FormVocabulary:
    """The forms of a tradition: its distinct words, without case and punctuation.

    Attributes:
        texts: The forms, sorted so that their indices do not depend on the order of the witnesses.
        witness_forms: For each witness, the index in `texts` of each of its words.
    """

    texts: list[str]
    witness_forms: list[Indices]

    @classmethod
    def from_words(cls, witness_words: Sequence[Sequence[Word]]) -> FormVocabulary:
        witness_tokens = [
            [word.normalized or word.text for word in words] for words in witness_words
        ]
        distinct_tokens = list(set().union(*witness_tokens))
        cleaned_tokens = clean_verses_with_numbers(list(map(_normalize_token, distinct_tokens)))
        texts, token_forms = _encode_texts(
            list(map(_build_form, distinct_tokens, cleaned_tokens, strict=True))
        )
        get_form = dict(zip(distinct_tokens, token_forms.tolist(), strict=True)).__getitem__
        witness_forms = [
            np.fromiter(map(get_form, tokens), np.int64, len(tokens)) for tokens in witness_tokens
        ]
        return cls(texts, witness_forms)

    @cached_property
    def folded_texts(self) -> list[str]:
        """Each form without the differences that are often spelling, such as voicing."""
        return [(has_letter(text) and fold_spelling(text)) or text for text in self.texts]

    def merge_spellings(self) -> FormVocabulary:
        """Return the vocabulary in which forms with equal `folded_texts` are one form."""
        texts, form_mapping = _encode_texts(self.folded_texts)
        return FormVocabulary(texts, [form_mapping[forms] for forms in self.witness_forms])

    def find_punctuation(self) -> Mask:
        return np.array([not _WORD_CHARACTER.search(text) for text in self.texts], bool)

    def find_lacunae(self) -> Mask:
        return np.array([text == LACUNA for text in self.texts], bool)

    def find_damaged_ends(self) -> Mask:
        """Mark the forms that end in a lacuna, and that start in one; shape [2, form_count]."""
        return np.array([[text[end] == LACUNA for text in self.texts] for end in (-1, 0)], bool)


def _encode_texts(texts: list[str]) -> tuple[list[str], Indices]:
    """Return the sorted distinct `texts`, and the index of each text among them."""
    indices = {text: index for index, text in enumerate(sorted(set(texts)))}
    return list(indices), np.array([indices[text] for text in texts], np.int64)


def _normalize_token(token: str) -> str:
    """Normalize typography, and remove any iota subscript, which case folding turns into ι."""
    if not token.isascii():
        token = unicodedata.normalize("NFD", token).replace(_IOTA_SUBSCRIPT, "")
    return normalize_typography(token)


def _build_form(token: str, cleaned_token: str) -> str:
    """Return a non-empty form for `token`, in which each lacuna mark is `LACUNA`."""
    if LACUNA_MARK.search(token):
        pieces = clean_verses(LACUNA_MARK.split(token.replace("\n", "")))
        cleaned_token = LACUNA.join(pieces) if cleaned_token else LACUNA
    return cleaned_token.replace(" ", "") or "".join(_WORD_CHARACTER.findall(token)) or token
