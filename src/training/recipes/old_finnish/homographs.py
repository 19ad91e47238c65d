"""Read the list of homographs, and the model-labelled lemmas of their occurrences."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Literal
from zlib import crc32

from ....data.sentences import LEMMA, Sentence
from .common_words import read_entries
from .corrections import TokenLemmas, read_token_lemmas
from .passages import BIBLE, Passage

type Homographs = dict[str, tuple[str, ...]]  # The lemmas of each lowercase form.
type SplitName = Literal["train", "dev", "test"]

DEV_PERCENTAGE, TEST_PERCENTAGE = 8, 12


def read_homographs() -> Homographs:
    """Return the forms whose lemma depends on the context, each with its possible lemmas."""
    entries = read_entries(Path(__file__).with_suffix(".txt"))
    return {form: tuple(lemmas.split()) for lemmas, forms in entries for form in forms}


def read_homograph_labels() -> TokenLemmas:
    """Return the lemmas of the occurrences that were labelled in their sentences."""
    return read_token_lemmas(Path(__file__).with_name("homograph_labels.txt"))


def assign_split(passage: Passage, labels: TokenLemmas) -> SplitName:
    """Return the split of `passage`.

    A hash of the ID puts some of the passages that have `labels` in the test split, and some such
    verses in the development split. Held-out quotations are the rest of the development split.
    """
    percentile, is_labelled = crc32(passage.id.encode()) % 100, passage.id in labels
    if is_labelled and percentile >= 100 - TEST_PERCENTAGE:
        return "test"
    is_dev_verse = is_labelled and passage.source == BIBLE and percentile < DEV_PERCENTAGE
    return "dev" if is_dev_verse or passage.is_held_out else "train"


def build_test_sentences(passages: Sequence[Passage], labels: TokenLemmas) -> Iterator[Sentence]:
    """Yield a sentence for each label in the test split, with only that token annotated.

    Its document is the passage's source followed by `/majority` or `/minority`, according to
    whether the lemma is the first one that homographs.txt lists for the form.
    """
    homographs = read_homographs()
    for passage in passages:
        if assign_split(passage, labels) == "test":
            yield from _build_passage_sentences(passage, labels[passage.id], homographs)


def _build_passage_sentences(
    passage: Passage, lemmas: Mapping[int, str], homographs: Homographs
) -> Iterator[Sentence]:
    for index, lemma in lemmas.items():
        if lemma:
            layer = [""] * len(passage.forms)
            layer[index] = lemma
            is_majority = lemma == homographs[passage.forms[index].lower()][0]
            document = f"{passage.source}/{'majority' if is_majority else 'minority'}"
            yield Sentence(tuple(passage.forms), {LEMMA: tuple(layer)}, document)
