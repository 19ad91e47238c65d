"""Finding known lemmas for a form by analogy with the forms in the lexicon.

A *suffix rule* replaces the form's ending as the endings of other forms are replaced; it is an edit
tree that edits only the end. A *neighbour* is a known form that shares a long prefix with the form
after both spellings are folded. A *paradigm* is the folded forms of a lemma.
"""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Indel

from ....kernels.arrays import Indices
from ....kernels.ragged import compute_offsets, expand_rows, list_row_indices
from ..lexicon import Lexicon

MAX_SUFFIX_LENGTH = 7
MIN_RULE_STEM_LENGTH = 2
MAX_RULES_PER_SUFFIX = 16
NEIGHBOUR_COUNT = 2  # On each side of the form, in alphabetical order.
MIN_SHARED_LENGTH, MAX_UNSHARED_LENGTH = 3, 4

type Matches = tuple[Indices, Indices]  # Lowercase lemma IDs, and the index of each one's form.


class AnalogyIndex:
    def __init__(self, lexicon: Lexicon, uses_listed_lemmas: bool = True) -> None:
        """With `uses_listed_lemmas`, a rule may also give a lemma that only a word list has."""
        self.uses_listed_lemmas = uses_listed_lemmas
        self.lexicon, self.tables = lexicon, lexicon.tables
        self._folded_starts = compute_offsets(self.tables.folded_pair_counts, np.int64)
        self.paradigm_sizes = np.bincount(
            lexicon.pair_lowercase_lemmas, minlength=len(lexicon.lemma_counts)
        )

    def list_pairs(self, folded_ids: Indices) -> tuple[Indices, Indices]:
        """Return the pairs of all `folded_ids`, and each pair's index into `folded_ids`."""
        ranks, indices = expand_rows(self._folded_starts, folded_ids)
        return self.tables.folded_pairs[ranks], indices

    def find_lemmas_by_spelling(self, folded_ids: Indices) -> Matches:
        pairs, indices = self.list_pairs(folded_ids)
        return self.lexicon.pair_lowercase_lemmas[pairs], indices

    def find_lemmas_by_rule(self, forms: Sequence[str]) -> Matches:
        known_lemmas, replacements = self.tables.lemmas.ids, self._replacements_by_suffix
        matches: list[int] = []
        for index, form in enumerate(forms):
            min_stem_length = max(len(form) - MAX_SUFFIX_LENGTH, MIN_RULE_STEM_LENGTH)
            for stem_length in range(min_stem_length, len(form) + 1):
                stem = form[:stem_length]
                for replacement in replacements.get(form[stem_length:], ()):
                    if (lemma := stem + replacement) in known_lemmas:
                        matches += known_lemmas[lemma], index
        lemma_ids, indices = np.array(matches, np.int64).reshape(-1, 2).T
        is_seen = self.lexicon.lemma_counts[lemma_ids] > 0
        # Seen lemmas come first, because a form keeps only its first few.
        order = np.r_[np.flatnonzero(is_seen), np.flatnonzero(~is_seen & self.uses_listed_lemmas)]
        return lemma_ids[order], indices[order]

    def find_lemmas_by_stem(self, folded_forms: Sequence[str]) -> Matches:
        known_forms = self.tables.folded_forms.strings
        matches: list[int] = []
        for index, form in enumerate(folded_forms):
            rank = bisect_left(known_forms, form, lo=1)
            stem_length = max(MIN_SHARED_LENGTH, len(form) - MAX_UNSHARED_LENGTH)
            stem, first_id = form[:stem_length], max(rank - NEIGHBOUR_COUNT, 1)
            neighbours = known_forms[first_id : rank + NEIGHBOUR_COUNT]
            for folded_id, neighbour in enumerate(neighbours, first_id):
                if neighbour[:stem_length] == stem:
                    matches += folded_id, index
        folded_ids, form_indices = np.array(matches, np.int64).reshape(-1, 2).T
        lemma_ids, indices = self.find_lemmas_by_spelling(folded_ids)
        return lemma_ids, form_indices[indices]

    def compute_paradigm_similarities(
        self, folded_forms: Sequence[str], lemma_ids: Indices
    ) -> list[float]:
        """Return each form's highest similarity to a form of its lemma."""
        forms, starts = self._paradigms
        bounds = starts[lemma_ids].tolist(), starts[lemma_ids + 1].tolist()
        best_matches = (
            process.extractOne(form, forms[start:stop], scorer=Indel.normalized_similarity)
            for form, start, stop in zip(folded_forms, *bounds, strict=True)
        )
        return [match[1] if match else 0.0 for match in best_matches]

    @cached_property
    def _paradigms(self) -> tuple[list[str], Indices]:
        """The concatenated paradigms, and the start of each lemma's."""
        tables = self.tables
        order = self.lexicon.pair_lowercase_lemmas[tables.folded_pairs].argsort()
        folded_ids = list_row_indices(tables.folded_pair_counts)[order]
        return tables.folded_forms.get_strings(folded_ids), compute_offsets(self.paradigm_sizes)

    @cached_property
    def _replacements_by_suffix(self) -> dict[str, list[str]]:
        replacements: dict[str, list[str]] = {}
        rules = self.tables.rules.get_strings(self.tables.repeated_rules)
        for rule, length in zip(rules, self.tables.repeated_rule_lengths.tolist(), strict=True):
            if len(replacements.setdefault(rule[:length], [])) < MAX_RULES_PER_SUFFIX:
                replacements[rule[:length]].append(rule[length + 1 :])
        return replacements
