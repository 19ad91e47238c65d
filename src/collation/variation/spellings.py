"""Classification of two forms in a row as spellings of one word or as different words.

A difference is spelling only if the language or the tradition shows it to be. `orthography` and
`greek` have what the language shows, and `spelling_rules` what the tradition shows. Whatever their
letters, two forms are different words if the witnesses mostly agree on which of them to write, as
with "God" and "good", or if they are numerals with different values.
"""

import re
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Indel, Levenshtein

from ...align.witness import LACUNA
from ...kernels.arrays import Indices, Mask
from ...kernels.numerals import parse_roman_numeral
from ..words import FormVocabulary
from . import greek
from .orthography import is_latin, normalize_orthography
from .spelling_rules import MIN_SIMILARITY, is_explained_by_rules, learn_spelling_rules

# Two forms are different words if each has this many unanimous rows per row that contains both.
MIN_AGREEMENT_RATIO = 3
# A regular substitution is spelling if it edits one folded letter, or at most this fraction of
# them. A reviser also regularly replaces one word by another, such as "clepide" by "called".
MAX_EDITED_FRACTION = 0.3

# Words such as Dutch "mi" and "mij" are only by chance Roman numerals.
_NUMERAL_LIKE_WORD = re.compile("[mdlc](?:[iy]|ij)")
_DIGITS = re.compile(r"\d+(?:[.,:/-]\d+)*")


class Relation(IntEnum):
    """How two forms in a row are related."""

    UNRELATED = 0  # A third form may still be a spelling of both.
    SPELLING = 1
    FRAGMENT = 2  # One form is what remains of the other beside a lacuna.
    DISTINCT = 3  # Different words, even if a third form is a spelling of both.


class SpellingClassifier:
    """Decides which forms of a tradition are spellings of one word.

    `cell_forms` is the table of forms, with -1 for no word. `majority_forms` has the most frequent
    form of each row.
    """

    def __init__(
        self, vocabulary: FormVocabulary, cell_forms: Indices, majority_forms: Indices
    ) -> None:
        self.texts, self.folded_texts = vocabulary.texts, vocabulary.folded_texts
        form_count, filled_mask = len(self.texts), cell_forms >= 0
        self.is_latin = is_latin(
            self.texts, np.bincount(cell_forms[filled_mask], minlength=form_count)
        )
        self.normalized_texts = normalize_orthography(self.texts, self.is_latin)
        self.rules, substitution_keys = learn_spelling_rules(
            self.normalized_texts, self.folded_texts, cell_forms, majority_forms
        )
        self.substitutions = {
            (min(pair), max(pair))
            for pair in (divmod(key, form_count) for key in substitution_keys.tolist())
            if _is_minor_edit(self.folded_texts[pair[0]], self.folded_texts[pair[1]])
        }
        unanimous_mask = ((cell_forms == majority_forms[:, None]) | ~filled_mask).all(1)
        unanimous_mask &= filled_mask.sum(1) > 1
        self.unanimous_counts = np.bincount(majority_forms[unanimous_mask], minlength=form_count)
        self.greek_mask = np.array(list(map(greek.is_greek, self.texts)), bool)
        self.adscript_mask = self._find_adscript_forms(vocabulary)

    def classify_pairs(self, first_forms: Indices, second_forms: Indices) -> NDArray[np.int8]:
        """Return the `Relation` of `first_forms[i]` and `second_forms[i]`, which share a row."""
        form_count = len(self.texts)
        pair_keys, inverse, row_counts = np.unique(
            np.minimum(first_forms, second_forms) * form_count
            + np.maximum(first_forms, second_forms),
            return_inverse=True,
            return_counts=True,
        )
        forms_a, forms_b = np.divmod(pair_keys, form_count)
        agreement_counts = np.minimum(
            self.unanimous_counts[forms_a], self.unanimous_counts[forms_b]
        )
        relations = map(
            self._classify_pair,
            forms_a.tolist(),
            forms_b.tolist(),
            (agreement_counts / row_counts).tolist(),
            strict=True,
        )
        return np.fromiter(relations, np.int8, len(pair_keys))[inverse]

    def is_damaged(self, form: int) -> bool:
        return LACUNA in self.texts[form]

    def is_divided_spelling(self, whole_form: int, part_forms: list[int]) -> bool:
        """Return whether `part_forms`, written as one word, are a spelling of `whole_form`."""
        whole, parts = self.texts[whole_form], [self.texts[form] for form in part_forms]
        joined = "".join(parts)
        if self.greek_mask[whole_form]:
            return greek.is_graphic_variant(whole, joined) or greek.are_homophones(whole, joined)
        if _parse_number(whole) and all(map(_parse_number, parts)):
            return whole == joined
        # A letter that ends one part and starts the next may be written once.
        merged = parts[0]
        for part in parts[1:]:
            merged += part.removeprefix(merged[-1])
        return any(
            is_explained_by_rules(self.normalized_texts[whole_form], text, self.rules)
            for text in normalize_orthography([joined, merged], self.is_latin)
        )

    def _classify_pair(self, a: int, b: int, agreement_ratio: float) -> Relation:
        """Classify two forms, each of which has `agreement_ratio` unanimous rows per shared row."""
        text_a, text_b = self.texts[a], self.texts[b]
        if self.is_damaged(a) or self.is_damaged(b):
            folded_a, folded_b = self.folded_texts[a], self.folded_texts[b]
            is_fragment = _is_fragment_of(folded_a, folded_b) or _is_fragment_of(folded_b, folded_a)
            return Relation.FRAGMENT if is_fragment else Relation.UNRELATED
        if (number_a := _parse_number(text_a)) and (number_b := _parse_number(text_b)):
            if number_a == number_b:
                return Relation.SPELLING
            if not all(map(_NUMERAL_LIKE_WORD.fullmatch, (text_a, text_b))):
                return Relation.DISTINCT
        if self.greek_mask[a] and self.greek_mask[b]:
            return self._classify_greek_pair(a, b, agreement_ratio)
        normalized_a, normalized_b = self.normalized_texts[a], self.normalized_texts[b]
        is_spelling = (a, b) in self.substitutions or (
            normalized_a == normalized_b
            or (
                Indel.normalized_similarity(self.folded_texts[a], self.folded_texts[b])
                >= MIN_SIMILARITY
                and is_explained_by_rules(normalized_a, normalized_b, self.rules)
            )
        )
        if not is_spelling:
            return Relation.UNRELATED
        is_distinct = agreement_ratio >= MIN_AGREEMENT_RATIO
        if is_distinct or _DIGITS.findall(text_a) != _DIGITS.findall(text_b):
            return Relation.DISTINCT
        return Relation.SPELLING

    def _classify_greek_pair(self, a: int, b: int, agreement_ratio: float) -> Relation:
        """Classify two Greek forms. Learned rules are not used, as they would include endings."""
        text_a, text_b = self.texts[a], self.texts[b]
        if greek.are_distinct_words(text_a, text_b):
            return Relation.DISTINCT
        allows_adscript = self.adscript_mask[a if len(text_a) > len(text_b) else b]
        if greek.is_graphic_variant(text_a, text_b, allows_adscript):
            return Relation.SPELLING
        if greek.are_homophones(text_a, text_b) or (a, b) in self.substitutions:
            # Greek spelling is standardized, so a form on which all witnesses agree once is a word.
            return Relation.DISTINCT if agreement_ratio else Relation.SPELLING
        return Relation.UNRELATED

    def _find_adscript_forms(self, vocabulary: FormVocabulary) -> Mask:
        """Mark the forms that occur only in witnesses that write iota adscript."""
        evidence_mask = np.zeros(len(self.texts), bool)
        for form in np.flatnonzero(self.greek_mask).tolist():
            evidence_mask[form] = greek.has_adscript(self.texts[form])
        adscript_mask = np.ones(len(self.texts), bool)
        for forms in vocabulary.witness_forms:
            adscript_mask[forms] &= evidence_mask[forms].any()
        return adscript_mask


def _is_minor_edit(text_a: str, text_b: str) -> bool:
    max_distance = max(1, MAX_EDITED_FRACTION * max(len(text_a), len(text_b)))
    return Levenshtein.distance(text_a, text_b) <= max_distance


def _parse_number(text: str) -> str:
    """Return the value of a numeral in digits, or "" if `text` is not a numeral."""
    return text if _DIGITS.fullmatch(text) else str(parse_roman_numeral(text) or "")


def _is_fragment_of(damaged: str, intact: str) -> bool:
    """Return whether `damaged` has a lacuna, and starts and ends like `intact`."""
    pieces = damaged.split(LACUNA)
    return len(pieces) > 1 and intact.startswith(pieces[0]) and intact.endswith(pieces[-1])
