"""Recognizing page numbers, running titles and catchwords on pages whose zones have no types.

OCR programs rarely type their zones. Each rule here needs a line that is alone in its zone and at
the top or bottom of its page, so a line within a column of text is never affected.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain, zip_longest

from ...cleaning import clean_verse
from ...tokens import has_final_hyphen
from .layout import TEXT_ROLES, Page, Role, TextLine

_PAGE_NUMBER = re.compile(r"[\W_]*(?:\d{1,4}\s?[rv]?|(?=[ivx])x{0,4}(?:ix|iv|v?i{0,3}))[\W_]*")
# A running title recurs on at least this many pages. Rectos and versos may have different ones.
_MIN_RUNNING_TITLE_COUNT = 3


def assign_forme_work_roles(pages: Sequence[Page]) -> None:
    """Set, in place, the role of each untyped line that is not part of the text."""
    headers = [_list_outer_lines(page, is_top=True) for page in pages]
    footers = [_list_outer_lines(page, is_top=False) for page in pages]
    for line in chain(*headers, *footers):
        if _PAGE_NUMBER.fullmatch(line.text):
            line.role = Role.PAGE_NUMBER
    # Cleaning removes a page number that shares its line with the title.
    titles = {line: clean_verse(line.text) for line in chain(*headers) if not line.role}
    title_counts = Counter(titles.values())
    for line, title in titles.items():
        if title_counts[title] >= _MIN_RUNNING_TITLE_COUNT:
            line.role = Role.RUNNING_TITLE
    for page, footer, next_page in zip_longest(pages, footers, pages[1:]):
        if any(_is_catchword(line, page, next_page) for line in footer):
            for line in footer:  # The catchword shares its row with the signature.
                line.role = line.role or Role.QUIRE_MARK


def _list_outer_lines(page: Page, is_top: bool) -> list[TextLine]:
    """Return the untyped lines in the top or bottom row of `page`, if each is a whole zone."""
    boxes = {line: line.box for line in page.lines if line.text and line.box}
    line_counts = Counter(line.zone for line in boxes)
    if max(line_counts.values(), default=0) < 2:  # Zones then do not separate text from the rest.
        return []
    centres = [(box.top + box.bottom) / 2 for box in boxes.values()]
    row_centre = min(centres) if is_top else max(centres)
    row = [line for line, box in boxes.items() if box.top <= row_centre <= box.bottom]
    if any(line_counts[line.zone] > 1 for line in row):
        return []
    return [line for line in row if not line.role]


def _is_catchword(line: TextLine, page: Page, next_page: Page | None) -> bool:
    """Return whether `line` is one word on the right that is broken, or starts `next_page`."""
    word = clean_verse(line.text)
    boxes = [other.box for other in page.lines if other.box]
    page_centre = (min(box.left for box in boxes) + max(box.right for box in boxes)) / 2
    if not (word and " " not in word and line.box and line.box.left > page_centre):
        return False
    if not next_page:
        return has_final_hyphen(line.text)
    next_lines = (other for other in next_page.lines if other.role in (None, *TEXT_ROLES))
    next_texts = filter(None, (clean_verse(other.text) for other in next_lines))
    return next(next_texts, "").startswith(word)
