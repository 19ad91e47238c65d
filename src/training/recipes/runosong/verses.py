"""The tokenized verses that the recipe labels."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ....data.cleaning import normalize_typography
from ....data.documents import Poem
from ....data.sentences import LEMMA, Sentence
from ....data.tokens import tokenize
from .labelling import strip_phonetic_marks

type VerseId = tuple[str, int]  # The poem's id, and the verse's number in the poem, from 1.


class Verse(NamedTuple):
    id: VerseId
    forms: tuple[str, ...]  # The tokens as written.
    words: tuple[str, ...]  # The non-empty results of `strip_phonetic_marks` for `forms`.

    @classmethod
    def from_text(cls, verse_id: VerseId, text: str) -> Verse:
        forms = tuple(tokenize(normalize_typography(text)))
        return cls(verse_id, forms, tuple(filter(None, map(strip_phonetic_marks, forms))))

    def build_sentence(self, word_lemmas: Sequence[str]) -> Sentence:
        """Return `forms` with their lemmas, given a lemma or "" for each of `words`."""
        lemma_iterator = iter(word_lemmas)
        lemmas = (next(lemma_iterator) if strip_phonetic_marks(form) else "" for form in self.forms)
        poem_id, _ = self.id
        return Sentence(self.forms, {LEMMA: tuple(lemmas)}, poem_id)


def iterate_verse_texts(poems: Sequence[Poem]) -> Iterator[tuple[VerseId, str]]:
    for poem in poems:
        for verse_number, line in enumerate(poem.verses, 1):
            yield (poem.id, verse_number), line.text
