"""Splitting annotated sentences into a remaining set and a held-out set."""

import random
from collections import Counter
from collections.abc import Sequence
from fnmatch import fnmatch
from itertools import pairwise
from typing import Any

from ...errors import MouvanceError
from ..sentences import Sentence

SPLIT_SEED = 0  # Independent of the run's seed, so that all runs are compared on the same text.
MAX_PASSAGE_LEMMA_COUNT = 200
# A random held-out set may be this many times larger or smaller than its target size.
MAX_OVERSHOOT_FACTOR = 1.5
MAX_UNDERSHOOT_FACTOR = 3
_EXAMPLE_DOCUMENT_COUNT = 10  # The number of documents that an error message lists.


def hold_out_documents(
    sentences: list[Sentence], patterns: Sequence[str]
) -> tuple[list[Sentence], list[Sentence]]:
    """Return (remaining, held-out) sentences, holding out the documents that match `patterns`."""
    documents = {sentence.document for sentence in sentences}
    held_out_documents = set()
    for pattern in patterns:
        matching_documents = {document for document in documents if fnmatch(document, pattern)}
        if not matching_documents:
            examples = ", ".join(sorted(documents)[:_EXAMPLE_DOCUMENT_COUNT])
            raise MouvanceError(
                f"no document matches {pattern}; the corpus's documents include {examples}"
            )
        held_out_documents |= matching_documents
    held_out_mask = [sentence.document in held_out_documents for sentence in sentences]
    return _partition_sentences(sentences, held_out_mask)


def hold_out_fraction(
    sentences: list[Sentence], fraction: float
) -> tuple[list[Sentence], list[Sentence]]:
    """Return (remaining, held-out) sentences, holding out about `fraction` of the lemmas.

    Whole documents are held out if their sizes allow it, and otherwise passages.
    """
    target_count = fraction * sum(map(_count_lemmas, sentences))
    documents = [sentence.document for sentence in sentences]
    held_out_mask = _sample_groups(sentences, documents, target_count)
    if not any(held_out_mask):
        passage_lemma_count = max(1, min(MAX_PASSAGE_LEMMA_COUNT, int(target_count)))
        sentences = [
            passage
            for sentence in sentences
            for passage in _split_into_passages(sentence, passage_lemma_count)
        ]
        held_out_mask = _sample_groups(sentences, range(len(sentences)), max(target_count, 1))
    if all(held_out_mask):
        raise MouvanceError(
            "data.train is too small to hold out a development set; specify data.dev"
        )
    return _partition_sentences(sentences, held_out_mask)


def _count_lemmas(sentence: Sentence) -> int:
    return sum(map(bool, sentence.lemmas))


def _split_into_passages(sentence: Sentence, lemma_count: int) -> list[Sentence]:
    """Split `sentence` into passages of `lemma_count` lemmas, not counting unannotated tokens."""
    lemma_indices = [index for index, lemma in enumerate(sentence.lemmas) if lemma]
    boundaries = [0, *lemma_indices[lemma_count::lemma_count], len(sentence.forms)]
    return [sentence.slice_tokens(slice(start, end)) for start, end in pairwise(boundaries)]


def _sample_groups(
    sentences: list[Sentence], groups: Sequence[Any], target_count: float
) -> list[bool]:
    """Return a mask over `sentences` that selects random groups with about `target_count` lemmas.

    `groups` has the group of each sentence. The mask is all False if the groups are too large to
    approximate the target.
    """
    lemma_counts: Counter[Any] = Counter()
    for sentence, group in zip(sentences, groups, strict=True):
        lemma_counts[group] += _count_lemmas(sentence)
    selected_groups = set()
    selected_count = 0
    max_count = MAX_OVERSHOOT_FACTOR * target_count
    for group in random.Random(SPLIT_SEED).sample(sorted(lemma_counts), len(lemma_counts)):
        if selected_count < target_count and selected_count + lemma_counts[group] <= max_count:
            selected_groups.add(group)
            selected_count += lemma_counts[group]
    is_large_enough = selected_count >= target_count / MAX_UNDERSHOOT_FACTOR
    return [is_large_enough and group in selected_groups for group in groups]


def _partition_sentences(
    sentences: list[Sentence], held_out_mask: list[bool]
) -> tuple[list[Sentence], list[Sentence]]:
    remaining_sentences: list[Sentence] = []
    held_out_sentences: list[Sentence] = []
    for sentence, is_held_out in zip(sentences, held_out_mask, strict=True):
        (held_out_sentences if is_held_out else remaining_sentences).append(sentence)
    return remaining_sentences, held_out_sentences
