"""Write modern words in the spelling of one period of Old Literary Finnish."""

from collections import Counter
from collections.abc import Sequence
from random import Random

from rapidfuzz.distance import Indel

from ....data.tokens import has_letter
from .letter_respelling import LetterRespeller
from .morphology import Reading
from .respelling import fit_respeller

type AttestedSpellings = dict[tuple[str, str], list[str]]  # By modern form and lemma.

# The letter model generates more of the attested spellings, but only the rules know inflections.
LETTER_MODEL_PROBABILITY = 0.65
MIN_PAIR_SIMILARITY = 0.4  # A modern form that is less similar to its spelling is probably wrong.
VIRGULE_PROBABILITY = 0.5  # Of writing a comma as a slash.


class PeriodOrthography:
    """Spells words as one period's quotations do, or else by models fitted to those quotations.

    `modern_sample` is a sample of modern words, to which the probabilities of the rules are fitted.
    """

    def __init__(
        self, attested_spellings: AttestedSpellings, modern_sample: Sequence[Reading], rng: Random
    ) -> None:
        self._attested_spellings, self._rng = attested_spellings, rng
        modern_words = [(reading.form, reading.tags) for reading in modern_sample]
        pairs = [(word, form) for (word, _), forms in attested_spellings.items() for form in forms]
        self._rule_respeller = fit_respeller(modern_words, Counter(form for _, form in pairs), rng)
        distinct_pairs = dict.fromkeys(
            pair for pair in pairs if Indel.normalized_similarity(*pair) >= MIN_PAIR_SIMILARITY
        )
        self._letter_respeller = LetterRespeller(distinct_pairs, rng)

    def respell_word(self, word: str, tags: frozenset[str]) -> str:
        """Return a random spelling of the lowercase `word`, whose reading has `tags`."""
        if self._rng.random() < LETTER_MODEL_PROBABILITY:
            return self._letter_respeller.respell_word(word)
        return self._rule_respeller.respell_word(word, tags) or word

    def respell_token(self, form: str, reading: Reading, respelling_cache: dict[str, str]) -> str:
        """Return a token of running text in this period's spelling.

        An unattested word is respelled only once and then read from `respelling_cache`, which
        keeps the model's lexicon small.
        """
        if not has_letter(form):
            return "/" if form == "," and self._rng.random() < VIRGULE_PROBABILITY else form
        key, word = (reading.form, reading.lemma), form.lower()
        if reading.form and key in self._attested_spellings:
            spelling = self._rng.choice(self._attested_spellings[key])
        else:
            if word not in respelling_cache:
                respelling_cache[word] = self.respell_word(word, reading.tags)
            spelling = respelling_cache[word]
        return spelling.capitalize() if form[0].isupper() else spelling
