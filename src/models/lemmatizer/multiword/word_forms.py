"""Locating a multiword token's words in it, and spelling them as the token is written."""

from collections.abc import Sequence
from itertools import pairwise

from rapidfuzz.distance import Levenshtein

from ..spelling import copy_case

_OPENING_BRACKETS = "[(<⟨⌈⟦{"


def find_word_spans(token: str, words: Sequence[str]) -> list[tuple[int, int]] | None:
    """Return each word's start and end in `token`, or None if they are not its parts (du: de le).

    Only punctuation, such as a hyphen, may stand between the words.
    """
    spans, start = [], 0
    for word in words:
        while not token.startswith(word, start):
            if start >= len(token) or token[start].isalnum():
                return None
            start += 1
        spans.append((start, start := start + len(word)))
    return spans if start == len(token) else None


def restore_spelling(raw_token: str, token: str, words: Sequence[str]) -> list[str]:
    """Return `words` with the capitals, letter variants and editorial marks of `raw_token`.

    `token` is `raw_token` in lowercase and in the model's spelling, as `words` are.
    """
    if raw_token == token:
        return list(words)
    if (spans := find_word_spans(token, words)) is not None:
        offsets = _align_characters(token, raw_token)
        bounds = [0]
        for (_, end), (start, _) in pairwise(spans):
            if start > end:
                bounds += offsets[end], offsets[start - 1] + 1
            else:
                bounds += [len(raw_token[: offsets[start]].rstrip(_OPENING_BRACKETS))] * 2
        forms = [
            raw_token[start:end]
            for start, end in zip(bounds[::2], [*bounds[1::2], None], strict=True)
        ]
        if all(forms):
            return forms
    if raw_token.isupper():
        return [word.upper() for word in words]
    return [copy_case(raw_token, words[0]), *words[1:]]


def _align_characters(token: str, raw_token: str) -> list[int]:
    """Return the offset in `raw_token` of each character of `token`."""
    lowercase_token = "".join(character.lower()[0] for character in raw_token)
    return [
        min(block.dest_start + offset, block.dest_end)
        for block in Levenshtein.opcodes(token, lowercase_token)
        for offset in range(block.src_end - block.src_start)
    ]
