"""The spelling habits that a tradition shows.

A spelling rule is a one-letter edit that some witness makes in several words, and in a sufficient
fraction of the words where it could. So `ou` for `o` is a rule, while a Latin ending that a scribe
occasionally gets wrong is not. A regular substitution is a pair of similar forms of which some
witness usually writes one for the other.
"""

import unicodedata
from collections import Counter
from functools import cache, lru_cache
from itertools import chain, starmap
from typing import Any, NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from ...align.witness import compute_lcs_similarities
from ...data.cleaning import fold_spelling
from ...kernels.arrays import Indices, sort_unique


class _Threshold(NamedTuple):
    """The number of words, and the fraction of eligible words, in which a witness makes an edit."""

    word_count: int
    fraction: float


MIN_SIMILARITY = 0.6  # Folded forms that are less similar are different words.
LOW_THRESHOLD = _Threshold(2, 0.04)
MEDIUM_THRESHOLD = _Threshold(3, 0.08)
HIGH_THRESHOLD = _Threshold(4, 0.2)
# The first letter is what most often distinguishes two words, so an edit of it needs more words.
INITIAL_THRESHOLD = _Threshold(4, 0.08)
# A witness has another orthography if it respells this many forms, and this fraction of them.
MIN_RESPELLED_FORM_COUNT, MIN_RESPELLED_FRACTION = 50, 0.15
# A substitution is regular if a witness makes it this many times, and this fraction of the time.
MIN_SUBSTITUTION_COUNT, MIN_SUBSTITUTION_FRACTION = 4, 0.5

# The old letter, the new letter (either may be empty) and the context. In a context, `_` is the
# edited position, `^` the start of the word and `$` its end.
type SpellingRule = tuple[str, str, str]

_INITIAL_CONTEXT, _MEDIAL_CONTEXT = "^_", "_"
# The rules that double any consonant, and that write any doubled consonant once.
_DOUBLING, _UNDOUBLING = ("", "C", "C_"), ("C", "", "C_")
_VOWELS = frozenset("aeiou")
_CACHE_SIZE = 1 << 16


def learn_spelling_rules(
    texts: list[str], folded_texts: list[str], cell_forms: Indices, majority_forms: Indices
) -> tuple[set[SpellingRule], Indices]:
    """Return the spelling rules of all witnesses, and their regular substitutions.

    The rules apply to `texts`, and `folded_texts` measure similarity. A substitution is encoded as
    `majority_form * len(texts) + witness_form`.
    """
    form_count = len(texts)
    distinct_forms = sort_unique(majority_forms[majority_forms >= 0]).tolist()
    site_counts = Counter(chain.from_iterable(_list_edit_sites(texts[i]) for i in distinct_forms))
    list_pair_rules = cache(_list_pair_rules)  # Witnesses share most of their spellings.
    rules, substitution_keys = set(), []
    for witness_forms in cell_forms.T:
        filled_mask = witness_forms >= 0
        opportunity_counts = np.bincount(majority_forms[filled_mask], minlength=form_count)
        covered_form_count = int(np.count_nonzero(opportunity_counts))
        differing_mask = filled_mask & (witness_forms != majority_forms)
        pair_keys, pair_counts = np.unique(
            majority_forms[differing_mask] * form_count + witness_forms[differing_mask],
            return_counts=True,
        )
        sources, targets = np.divmod(pair_keys, form_count)
        similarities = compute_lcs_similarities(folded_texts, folded_texts, sources, targets)
        similar_mask = similarities >= MIN_SIMILARITY
        min_counts = np.maximum(
            MIN_SUBSTITUTION_COUNT, MIN_SUBSTITUTION_FRACTION * opportunity_counts[sources]
        )
        substitution_keys.append(pair_keys[similar_mask & (pair_counts >= min_counts)])
        text_pairs = {
            (texts[source], texts[target])
            for source, target in zip(
                sources[similar_mask].tolist(), targets[similar_mask].tolist(), strict=True
            )
        }
        has_other_orthography = len(text_pairs) >= max(
            MIN_RESPELLED_FORM_COUNT, MIN_RESPELLED_FRACTION * covered_form_count
        )
        coverage = covered_form_count / max(len(distinct_forms), 1)
        rule_counts = Counter(chain.from_iterable(starmap(list_pair_rules, text_pairs)))
        for (old, new, context), word_count in rule_counts.items():
            threshold = _select_threshold(old, new, context, has_other_orthography)
            eligible_count = coverage * site_counts[old, context]
            if has_other_orthography and _is_graphic_edit(old, new):
                # A rare letter may always stand for a common one, though seldom the reverse.
                eligible_count = min(eligible_count, site_counts[new, context] + word_count)
            if word_count >= max(threshold.word_count, threshold.fraction * eligible_count):
                rules.add((old, new, context))
    return rules, np.concatenate(substitution_keys)


def is_explained_by_rules(text_a: str, text_b: str, rules: set[SpellingRule]) -> bool:
    """Return whether `rules` explain each edit between the two texts.

    Inside a word, an edit may be explained by a rule for the opposite direction.
    """
    return any(
        all(
            not rules.isdisjoint(_list_candidate_rules(source, start, old, new))
            or (
                0 < start < len(source) - len(old)
                and not rules.isdisjoint(_list_candidate_rules(target, target_start, new, old))
            )
            for start, target_start, old, new in _list_edits(source, target)
        )
        for source, target in ((text_a, text_b), (text_b, text_a))
    )


def _select_threshold(old: str, new: str, context: str, has_other_orthography: bool) -> _Threshold:
    """Return the evidence that a rule needs, which is less the likelier it is to be spelling."""
    is_graphic = _is_graphic_edit(old, new)
    if context == _INITIAL_CONTEXT:
        return INITIAL_THRESHOLD if is_graphic else HIGH_THRESHOLD
    if not has_other_orthography:
        return MEDIUM_THRESHOLD if is_graphic else HIGH_THRESHOLD
    is_medial_vowel = _VOWELS.issuperset(old + new) and not context.endswith("$")
    return LOW_THRESHOLD if is_graphic or is_medial_vowel else MEDIUM_THRESHOLD


@cache
def _is_graphic_edit(old: str, new: str) -> bool:
    """Return whether an edit affects only voicing, an accent, a doubled consonant or an h."""
    return old + new in ("C", "h") or fold_spelling(old) == fold_spelling(new)


def _list_edits(source: str, target: str) -> list[tuple[int, int, str, str]]:
    """Return each edit's offsets in `source` and in `target`, and its old and new letter."""
    edits: list[Any] = Levenshtein.editops(source, target).as_list()
    return [
        (i, j, "" if tag == "insert" else source[i], "" if tag == "delete" else target[j])
        for tag, i, j in edits
    ]


def _list_pair_rules(source: str, target: str) -> set[SpellingRule]:
    """Return the rules for which the change from `source` to `target` is evidence."""
    return {
        rule
        for start, _, old, new in _list_edits(source, target)
        for rule in _list_candidate_rules(source, start, old, new)
    }


def _list_candidate_rules(text: str, start: int, old: str, new: str) -> tuple[SpellingRule, ...]:
    """Return the rules that would explain the replacement of `old` by `new` at `text[start]`."""
    stop = start + len(old)
    return _list_local_rules(text[start - 1] if start else "", old, new, text[stop : stop + 1])


@lru_cache(_CACHE_SIZE)
def _list_local_rules(before: str, old: str, new: str, after: str) -> tuple[SpellingRule, ...]:
    """Return the rules for an edit between the letters `before` and `after`, "" at either end."""
    contexts, letters = _list_contexts(before, after), old + new
    is_initial_vowel = not before and after and old in _VOWELS and new in _VOWELS
    if is_initial_vowel or all(map(unicodedata.combining, letters)):
        contexts.append(_MEDIAL_CONTEXT)  # These are spelled alike at any position.
    rules = [(old, new, context) for context in contexts]
    if letters not in _VOWELS and letters in (before, after):
        rules.append(_UNDOUBLING if old else _DOUBLING)
    return tuple(rules)


def _list_contexts(before: str, after: str) -> list[str]:
    """Return the contexts of an edit between the letters `before` and `after`.

    Inflection and elision affect the ends of a word, so medial contexts do not match there.
    """
    if not after:
        return ["_$", f"{before}_$"]
    return [_MEDIAL_CONTEXT, f"{before}_", f"_{after}"] if before else [_INITIAL_CONTEXT]


def _list_edit_sites(text: str) -> set[tuple[str, str]]:
    """Return the old letter and the context of every one-letter edit that `text` allows."""
    letters = ["", *text, ""]
    return set().union(
        *map(_list_local_sites, letters, text, letters[2:], strict=False),
        _list_local_sites(text[-1:], "", ""),
    )


@lru_cache(_CACHE_SIZE)
def _list_local_sites(before: str, letter: str, after: str) -> frozenset[tuple[str, str]]:
    """Return the sites of an edit of `letter`, and of an insertion before it."""
    return frozenset(
        [("", context) for context in _list_contexts(before, letter)]
        + [(letter, context) for context in _list_contexts(before, after)]
    )
