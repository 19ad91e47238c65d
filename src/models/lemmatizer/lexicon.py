"""Queries on the counts from the training text: each form's lemmas, tags and normalized spellings.

`lexicon_tables.py` defines pairs and analyses. Every array that is indexed by an ID is 0 at ID 0.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from ...data.sentences import Sentence
from ...kernels.arrays import Indices
from ...kernels.ragged import compute_offsets, expand_rows, list_row_indices
from .lexicon_counts import LexiconCounts
from .lexicon_tables import LexiconTables

MIN_SUFFIX_LENGTH = 4


class FormLemmas(Mapping[str, dict[str, int]]):
    """A view of the tables that maps a lowercase form to the count of each of its lemmas."""

    def __init__(self, tables: LexiconTables) -> None:
        self._tables, self.pair_starts = tables, compute_offsets(tables.form_pair_counts, np.int64)

    def __getitem__(self, form: str) -> dict[str, int]:
        tables, form_id = self._tables, self._tables.forms.ids[form]
        pairs = slice(self.pair_starts[form_id], self.pair_starts[form_id + 1])
        lemmas = tables.lemmas.get_strings(tables.pair_lemmas[pairs])
        return dict(zip(lemmas, tables.pair_counts[pairs].tolist(), strict=True))

    def __contains__(self, form: object) -> bool:
        return form in self._tables.forms.ids

    def __iter__(self) -> Iterator[str]:
        return iter(self._tables.forms.ids)

    def __len__(self) -> int:
        return len(self._tables.form_hashes)


class Lexicon:
    def __init__(self, tables: LexiconTables) -> None:
        self.tables, self.forms = tables, FormLemmas(tables)
        lemma_count = len(tables.lowercase_offsets)
        self.lowercase_ids = np.arange(lemma_count) + tables.lowercase_offsets
        self.pair_forms = list_row_indices(tables.form_pair_counts)
        self.pair_lowercase_lemmas = self.lowercase_ids[tables.pair_lemmas]
        self.form_counts = np.bincount(self.pair_forms, tables.pair_counts, 1)
        self.homograph_mask = tables.form_pair_counts > 1
        # By lemma ID: in exactly that letter case, and for a lowercase lemma in all cases together.
        self.casing_counts = np.bincount(tables.pair_lemmas, tables.pair_counts, lemma_count)
        self.lemma_counts = np.bincount(self.lowercase_ids, self.casing_counts, lemma_count)
        self.has_capitalised_lemmas = bool(tables.lowercase_offsets.any())
        self._has_mid_sentence_capitals = bool(tables.mid_sentence_counts.any())
        self._analysis_starts = compute_offsets(tables.pair_analysis_counts, np.int64)

    @classmethod
    def from_sentences(
        cls, sentences: Sequence[Sentence], listed_lemmas: dict[str, int]
    ) -> Lexicon:
        counts = LexiconCounts.from_sentences(sentences, listed_lemmas)
        return cls(LexiconTables.from_counts(counts))

    def __add__(self, other: Lexicon) -> Lexicon:
        counts = self.tables.to_counts() + other.tables.to_counts()
        return Lexicon(LexiconTables.from_counts(counts))

    @cached_property
    def capitalisation_rates(self) -> tuple[float, float]:
        """The fraction of capitalised lemmas among lowercase forms and mid-sentence capitals."""
        tables = self.tables
        name_count = np.count_nonzero(tables.mid_sentence_counts[tables.lowercase_offsets != 0])
        return (
            (np.count_nonzero(tables.capitalised_counts) + 0.5)
            / (np.count_nonzero(self.lemma_counts) + 1),
            (name_count + 0.5) / (np.count_nonzero(tables.mid_sentence_counts) + 1),
        )

    def list_pairs(self, form_ids: Indices) -> tuple[Indices, Indices]:
        """Return the pairs of all `form_ids`, and each pair's index into `form_ids`."""
        return expand_rows(self.forms.pair_starts, form_ids)

    def find_pairs(self, form_ids: Indices, lemma_ids: Indices) -> Indices:
        """Return the pair of each form and lemma, or -1 if they do not occur together."""
        pairs, indices = self.list_pairs(form_ids)
        is_match = self.tables.pair_lemmas[pairs] == lemma_ids[indices]
        matching_pairs = np.full(len(form_ids), -1)
        matching_pairs[indices[is_match]] = pairs[is_match]
        return matching_pairs

    def get_most_frequent_norm(self, form: str, lemma: str) -> str:
        """Return the most frequent norm of a lowercase `form` with `lemma`, or "" if none."""
        tables, lemmas = self.tables, list(self.forms.get(form, ()))
        if lemma not in lemmas:
            return ""
        pair = self.forms.pair_starts[tables.forms.ids[form]] + lemmas.index(lemma)
        analyses = slice(self._analysis_starts[pair], self._analysis_starts[pair + 1])
        norms = tables.norms.get_strings(tables.analysis_values[-1, analyses])
        counts = zip(tables.analysis_counts[analyses].tolist(), norms, strict=True)
        return max(((count, norm) for count, norm in counts if norm), default=(0, ""))[1]

    def get_most_frequent_lemma(self, form: str) -> str:
        """Return the most frequent lemma of a lowercase `form`, or "" if the form is unseen."""
        counts = self.forms.get(form)
        return max(counts, key=counts.__getitem__) if counts else ""

    def is_homograph(self, form: str) -> bool:
        """Return whether `form`, in any letter case, has several lemmas."""
        return self.homograph_mask.item(self.tables.forms.ids.get(form.lower(), 0))

    def measure_known_suffix(self, lemma: str) -> float:
        """Return the relative length of the longest suffix of `lemma` that is a known lemma."""
        known_lemmas = self.tables.lemmas.ids
        for start in range(len(lemma) - MIN_SUFFIX_LENGTH + 1):
            if lemma[start:] in known_lemmas:
                return 1 - start / len(lemma)
        return 0.0

    def list_casings(self, lemma: str, form: str, is_lemma_seen: bool) -> Collection[str]:
        """Return the possible capitalisations of a lowercase `lemma` as the lemma of `form`."""
        if not self.has_capitalised_lemmas:
            return (lemma,)
        seen_casings = self._seen_casings.get(lemma, ())
        if is_lemma_seen and form.islower():
            if seen_casings and self._has_mid_sentence_capitals:
                return dict.fromkeys([*seen_casings, lemma])
            return seen_casings or (lemma,)
        form_casing = form if form.lower() == lemma else lemma.upper() if form.isupper() else lemma
        return dict.fromkeys([lemma, lemma[:1].upper() + lemma[1:], *seen_casings, form_casing])

    @cached_property
    def _seen_casings(self) -> dict[str, list[str]]:
        """Lowercase lemma -> its casings in the text, if one of them is capitalised."""
        lemmas, lowercase_ids = self.tables.lemmas, self.lowercase_ids
        has_capital = (self.lemma_counts > self.casing_counts)[lowercase_ids]
        casings: dict[str, list[str]] = {}
        for lemma in lemmas.get_strings(np.flatnonzero(has_capital & (self.casing_counts > 0))):
            casings.setdefault(lemma.lower(), []).append(lemma)
        return casings
