"""Add training sentences for the lemmas of homographs that the running text has too few of."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

from ....data.cleaning import fold_spelling
from ....data.sentences import LEMMA, Sentence
from ....models.lemmatizer.spelling import copy_case
from .common_words import read_entries
from .homographs import Homographs

DOCUMENT = "homograph examples"
MIN_EXAMPLE_COUNT = 10  # Of each form with each of its lemmas.


def read_example_sentences() -> Iterator[Sentence]:
    """Yield the model-written sentences, in which only the homograph has a lemma."""
    for lemma, words in read_entries(Path(__file__).with_suffix(".txt")):
        for text in " ".join(words).split(" | "):
            lemmas = tuple(lemma if form.startswith("*") else "" for form in text.split())
            yield Sentence(tuple(text.replace("*", "").split()), {LEMMA: lemmas}, DOCUMENT)


def share_contexts(
    sentences: Sequence[Sentence], homographs: Homographs, rng: Random
) -> Iterator[Sentence]:
    """Yield copies of `sentences` with a homograph in a spelling that is rare with its lemma.

    Without them, `uscon` could have only one lemma in the lexicon although `uskon` has two. In a
    copy, only the respelled token has a lemma.
    """
    folded_forms = {form: fold_spelling(form) for form in homographs}
    pair_counts: Counter[tuple[str, str]] = Counter()
    contexts: dict[tuple[str, str], dict[tuple[tuple[str, ...], int], None]] = defaultdict(dict)
    for sentence in sentences:
        for index, form in enumerate(map(str.lower, sentence.forms)):
            if form in homographs:
                pair_counts[form, sentence.lemmas[index]] += 1
                contexts[folded_forms[form], sentence.lemmas[index]][sentence.forms, index] = None
    for form, lemmas in homographs.items():
        for lemma in lemmas:
            other_contexts = [
                (forms, index)
                for forms, index in contexts[folded_forms[form], lemma]
                if forms[index].lower() != form
            ]
            missing_count = max(MIN_EXAMPLE_COUNT - pair_counts[form, lemma], 0)
            for forms, index in rng.sample(other_contexts, min(missing_count, len(other_contexts))):
                new_forms = (*forms[:index], copy_case(forms[index], form), *forms[index + 1 :])
                layer = tuple(lemma if other == index else "" for other in range(len(forms)))
                yield Sentence(new_forms, {LEMMA: layer}, DOCUMENT)
