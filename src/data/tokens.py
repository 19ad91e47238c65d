"""Tokenization, and detection of words that are hyphenated across a line break."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

import regex

from .cleaning import HYPHENS, WORD_INTERNAL_PUNCTUATION
from .documents import Line

_LETTER = r"[\p{L}\p{M}\p{N}\p{Co}]"
_OPENING_BRACKET = r"[\[(<⟨⌈⟦{]"
_CLOSING_BRACKET = r"[\])>⟩⌉⟧}]"
_INTERNAL_PUNCTUATION = rf"[{regex.escape(WORD_INTERNAL_PUNCTUATION)}\p{{Cf}}]"
_TOKEN = regex.compile(
    rf"""
    # A number with separators: 1.5
    \d+(?:[.,]\d+)+
    # A scribal numeral: .iii.
    | (?<!{_LETTER}|\.)(?:[.·](?i:[ivxlcdmj]+))+[.·](?!\p{{Ll}})
    # A word. It includes an opening bracket that closes inside it: [J]umala
    | (?:{_OPENING_BRACKET}(?={_LETTER}+{_CLOSING_BRACKET}{_LETTER}))?
      {_LETTER}+
      # It continues after internal punctuation: ylös-nousi, p:n, Ih[mi]sen
      (?:(?!--)(?::|{_INTERNAL_PUNCTUATION}+(?:\n{_OPENING_BRACKET}?)?){_LETTER}+)*
      # It includes a closing bracket that opened inside it: Herra[n]
      (?:(?={_CLOSING_BRACKET})(?<={_LETTER}{_OPENING_BRACKET}{_LETTER}+).)?
    # Any other visible character
    | [^\s\p{{Cf}}]
    """,
    regex.VERBOSE,
)
_FINAL_HYPHEN = regex.compile(rf"(?<={_LETTER}|{_CLOSING_BRACKET})[{HYPHENS}\xad]$")
# A hyphen before a conjunction replaces the second part of a compound: kirkko- ja koulu.
_CONJUNCTION = regex.compile(r"(?:ja|ia|tai|eli|sekä|ning|või|och|eller|[uv]nd|oder|and)(?:\s|$)")
_NON_WHITESPACE_RUN = regex.compile(r"(\S+)(\s*)")


class Word(NamedTuple):
    """A whitespace-delimited word."""

    text: str  # Includes adjacent punctuation, and a newline where the word crosses a line break.
    line: Line  # The line in which the word starts.
    start: int  # The character offset in `line.text`.


def has_letter(text: str) -> bool:
    return any(map(str.isalpha, text))


def find_elisions(forms: Iterable[str]) -> set[str]:
    """Return the `forms` that end in an apostrophe, such as l'."""
    return {form for form in forms if form.endswith("'")}


def tokenize(text: str, elisions: Collection[str] = ()) -> list[str]:
    """Split `text` into words, numbers and punctuation marks.

    `elisions` are lower-case words that end in an apostrophe, such as "l'". Each is split from
    the word that follows it.
    """
    tokens = _TOKEN.findall(text)
    if not elisions or ("'" not in text and "’" not in text):
        return tokens
    split_tokens = []
    for token in tokens:
        elision_end = token.replace("’", "'").find("'") + 1
        if 0 < elision_end < len(token) and f"{token[: elision_end - 1].lower()}'" in elisions:
            split_tokens += [token[:elision_end], *tokenize(token[elision_end:], elisions)]
        else:
            split_tokens.append(token)
    return split_tokens


def find_token_starts(text: str, tokens: Iterable[str]) -> list[int]:
    """Return the character offset in `text` of each of `tokens`, which must be in text order."""
    starts = []
    previous_end = 0
    for token in tokens:
        start = text.index(token, previous_end)
        starts.append(start)
        previous_end = start + len(token)
    return starts


def has_final_hyphen(text: str) -> bool:
    return bool(_FINAL_HYPHEN.search(text[-2:]))


def is_word_continued(line: str, next_line: str) -> bool:
    """Return whether the last word of `line` continues at the start of `next_line`."""
    if not (has_final_hyphen(line) and has_letter(next_line.lstrip("[(⟨")[:1])):
        return False
    if line[-1] in "¬\xad":  # These two characters only ever mark a word break.
        return True
    is_all_capitals = line[-2].isupper() and next_line[:2].isupper()
    is_new_word = next_line[0].isupper() and not is_all_capitals
    return not (is_new_word or _CONJUNCTION.match(next_line))


def iterate_words(lines: Iterable[Line]) -> Iterator[Word]:
    """Yield the whitespace-delimited words of `lines`, joining those split by a line break."""
    pending_word: Word | None = None
    for line in lines:
        for match in _NON_WHITESPACE_RUN.finditer(line.text):
            if (
                pending_word
                and not match.start()
                and is_word_continued(pending_word.text, line.text)
            ):
                pending_word = pending_word._replace(text=f"{pending_word.text}\n{match[1]}")
                continue
            if pending_word:
                yield pending_word
            pending_word = Word(match[1], line, match.start())
    if pending_word:
        yield pending_word
