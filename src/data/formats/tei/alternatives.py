"""Choosing among the alternatives that a TEI text gives for the same words."""

from .names import Element, get_adjacent_next, get_adjacent_previous, get_local_name, has_text
from .sections import is_in_edition

CORRECTION_BY_ORIGINAL = {"sic": "corr", "orig": "reg", "abbr": "expan"}
MENOTA_LEVELS = ("norm", "dipl", "facs", "pal")  # From the most to the least normalized.

_DEFAULT_RANK = len(MENOTA_LEVELS)
_RANK_BY_ALTERNATIVE = {
    **dict.fromkeys(("corr", "expan", "ex", "reg", "supplied"), 0),
    **{level: rank for rank, level in enumerate(MENOTA_LEVELS)},
}
_NON_ALTERNATIVES = frozenset(
    ("", "note", "am", "surplus", "desc", "certainty", "precision", "respons", "lb", "pb", "cb")
)
# An empty `corr` with one of these is a deletion. With none, it may be an unfilled template.
_DELETION_ATTRIBUTES = frozenset(("resp", "hand", "source", "cert", "type", "ana"))


def select_alternative(choice: Element) -> Element | None:
    """Return the most edited child of `choice` that is not empty, or that is a deletion."""
    selected_child, selected_rank = None, _DEFAULT_RANK + 1
    has_empty_preferred_child = False
    for child in choice:
        name = get_local_name(child)
        rank = _RANK_BY_ALTERNATIVE.get(name, _DEFAULT_RANK)
        if rank >= selected_rank or name in _NON_ALTERNATIVES:
            continue
        if not (_has_content(child) or is_editorial_deletion(child)):
            has_empty_preferred_child |= rank == 0 and name not in MENOTA_LEVELS
        elif rank == 0:
            return child
        else:
            selected_child, selected_rank = child, rank
    if has_empty_preferred_child and selected_child is not None and _is_punctuation(selected_child):
        return None  # The editor removed a sign, such as the point after an abbreviation.
    return selected_child


def is_editorial_deletion(element: Element | None) -> bool:
    """Return whether `element` is a `corr` that deliberately replaces its `sic` with nothing."""
    return (
        element is not None
        and get_local_name(element) == "corr"
        and not _DELETION_ATTRIBUTES.isdisjoint(element.keys())
        and not (len(element) or has_text(element))
    )


def is_superseded_level(level: Element) -> bool:
    """Return whether one of `MENOTA_LEVELS` has a more normalized sibling that is not empty."""
    better_levels = MENOTA_LEVELS[: MENOTA_LEVELS.index(get_local_name(level))]
    return any(
        get_local_name(sibling) in better_levels and _has_content(sibling)
        for sibling in (*level.itersiblings(), *level.itersiblings(preceding=True))
    )


def is_superseded_original(element: Element) -> bool:
    """Return whether to skip a `sic`, `orig` or `abbr` that is outside a `choice`.

    It is skipped if its correction is adjacent to it, or if it is an `orig` with only diacritics
    or punctuation.
    """
    name = get_local_name(element)
    if name == "orig" and not len(element) and _is_punctuation(element):
        return True
    if is_in_edition(element):
        return False  # EpiDoc pairs alternatives only in a `choice`.
    correction_name = CORRECTION_BY_ORIGINAL[name]
    next_element, previous_element = get_adjacent_next(element), get_adjacent_previous(element)
    if next_element is not None and get_local_name(next_element) == correction_name:
        return _has_content(next_element) or is_editorial_deletion(next_element)
    return (
        previous_element is not None
        and get_local_name(previous_element) == correction_name
        and _has_content(previous_element)
        # The preceding correction may instead belong to an original that precedes it.
        and get_local_name(previous_element.getprevious()) != name
    )


def _has_content(element: Element) -> bool:
    text = element.text
    if text and not text.isspace():
        return True
    return has_text(element) or next(element.iter("{*}gap", "{*}g", "{*}space"), None) is not None


def _is_punctuation(element: Element) -> bool:
    return not any(character.isalnum() for text in element.itertext() for character in text)  # type: ignore[union-attr]
