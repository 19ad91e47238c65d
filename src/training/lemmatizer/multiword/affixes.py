"""Deriving the affixes of the training text's multiword tokens."""

from collections import Counter
from collections.abc import Collection, Sequence
from difflib import SequenceMatcher
from itertools import pairwise

from ....models.lemmatizer.multiword.segmentation import LEFT, RIGHT, Affix
from ....models.lemmatizer.multiword.word_forms import find_word_spans

MIN_SHARED_HOST_LENGTH = 2  # In characters that a contracted token has in common with its host.

type SplitToken = tuple[str, tuple[str, ...]]  # A token and its words.


def derive_affixes(split_tokens: Collection[SplitToken]) -> dict[SplitToken, list[Affix]]:
    """Return each token's affixes. Its host is the word that occurs in the fewest tokens."""
    token_counts = Counter(word for _, words in split_tokens for word in words)
    affixes = {}
    for token, words in split_tokens:
        host = min(words, key=lambda word: (token_counts[word], -len(word)))
        affixes[token, words] = _cut_affixes(token, words, words.index(host))
    return affixes


def _cut_affixes(token: str, words: Sequence[str], host_index: int) -> list[Affix]:
    if (spans := find_word_spans(token, words)) is None:
        return _cut_contracted_affixes(token, words, host_index)
    separators = [token[end:start] for (_, end), (start, _) in pairwise(spans)]
    if all(separators):
        return [Affix(LEFT, separator, ()) for separator in separators]
    return [
        Affix(LEFT, token[start:next_start], (words[index],))
        if index < host_index
        else Affix(RIGHT, token[end:next_end], (words[index + 1],))
        for index, ((start, end), (next_start, next_end)) in enumerate(pairwise(spans))
    ]


def _cut_contracted_affixes(token: str, words: Sequence[str], host_index: int) -> list[Affix]:
    """Return the text on each side of the host's letters, or [] if it spells no other word."""
    host = words[host_index]
    start, host_start, length = SequenceMatcher(None, token, host).find_longest_match()
    affixes = [
        Affix(LEFT, token[:start], words[:host_index], host[:host_start]),
        Affix(RIGHT, token[start + length :], words[host_index + 1 :], host[host_start + length :]),
    ]
    affixes = [affix for affix in affixes if affix.spelling or affix.words or affix.host_letters]
    is_regular = all(affix.spelling and affix.words for affix in affixes)
    return affixes if is_regular and length >= MIN_SHARED_HOST_LENGTH else []
