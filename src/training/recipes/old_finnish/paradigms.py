"""Inflect lemmas by analogy with attested words, to extend the vocabulary that is respelled."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from random import Random

from .morphology import Analyser, Reading, list_suffix_keys

MIN_TEMPLATE_COUNT = 20  # The attested readings that a lemma's suffix needs for it to be used.


def inflect_lemmas(
    attempt_counts: Mapping[str, int], attested_readings: Iterable[Reading], analyser: Analyser
) -> Iterator[Reading]:
    """Yield readings of the lemmas of `attempt_counts`, at most one for each attempt.

    An attempt copies the ending of a random one of `attested_readings` whose lemma ends like the
    lemma to inflect. The result is kept if Voikko confirms it and it is not attested.
    """
    rng, known_forms = Random(0), set()
    endings_by_key = defaultdict(list)
    for reading in attested_readings:
        known_forms.add(reading.form)
        for key in list_suffix_keys(reading.lemma):
            stem = reading.lemma.removesuffix(key[0])
            if reading.form.startswith(stem):
                endings_by_key[key].append(reading.form.removeprefix(stem))
    for lemma, attempt_count in attempt_counts.items():
        keys = [
            key for key in list_suffix_keys(lemma) if len(endings_by_key[key]) >= MIN_TEMPLATE_COUNT
        ]
        if not keys:
            continue
        suffix, _ = keys[0]
        for ending in rng.choices(endings_by_key[keys[0]], k=attempt_count):
            if (form := lemma.removesuffix(suffix) + ending) not in known_forms:
                known_forms.add(form)
                matches = [item for item in analyser.analyse_form(form) if item.lemma == lemma]
                yield from matches[:1]
