"""Detecting whether a TEI text uses whitespace to mark the line breaks between words."""

from .names import Element

MIN_SPACED_BREAK_COUNT = 10
# Transcriptions with this convention break a word at up to a quarter of their lines.
MIN_SPACED_BREAK_FRACTION = 2 / 3


def has_spaced_breaks(document: Element) -> bool:
    """Return whether most `lb` elements have adjacent whitespace, so that the rest divide words."""
    is_spaced = [_is_spaced(lb) for lb in document.iter("{*}lb") if lb.get("break") != "no"]
    min_count = max(MIN_SPACED_BREAK_COUNT, MIN_SPACED_BREAK_FRACTION * len(is_spaced))
    return sum(is_spaced) >= min_count


def _is_spaced(line_break: Element) -> bool:
    sibling = line_break.getprevious()
    previous_text = line_break.getparent().text if sibling is None else sibling.tail  # type: ignore[union-attr]
    return (previous_text or "")[-1:].isspace() or (line_break.tail or "")[:1].isspace()
