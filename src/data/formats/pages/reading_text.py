"""Converting a sequence of pages to lines of reading text, labelled with their page and line."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from unicodedata import normalize

import regex

from ...cleaning import HYPHENS
from ...documents import HEADING, VERSE, Line
from ...tokens import has_final_hyphen, has_letter, is_word_continued
from .drop_capitals import attach_drop_capitals
from .forme_work import assign_forme_work_roles
from .layout import TEXT_ROLES, Page, Role, TextLine

_MAX_EXAMPLE_LENGTH = 30
_BREAK_SIGNS = f"{HYPHENS}\xad"
_DETACHED_BREAK_SIGN = re.compile(r" (?=[¬\xad]$)")
# From the first letter or digit of a word to its last.
_WORD_CORE = regex.compile(r"\w(?:\S*\w)?")


def build_lines(pages: Sequence[Page]) -> tuple[list[Line], list[str]]:
    """Return the text and headings of `pages`, and a notice for each role of the other lines."""
    assign_forme_work_roles(pages)
    label_by_line: dict[TextLine, str] = {}
    skipped_texts: dict[Role, list[str]] = defaultdict(list)
    for page, page_name in zip(pages, _list_page_names(pages), strict=True):
        attach_drop_capitals(page)
        line_number = 0
        for line in page.lines:
            if line.role is None or line.role in TEXT_ROLES:
                line_number += 1
                label_by_line[line] = f"{page_name}.{line_number}"
            elif line.text:
                skipped_texts[line.role].append(line.text)
    _join_broken_words([line for line in label_by_line if has_letter(line.text)])
    lines = [
        Line(pos, line.text, _get_kind(line), label, line.content.marks)
        for pos, (line, label) in enumerate(label_by_line.items(), 1)
        if line.text
    ]
    return lines, [_describe_skipped_texts(*item) for item in skipped_texts.items()]


def _get_kind(line: TextLine) -> str:
    return HEADING if line.role is Role.HEADING else VERSE


def _list_page_names(pages: Sequence[Page]) -> list[str]:
    """Name each page by its declared number if that is unique, and otherwise by its file."""
    label_counts = Counter(page.label for page in pages)
    page_counts = Counter(page.path for page in pages)
    page_numbers: Counter[Path] = Counter()
    names = []
    for page in pages:
        page_numbers[page.path] += 1
        if label_counts[page.label] == 1 and any(map(str.isalnum, page.label)):
            names.append(page.label.strip())
        elif page_counts[page.path] == 1:
            names.append(page.path.stem)
        else:
            names.append(f"{page.path.stem}.{page_numbers[page.path]}")
    return [normalize("NFC", name) for name in names]


def _join_broken_words(lines: Sequence[TextLine]) -> None:
    """Move the second part of each broken word to the line where the word starts, in place."""
    # Kept by kind, because a rubric may stand between the parts of a word.
    previous_line_by_kind: dict[str, TextLine] = {}
    for line in lines:
        if match := _DETACHED_BREAK_SIGN.search(line.text):
            line.content = line.content.replace_span(*match.span(), "")
        kind = _get_kind(line)
        if previous_line := previous_line_by_kind.get(kind):
            _join_broken_word(previous_line, line)
        if line.text:
            previous_line_by_kind[kind] = line
        if kind == VERSE:
            previous_line_by_kind.pop(HEADING, None)


def _join_broken_word(line: TextLine, next_line: TextLine) -> None:
    next_text = next_line.text.lstrip(_BREAK_SIGNS)  # Some prints repeat the hyphen.
    if not (next_text and (line.is_word_broken or is_word_continued(line.text, next_text))):
        return
    start = len(next_line.text) - len(next_text)
    end = start + len(next_text.partition(" ")[0])
    content = line.content[:-1] if has_final_hyphen(line.text) else line.content
    content += next_line.content[start:end]
    whole_word = _WORD_CORE.search(line.whole_word)
    joined_word = _WORD_CORE.search(content.text, content.text.rfind(" ") + 1)
    if whole_word and joined_word and whole_word[0] != joined_word[0]:
        content = content.replace_span(*joined_word.span(), whole_word[0])
    line.content = content.normalize()
    next_line.content = next_line.content[end + 1 :]
    # If nothing remains of `next_line`, the word may continue in a third line.
    line.is_word_broken = next_line.is_word_broken and not next_line.text
    line.whole_word = next_line.whole_word if line.is_word_broken else ""


def _describe_skipped_texts(role: Role, texts: list[str]) -> str:
    example = texts[0][:_MAX_EXAMPLE_LENGTH] + "…" * (len(texts[0]) > _MAX_EXAMPLE_LENGTH)
    remainder = f" and {len(texts) - 1:,} more" if len(texts) > 1 else ""
    return f"skipped {role}: “{example}”{remainder}"
