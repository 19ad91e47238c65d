"""Lemmatize a corpus of runosongs with Voikko, dialect rewrite rules and equivalent verses."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from unicodedata import normalize

from ....console import track_progress
from ....data.cleaning import clean_verse
from ..old_finnish.common_words import PRIMARY_LEMMA_WEIGHT, WordList, read_word_list
from ..old_finnish.estimation import LemmaProbabilities, estimate_probabilities, sum_by_lemma
from ..old_finnish.labelling import MIN_LABEL_PROBABILITY
from ..old_finnish.modernizer import Modernizer
from ..old_finnish.morphology import Analyser
from ..old_finnish.projection import project_lemmas
from ..old_finnish.rewrite_rules import RewriteRules

# The letters whose diacritics are phonemic, by their decomposed form.
_COMPOSED_LETTERS = {normalize("NFD", letter): letter for letter in "äöåč"} | {"u\u0308": "y"}
_LONG_VOWEL_PATTERN = re.compile("([aeiouyäö])\u0304")
_DIACRITIC_PATTERN = re.compile("[ʰ-\u036f]")
_DIMINUTIVE_PATTERN = re.compile(
    "(.{2,}[^aeiouyäö][aeouyäö])i?(?:nen|se(?:n|t|ni|h?en|ll[aäe]|s[st][aä]))"
)


@cache
def strip_phonetic_marks(form: str) -> str:
    """Return the cleaned `form` without phonetic notation: böböläńe → böböläne, mā → maa."""
    word = normalize("NFD", clean_verse(form).replace(" ", ""))
    for decomposed, letter in _COMPOSED_LETTERS.items():
        word = word.replace(decomposed, letter)
    return _DIACRITIC_PATTERN.sub("", _LONG_VOWEL_PATTERN.sub(r"\1\1", word))


def analyse_words(
    word_counts: Mapping[str, int], modern_counts: Mapping[str, float], headwords: set[str]
) -> dict[str, LemmaProbabilities]:
    """Return the lemma probabilities of each word in `word_counts`, without regard to context."""
    rules = RewriteRules.from_file(Path(__file__).with_name("dialects.txt"))
    analyser, word_list = Analyser(), _read_runosong_word_list()
    diminutives = _find_diminutives(word_counts, analyser)
    modernizer = Modernizer(analyser, rules, modern_counts, word_list, diminutives)
    readings_by_word = modernizer.analyse_vocabulary(word_counts)
    readings_by_word = estimate_probabilities(readings_by_word, word_counts, headwords, word_list)
    return {word: sum_by_lemma(readings) for word, readings in readings_by_word.items()}


def label_clusters(
    priors: dict[str, LemmaProbabilities], clusters: Sequence[Iterable[str]]
) -> Iterator[dict[str, str]]:
    """Yield the lemma of each word for each cluster, or "" if no lemma is probable enough.

    A cluster is given as the words of its equivalent verses, and `priors` is from `analyse_words`.
    """
    unambiguous_words = {
        word
        for word, lemma_weights in _read_runosong_word_list().items()
        if list(lemma_weights.values()) == [PRIMARY_LEMMA_WEIGHT]
    }
    for words in track_progress(clusters, "Projecting lemmas", len(clusters)):
        cluster_priors = {word: priors[word] for word in words}
        ambiguous_words = [word for word in cluster_priors if word not in unambiguous_words]
        posteriors = cluster_priors | project_lemmas(ambiguous_words, priors, cluster_priors)
        yield {word: _select_lemma(probabilities) for word, probabilities in posteriors.items()}


def keep_majority_lemmas(
    cluster_lemmas: Sequence[Mapping[str, str]], homographs: Container[str]
) -> Iterator[dict[str, str]]:
    """Yield each result of `label_clusters` without `homographs` and without minority lemmas.

    Every other word keeps only the lemma that it has in most clusters. In the model's lexicon, only
    a homograph then has several lemmas, so only a verse with a homograph needs the tagger.
    """
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for lemmas in cluster_lemmas:
        for word, lemma in lemmas.items():
            if lemma and word not in homographs:
                counts[word][lemma] += 1
    majority_lemmas = {word: lemmas.most_common(1)[0][0] for word, lemmas in counts.items()}
    for lemmas in cluster_lemmas:
        yield {word: lemma for word, lemma in lemmas.items() if majority_lemmas.get(word) == lemma}


def find_verbs(lemmas: Iterable[str]) -> set[str]:
    """Return those of `lemmas` that Voikko recognizes as the infinitive of a verb."""
    analyse_form = Analyser().analyse_form
    return {
        lemma
        for lemma in lemmas
        if any(reading.lemma == lemma and "verb" in reading.tags for reading in analyse_form(lemma))
    }


def _read_runosong_word_list() -> WordList:
    directory = Path(__file__).parent
    return read_word_list(directory / "common_words.txt", directory / "corrections.txt")


def _select_lemma(probabilities: LemmaProbabilities) -> str:
    for lemma, probability in probabilities.items():
        if probability > MIN_LABEL_PROBABILITY:
            return lemma
    return ""


def _find_diminutives(words: Iterable[str], analyser: Analyser) -> Iterator[str]:
    """Yield the lemmas of the diminutives that occur in at least two forms among `words`.

    Runosongs derive a diminutive from the essive stem of any noun: kivonen, kelkkanen.
    """
    matches = filter(None, map(_DIMINUTIVE_PATTERN.fullmatch, words))
    for stem, form_count in Counter(match[1] for match in matches).items():
        if form_count > 1 and not analyser.analyse_form(f"{stem}inen"):
            noun_stems = (stem, f"{stem[:-1]}e", f"{stem[:-1]}a", f"{stem[:-1]}ä")
            essives = (noun_stem + ending for noun_stem in noun_stems for ending in ("na", "nä"))
            readings = (reading for form in essives for reading in analyser.analyse_form(form))
            if any(reading.weight == 1 and "noun" in reading.tags for reading in readings):
                yield f"{stem}nen"
