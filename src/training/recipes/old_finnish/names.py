"""Give a name the spelling of the old text as its lemma, as the gold standard mostly does."""

import re
from collections.abc import Collection

from rapidfuzz.distance import Levenshtein

from .modernizer import compute_phonetic_key
from .morphology import Reading, infer_nominative

MIN_NAME_LENGTH = 3
MAX_KEY_DISTANCE = 1  # Between the phonetic keys of a nominative and of the rule-based lemma.


def restore_name_spelling(word: str, reading: Reading, names: Collection[str]) -> Reading:
    """Return `reading` with the nominative of `word`, in its own spelling, as the lemma.

    The rules tend to find the spelling of the Bible of 1938, as `eesau` for `esaun`. That lemma
    still shows where the case ending starts.
    """
    stem = re.sub("kse[a-zäö]*$", "s", word)
    prefixes = [stem[:length] for length in range(MIN_NAME_LENGTH, len(stem) + 1)]
    candidates = [name.replace("ph", "f") for name in (infer_nominative(word, names), *prefixes)]
    key = compute_phonetic_key(reading.lemma)

    def compute_distances(name: str) -> tuple[int, int]:
        key_distance = Levenshtein.distance(compute_phonetic_key(name), key)
        return key_distance, Levenshtein.distance(name, reading.lemma)

    lemma = min(candidates, key=compute_distances)
    is_demonym = candidates[0].endswith("inen")
    if is_demonym or compute_distances(lemma)[0] > MAX_KEY_DISTANCE:
        lemma = candidates[0]
    return reading if lemma == reading.lemma else reading._replace(form=word, lemma=lemma)
