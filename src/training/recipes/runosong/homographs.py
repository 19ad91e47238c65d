"""Read the model-labelled occurrences of homographs in homograph_labels/.

A homograph is a word that has more than one lemma in the training split.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ....data.documents import Poem
from ....data.files import read_lines
from ....data.sentences import LEMMA, Sentence, iterate_tokens
from ....errors import MouvanceError
from ..old_finnish.sources import read_treebank_sentences
from .verses import Verse, VerseId, iterate_verse_texts

LABEL_DIRECTORY = Path(__file__).with_name("homograph_labels")
TRAIN, DEVELOPMENT, TEST = SPLIT_NAMES = ("train", "development", "test")


class Label(NamedTuple):
    word_index: int  # In `Verse.words`.
    word: str
    lemma: str


type Labels = dict[VerseId, list[Label]]


def read_labels(split_name: str) -> Labels:
    labels: Labels = {}
    for line in read_lines(LABEL_DIRECTORY / f"{split_name}.txt"):
        if not line.startswith("#"):
            poem_id, verse_number, word_number, word, lemma = line.split()
            label = Label(int(word_number) - 1, word, lemma)
            labels.setdefault((poem_id, int(verse_number)), []).append(label)
    return labels


def collect_candidate_lemmas(labels: Labels) -> dict[str, list[str]]:
    """Return the lemmas that each word has in `labels`."""
    lemmas_by_word: dict[str, set[str]] = defaultdict(set)
    for verse_labels in labels.values():
        for _, word, lemma in verse_labels:
            lemmas_by_word[word].add(lemma)
    return {word: sorted(lemmas) for word, lemmas in lemmas_by_word.items()}


def list_word_lemmas(verse: Verse, labels: Sequence[Label]) -> list[str]:
    """Return the lemma in `labels` for each of `verse.words`, or "" for an unlabelled word."""
    lemmas = [""] * len(verse.words)
    for index, word, lemma in labels:
        if verse.words[index : index + 1] != (word,):
            poem_id, verse_number = verse.id
            raise MouvanceError(
                f"word {index + 1} of verse {verse_number} of {poem_id} is not {word!r}, as it is "
                f"in {LABEL_DIRECTORY.name}: the corpus differs from the one that was labelled"
            )
        lemmas[index] = lemma
    return lemmas


def build_labelled_sentences(poems: Sequence[Poem], labels: Labels) -> list[Sentence]:
    """Return the verses of `poems` that are in `labels`, with only those lemmas."""
    texts = iterate_verse_texts(poems)
    verses = (Verse.from_text(verse_id, text) for verse_id, text in texts if verse_id in labels)
    return [verse.build_sentence(list_word_lemmas(verse, labels[verse.id])) for verse in verses]


def read_treebank_examples(candidate_lemmas: Mapping[str, Sequence[str]]) -> Iterator[Sentence]:
    """Yield the modern Finnish sentences that contain a homograph, with only its lemma.

    The treebanks' conventions differ from the model's, so only `candidate_lemmas` are accepted.
    """
    for sentence in read_treebank_sentences():
        lemmas = tuple(
            lemma if lemma in candidate_lemmas.get(form.lower(), ()) else ""
            for form, lemma in iterate_tokens([sentence])
        )
        if any(lemmas):
            yield Sentence(sentence.forms, {LEMMA: lemmas}, sentence.document)
