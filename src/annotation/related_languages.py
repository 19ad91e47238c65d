"""Tell a model's language from a related one, which shares its spelling and many short words.

The result is a sum of log-likelihood ratios, one or two per word. Nothing in it is specific to a
model: `frequent_words.txt` lists languages, and each model's lexicon decides which of those words
are foreign to it.
"""

from collections.abc import Collection, Iterable
from functools import cache
from importlib.resources import files
from math import log

# The probability that a word is in a model's lexicon, if the text is in the model's language and if
# it is in a related one, by the word's minimum length. Shorter words are no evidence.
_COVERAGES_BY_LENGTH = {
    10: (0.08, 0.01),
    8: (0.25, 0.03),
    6: (0.45, 0.18),
    5: (0.72, 0.40),
    4: (0.85, 0.62),
}
# A listed word that is rarer than this in the model's training text counts against the model.
MAX_FOREIGN_WORD_FREQUENCY = 1e-4
FOREIGN_WORD_EVIDENCE = -1.0
# An unlisted word that is more frequent than this counts for the model.
MIN_NATIVE_WORD_FREQUENCY = 5e-4
NATIVE_WORD_EVIDENCE = 0.7


def compute_language_evidence(words: Iterable[str], frequencies: Iterable[float]) -> float:
    """Return the log odds that `words` are in a model's language, not a related one.

    `frequencies` has each word's relative frequency in the model's training text.
    """
    listed_words = _read_frequent_words()
    evidence = 0.0
    for word, frequency in zip(words, frequencies, strict=True):
        if word in listed_words:
            evidence += FOREIGN_WORD_EVIDENCE * (frequency < MAX_FOREIGN_WORD_FREQUENCY)
        else:
            evidence += NATIVE_WORD_EVIDENCE * (frequency > MIN_NATIVE_WORD_FREQUENCY)
        evidence += _compute_coverage_evidence(len(word), frequency > 0)
    return evidence


def _compute_coverage_evidence(word_length: int, is_known: bool) -> float:
    for min_length, (native, related) in _COVERAGES_BY_LENGTH.items():
        if word_length >= min_length:
            return log(native / related if is_known else (1 - native) / (1 - related))
    return 0


@cache
def _read_frequent_words() -> Collection[str]:
    lines = (files(__package__) / "frequent_words.txt").read_text("utf-8").splitlines()
    return {word for line in lines if not line.startswith("#") for word in line.split()}
