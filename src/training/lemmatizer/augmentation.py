"""Random changes to the network's examples, which make it generalize to unseen words."""

from collections.abc import Sequence
from itertools import takewhile

import numpy as np

from ...models.lemmatizer.alphabet import FIRST_CHARACTER, SEPARATOR, UNKNOWN
from ...models.lemmatizer.networks.batch import Example

MASKED_EXAMPLE_FRACTION = 0.02
KEPT_STEM_LENGTH = 2  # The end of a stem shows its inflection class, so it is not replaced.


def augment_examples(examples: list[Example], rate: float, rng: np.random.Generator) -> None:
    """Apply each change in place. `rate` is the probability of the first two in each example."""

    def sample_indices(probability: float) -> list[int]:
        return np.flatnonzero(rng.random(len(examples)) < probability).tolist()

    for index in sample_indices(rate):
        examples[index] = remove_neighbours(examples[index])
    for index in sample_indices(rate):
        donor_stem = find_stem(examples[rng.integers(len(examples))])
        examples[index] = replace_stem(examples[index], donor_stem, rng)
    for index in sample_indices(MASKED_EXAMPLE_FRACTION):
        examples[index] = mask_character(examples[index], rng)


def remove_neighbours(example: Example) -> Example:
    """Blank the neighbouring words, by which the network could otherwise recognize the example."""
    start, end = example.focus_start, example.focus_start + example.focus_length
    left, right = (
        [symbol for symbol in symbols if symbol == SEPARATOR]
        for symbols in (example.source[:start], example.source[end:])
    )
    source = [*left, *example.source[start:end], *right]
    return example._replace(source=source, focus_start=len(left))


def find_stem(example: Example) -> list[int]:
    """Return the longest prefix that the form shares with each of its targets."""
    words = [
        example.source[example.focus_start + 1 :],
        *filter(None, (example.lemma, example.norm)),
    ]
    columns = takewhile(lambda symbols: len(set(symbols)) == 1, zip(*words, strict=False))
    return [symbols[0] for symbols in columns]


def replace_stem(example: Example, donor_stem: Sequence[int], rng: np.random.Generator) -> Example:
    """Invent a word by replacing the start of the stem (cf. Anastasopoulos and Neubig 2019)."""
    length, start = len(find_stem(example)) - KEPT_STEM_LENGTH, example.focus_start + 1
    if length <= 0 or not donor_stem:
        return example
    prefix = list(donor_stem[: int(rng.integers(1, length + 2))])
    return Example(
        [*example.source[:start], *prefix, *example.source[start + length :]],
        example.focus_start,
        example.focus_length + len(prefix) - length,
        *(
            [*prefix, *target[length:]] if target else []
            for target in (example.lemma, example.norm)
        ),
    )


def mask_character(example: Example, rng: np.random.Generator) -> Example:
    """Replace one character with UNKNOWN throughout, so that the network learns to copy it."""
    masked_symbol = int(rng.choice(example.lemma or [UNKNOWN]))
    is_copied = example.source.count(masked_symbol) >= example.lemma.count(masked_symbol)
    if masked_symbol < FIRST_CHARACTER or not is_copied:
        return example
    source, lemma, norm = (
        [UNKNOWN if symbol == masked_symbol else symbol for symbol in symbols]
        for symbols in (example.source, example.lemma, example.norm)
    )
    return example._replace(source=source, lemma=lemma, norm=norm)
