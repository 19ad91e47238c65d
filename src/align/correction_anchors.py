"""Locate the line or word that a correction refers to, even after the witness has been edited.

A line number becomes wrong as soon as a line is inserted above it. A correction therefore also
quotes its text and the context before and after it. If all three quotations occur together more
than once, it also states which occurrence it means, such as `2 of 3`.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property

from rapidfuzz.distance import Indel

from ..errors import MouvanceError

MAX_QUOTATION_LENGTH = 200  # In characters, for the text and for the context on each side.
# An edited text with unchanged context is still recognized at this similarity to its quotation.
MIN_EDITED_SIMILARITY = 0.7
MAX_NUMBER_DIGITS = 9

type Context = tuple[str, str]  # The quotations before and after a text.

_OCCURRENCE = re.compile(r"(\d{1,9}) of (\d{1,9})")


class AnchorIndex:
    """An index of one witness's lines or words, in which corrections are looked up.

    Args:
        witness_id: The witness's id, for error messages.
        unit: "line" or "word", which is also the prefix of the column that holds the number.
        texts: The text of each line or word, by its number.
        context_size: How many lines or words a correction quotes on each side.
    """

    def __init__(
        self, witness_id: str, unit: str, texts: Mapping[int, str], context_size: int
    ) -> None:
        self._witness_id = witness_id
        self._unit = unit
        self._texts = texts
        self._context_size = context_size
        self._numbers = list(texts)
        self._contexts_by_text: dict[str, dict[int, Context]] = {}

    @cached_property
    def _quotations(self) -> list[str]:
        return [_normalize_quotation(text) for text in self._texts.values()]

    @cached_property
    def _indices_by_text(self) -> dict[str, list[int]]:
        indices = defaultdict(list)
        for index, text in enumerate(self._quotations):
            indices[text].append(index)
        return indices

    def locate(self, row: Mapping[str, str], side: str, location: str) -> int:
        """Return the current number of the line or word that one side of `row` refers to.

        `side` is the column suffix, "a" or "b". `location` is the row's file and line, with which
        an error message starts.
        """
        number_text, text, before, after, occurrence = (
            _normalize_quotation(row.get(f"{column}_{side}", ""))
            for column in (self._unit, "text", "before", "after", "repeat")
        )
        number_text = number_text.removesuffix(".0")
        is_number = number_text.isdecimal() and len(number_text) <= MAX_NUMBER_DIGITS
        number = int(number_text) if is_number else -1
        if not (text or before or after):
            if number not in self._texts:
                unit = "verse on line" if self._unit == "line" else self._unit
                raise MouvanceError(f"{location}: {self._witness_id} has no {unit} {number_text!r}")
            return number
        if before or after:
            matches = self._find_in_context(text, (before, after), occurrence)
        elif _normalize_quotation(self._texts.get(number, "")) == text:
            return number
        else:
            matches = self._indices_by_text.get(text, [])
        if len(matches) != 1:
            cause = "is now ambiguous" if matches else "no longer matches"
            raise MouvanceError(
                f"{location}: {self._witness_id} has changed since this correction was made, and "
                f"the quotation of its {self._unit} {number_text}, {text!r}, {cause}. Delete the "
                f"row, or set {self._unit}_{side} to the current number and clear text_{side}, "
                f"before_{side} and after_{side}"
            )
        return self._numbers[matches[0]]

    def _find_in_context(self, text: str, context: Context, occurrence: str) -> Sequence[int]:
        """Return the indices at which all three quotations match or, if there are none, two do."""
        if text not in self._contexts_by_text:
            self._contexts_by_text[text] = {
                index: self._get_context(index) for index in self._indices_by_text.get(text, [])
            }
        contexts = self._contexts_by_text[text]
        exact_matches = [index for index in contexts if contexts[index] == context]
        if match := _OCCURRENCE.fullmatch(occurrence):
            ordinal, occurrence_count = map(int, match.groups())
            if len(exact_matches) == occurrence_count:
                return exact_matches[ordinal - 1 : ordinal]
            # The number of occurrences has changed, so even a single match must count as ambiguous.
            return exact_matches * 2
        if exact_matches:
            return exact_matches
        edited_matches = [
            index
            for index, quotation in enumerate(self._quotations)
            if Indel.normalized_similarity(text, quotation) >= MIN_EDITED_SIMILARITY
            and self._get_context(index) == context
        ]
        return edited_matches or [
            index
            for index, (before, after) in contexts.items()
            if before == context[0] or after == context[1]
        ]

    def _get_context(self, index: int) -> Context:
        before = self._quotations[max(index - self._context_size, 0) : index]
        after = self._quotations[index + 1 : index + 1 + self._context_size]
        return _normalize_quotation(" ".join(before)), _normalize_quotation(" ".join(after))


def _normalize_quotation(text: str) -> str:
    return " ".join(text.split())[:MAX_QUOTATION_LENGTH].strip()
