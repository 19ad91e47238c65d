"""Apply model-labelled corrections to the rule-based lemmas of the dictionary's quotations."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from ....data.files import read_lines
from .common_words import read_entries
from .modernizer import Modernizer
from .morphology import Reading
from .sources import Quotation

# Maps a modern form and its rule-based lemma to the correct lemma.
type LemmaOverrides = dict[tuple[str, str], str]
type TokenLemmas = dict[str, dict[int, str]]  # By passage ID and token index.


def read_corrections() -> TokenLemmas:
    return read_token_lemmas(Path(__file__).with_suffix(".txt"))


def read_token_lemmas(path: Path) -> TokenLemmas:
    """Read lines of a passage ID and `index=lemma` pairs. An empty lemma is unknown."""
    lemmas = {}
    for line in read_lines(path):
        if not line.startswith("#"):
            passage_id, *cells = line.split()
            entries = (cell.partition("=") for cell in cells)
            lemmas[passage_id] = {int(index): lemma for index, _, lemma in entries}
    return lemmas


def correct_quotations(
    quotations: Sequence[Quotation],
    quotation_readings: Sequence[list[Reading]],
    modernizer: Modernizer,
) -> LemmaOverrides:
    """Correct `quotation_readings` in place, and return the corrections that apply to any text.

    The corrections file takes precedence over the word list, and that over the dictionary's
    headwords. A correction is returned if it was made more than once, and to the majority of the
    tokens with the same modern form and rule-based lemma.
    """
    corrections = read_corrections()
    lemma_counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for quotation, readings in zip(quotations, quotation_readings, strict=True):
        for index, (form, reading) in enumerate(zip(quotation.forms, readings, strict=True)):
            is_listed = form.lower() in modernizer.word_list
            lemma = reading.lemma if is_listed else quotation.headwords.get(form, reading.lemma)
            lemma = corrections.get(quotation.id, {}).get(index, lemma)
            if reading.form:
                lemma_counts[reading.form, reading.lemma][lemma] += 1
            if lemma != reading.lemma:
                readings[index] = _find_reading(form.lower(), lemma, modernizer)
    return {
        (modern_form, original_lemma): lemma
        for (modern_form, original_lemma), counts in lemma_counts.items()
        for lemma, count in counts.items()
        if lemma not in ("", original_lemma) and count > max(1, counts.total() / 2)
    }


def apply_overrides(reading: Reading, overrides: LemmaOverrides) -> Reading:
    lemma = overrides.get((reading.form, reading.lemma))
    return reading._replace(lemma=lemma) if lemma else reading


def standardize_lemma(reading: Reading) -> Reading:
    """Replace a lemma that standard_lemmas.txt lists as a variant of another."""
    lemma = _read_standard_lemmas().get(reading.lemma)
    return reading._replace(lemma=lemma) if lemma else reading


@cache
def _read_standard_lemmas() -> dict[str, str]:
    entries = read_entries(Path(__file__).with_name("standard_lemmas.txt"))
    return {variant: lemma for lemma, variants in entries for variant in variants}


def _find_reading(word: str, lemma: str, modernizer: Modernizer) -> Reading:
    """Return the best reading of `word` that has `lemma`, or else one without a modern form."""
    readings = (reading for reading in modernizer.analyse_word(word) if reading.lemma == lemma)
    return max(readings, key=lambda reading: reading.weight, default=Reading("", lemma))
