"""Counting the forms, lemmas and analyses of a text. `LexiconTables` packs them for inference."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from ...data.sentences import MSD, NORM, POS, Sentence, iterate_annotated_tokens

LAYERS = (POS, MSD, NORM)
# A capital letter after one of these tokens is no evidence about the word's lemma.
SENTENCE_OPENERS = frozenset('.!?:«»“”"‘—–-')

type NestedCounts = dict[str, dict[str, int]]


def mark_mid_sentence_capitals(words: Sequence[str]) -> list[bool]:
    """Return for each word whether it is capitalised for another reason than its position."""
    return [
        word[:1].isupper() and previous_word not in SENTENCE_OPENERS
        for previous_word, word in zip((".", *words), words, strict=False)
    ]


@dataclass
class LexiconCounts:
    # Lowercase form -> lemma -> count.
    forms: NestedCounts = field(default_factory=dict)
    # Lemma -> count, from the word lists of `data.words`.
    listed_lemmas: dict[str, int] = field(default_factory=dict)
    # Lowercase form and lemma -> values of LAYERS -> count. Both keys are joined by tabs.
    analyses: NestedCounts = field(default_factory=dict)
    # Lemma -> count, among the forms that are capitalised in mid-sentence.
    mid_sentence_lemmas: dict[str, int] = field(default_factory=dict)
    # Capitalised lemma -> count, among the lowercase forms.
    capitalised_lemmas: dict[str, int] = field(default_factory=dict)
    # Whether a lemma may be its token with all editorial marks, as for a fragment.
    has_verbatim_lemmas: bool = False

    @classmethod
    def from_sentences(
        cls, sentences: Sequence[Sentence], listed_lemmas: dict[str, int]
    ) -> LexiconCounts:
        form_lemma_pairs = (
            (form.lower(), lemma) for form, lemma in iterate_annotated_tokens(sentences)
        )
        analyses = (
            (f"{form.lower()}\t{lemma}", "\t".join(values))
            for sentence in sentences
            if len(sentence.layers) > 1
            for form, lemma, *values in zip(
                sentence.forms, sentence.lemmas, *map(sentence.get_layer, LAYERS), strict=True
            )
            if lemma and any(values)
        )
        mid_sentence_lemmas = Counter(
            lemma
            for sentence in sentences
            for lemma, is_capitalised in zip(
                sentence.lemmas, mark_mid_sentence_capitals(sentence.forms), strict=True
            )
            if is_capitalised and lemma
        )
        capitalised_lemmas = Counter(
            lemma
            for form, lemma in iterate_annotated_tokens(sentences)
            if form.islower() and lemma != lemma.lower()
        )
        return cls(
            _count_pairs(form_lemma_pairs),
            listed_lemmas,
            _count_pairs(analyses),
            dict(mid_sentence_lemmas),
            dict(capitalised_lemmas),
        )

    def __add__(self, other: LexiconCounts) -> LexiconCounts:
        return LexiconCounts(
            _add_nested_counts(self.forms, other.forms),
            self.listed_lemmas | other.listed_lemmas,
            _add_nested_counts(self.analyses, other.analyses),
            _add_counts(self.mid_sentence_lemmas, other.mid_sentence_lemmas),
            _add_counts(self.capitalised_lemmas, other.capitalised_lemmas),
            self.has_verbatim_lemmas,
        )


def _count_pairs(pairs: Iterable[tuple[str, str]]) -> NestedCounts:
    counts: NestedCounts = {}
    for (key, value), count in Counter(pairs).items():
        counts.setdefault(key, {})[value] = count
    return counts


def _add_counts(first: dict[str, int], second: dict[str, int]) -> dict[str, int]:
    return dict(Counter(first) + Counter(second))


def _add_nested_counts(first: NestedCounts, second: NestedCounts) -> NestedCounts:
    return first | {key: _add_counts(first.get(key, {}), counts) for key, counts in second.items()}
