"""Attaching each drop capital, which is transcribed as a line of its own, to the word it starts."""

from collections import Counter

from ..styled_text import StyledText
from .layout import Box, Page, Role, TextLine

# A longer line that is typed as a drop capital is a line of text that starts with one.
_MAX_CAPITAL_LENGTH = 3


def attach_drop_capitals(page: Page) -> None:
    """Move the drop capitals of `page` to the start of their lines, in place."""
    line_counts = Counter(line.zone for line in page.lines)
    for capital in list(page.lines):
        is_typed = capital.role is Role.DROP_CAPITAL
        if is_typed and len(capital.text) <= _MAX_CAPITAL_LENGTH:
            line = _find_adjacent_line(page, capital) or _find_next_line(page, capital)
        elif not capital.role and line_counts[capital.zone] == len(capital.text) == 1:
            # Without a type, only a capital beside a line that starts in lower case qualifies.
            line = _find_adjacent_line(page, capital) if capital.text.isupper() else None
            if not (line and line.text[0].islower()):
                continue
        else:
            continue
        if line:
            is_repeated = line.text.startswith(capital.text)
            line.content = (StyledText() if is_repeated else capital.content) + line.content
        if line or not capital.text:
            page.lines.remove(capital)


def _can_follow_capital(line: TextLine) -> bool:
    if line.role is Role.DROP_CAPITAL:
        return len(line.text) > _MAX_CAPITAL_LENGTH
    return line.role in (None, Role.TEXT, Role.HEADING) and bool(line.text)


def _find_adjacent_line(page: Page, capital: TextLine) -> TextLine | None:
    """Return the topmost line that starts directly to the right of `capital`, if any."""
    has_own_zone = capital.zone.role is Role.DROP_CAPITAL and capital.zone.box
    capital_box = capital.zone.box if has_own_zone else capital.box
    if not capital_box:
        return None
    top_by_line = {
        line: line.box.top
        for line in page.lines
        if line is not capital and line.box and _can_follow_capital(line)
        if _starts_beside(line.box, capital_box)
    }
    return min(top_by_line, key=top_by_line.__getitem__, default=None)


def _starts_beside(line: Box, capital: Box) -> bool:
    max_gap = max(capital.right - capital.left, line.bottom - line.top)
    return (
        capital.top <= (line.top + line.bottom) / 2 <= capital.bottom
        and (capital.left + capital.right) / 2 < line.left <= capital.right + max_gap
    )


def _find_next_line(page: Page, capital: TextLine) -> TextLine | None:
    return next(filter(_can_follow_capital, page.lines[page.lines.index(capital) + 1 :]), None)
