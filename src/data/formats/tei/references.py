"""Joining the numbers of a citation's levels, some of which may already include the others."""

import re
from typing import NamedTuple

DEFAULT_DELIMITER = "."

_DIGITS = re.compile(r"\d+")


class Reference(NamedTuple):
    """An element's part of a citation, and the delimiter that precedes it."""

    number: str
    delimiter: str = DEFAULT_DELIMITER


def is_subdivision(number: str, outer_number: str) -> bool:
    """Return whether `number` is `outer_number` with a letter, as Stephanus's 17a is of 17."""
    return outer_number.isdecimal() and number[:-1] == outer_number and number[-1].isalpha()


def join_citation(prefix: str, last_number: str, reference: Reference) -> str:
    """Append `reference` to `prefix`, which ends in `last_number`, without repeating any level."""
    number, delimiter = reference
    if not prefix:
        return number
    if not number.isdecimal():
        if _starts_with_citation(number, prefix):
            return number
        if _starts_with_citation(number, last_number):
            return prefix.removesuffix(last_number) + number
        # A compound such as B04K1V2 names its book and chapter.
        outer_numbers = [digits.lstrip("0") for digits in _DIGITS.findall(number)[:-1]]
        if number[0].isalpha() and last_number.lstrip("0") in outer_numbers:
            return number
    return prefix.removesuffix(DEFAULT_DELIMITER) + delimiter + number


def _starts_with_citation(number: str, citation: str) -> bool:
    """Return whether `number` extends `citation`, as 1.7 extends 1 and B04K1 extends B04."""
    remainder = number.removeprefix(citation)
    if remainder == number or len(remainder) < len(".1"):
        return False
    is_compound = citation[0].isalpha() and citation[-1].isdecimal()
    return remainder[0] in ".:,_ " or (is_compound and remainder[0].isalpha())
