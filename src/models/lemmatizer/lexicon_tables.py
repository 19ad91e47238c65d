"""The stored form of a lexicon: arrays of IDs and counts, with the indexes that are slow to build.

A *pair* is a form with one of its lemmas, and an *analysis* is a pair with a value for each of
LAYERS. Pairs are ordered by form, and analyses by pair. The tables contain the results of
`fold_spelling`, so a change of that function needs a migration.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from itertools import chain, islice
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...data.cleaning import to_code_points
from ...kernels.arrays import Indices
from ...kernels.ragged import list_row_indices
from .lexicon_counts import LAYERS, LexiconCounts
from .spelling import derive_suffix_rule, fold_forms, format_suffix_rule
from .string_table import StringTable

MIN_CHARACTER_RATE = 1 / 20_000  # In occurrences per form.
RULE_SAMPLE_SIZE = 60_000  # Suffix rules are counted in at most this many forms.

type Arrays = dict[str, NDArray[Any]]
type Analyses = list[tuple[str, int]]  # A pair's tab-joined values of LAYERS, with their counts.


@dataclass
class LexiconTables:
    forms: StringTable  # Lowercase.
    form_hashes: Indices  # Sorted, so that a model can be selected without reading its forms.
    form_pair_counts: Indices  # By form ID.
    pair_lemmas: Indices
    pair_counts: Indices
    lemmas: StringTable  # The seen lemmas, both as they are and lowercased, and the listed ones.
    lowercase_offsets: Indices  # By lemma ID, like the next three: the lowercase ID minus the ID.
    listed_counts: Indices
    mid_sentence_counts: Indices
    capitalised_counts: Indices
    tags: StringTable
    norms: StringTable  # Both as they are and lowercased.
    pair_analysis_counts: Indices
    analysis_values: Indices  # [len(LAYERS), analysis_count]: two tag IDs and a norm ID.
    analysis_counts: Indices
    folded_forms: StringTable
    folded_pair_counts: Indices  # By folded form ID.
    folded_pairs: Indices  # The pairs, ordered by folded form.
    rules: StringTable  # From `format_suffix_rule`.
    rule_counts: Indices  # By rule ID.
    pair_rules: Indices  # 0 for a pair without tags.
    repeated_rules: Indices  # The rules whose count is above 1, most frequent first.
    repeated_rule_lengths: Indices  # The length of the suffix that each of those removes.
    frequent_characters: Indices  # The code points that a network has seen often enough to learn.
    has_verbatim_lemmas: bool

    @classmethod
    def from_counts(cls, counts: LexiconCounts) -> LexiconTables:
        forms = StringTable.from_strings(counts.forms)
        pairs = [(form, lemma) for form in forms.ids for lemma in counts.forms[form]]
        pair_forms = forms.find_ids([form for form, _ in pairs])
        seen_lemmas = dict.fromkeys(lemma for _, lemma in pairs)
        lowercase_lemmas = list(map(str.lower, seen_lemmas))
        lemmas = StringTable.from_strings([*seen_lemmas, *lowercase_lemmas, *counts.listed_lemmas])
        offsets = lemmas.find_ids(lowercase_lemmas) - lemmas.find_ids(seen_lemmas)
        analyses = [sorted(counts.analyses.get("\t".join(pair), {}).items()) for pair in pairs]
        character_counts = np.bincount(to_code_points("".join([*forms.ids, *{*lowercase_lemmas}])))
        return cls(
            forms=forms,
            form_hashes=np.sort(hash_forms(counts.forms)),
            form_pair_counts=np.bincount(pair_forms, minlength=1),
            pair_lemmas=lemmas.find_ids([lemma for _, lemma in pairs]),
            pair_counts=_to_array(counts.forms[form][lemma] for form, lemma in pairs),
            lemmas=lemmas,
            lowercase_offsets=_align_values(lemmas, dict(zip(seen_lemmas, offsets, strict=True))),
            listed_counts=_align_values(lemmas, counts.listed_lemmas),
            mid_sentence_counts=_align_values(lemmas, counts.mid_sentence_lemmas),
            capitalised_counts=_align_values(lemmas, counts.capitalised_lemmas),
            frequent_characters=np.flatnonzero(
                character_counts > MIN_CHARACTER_RATE * len(counts.forms)
            ),
            has_verbatim_lemmas=counts.has_verbatim_lemmas,
            **_pack_analyses(analyses),
            **_pack_folded_forms(counts, forms, pair_forms),
            **_pack_rules(counts, pairs, analyses),
        )

    def to_counts(self) -> LexiconCounts:
        counts = LexiconCounts(
            listed_lemmas=self._map_lemmas(self.listed_counts),
            mid_sentence_lemmas=self._map_lemmas(self.mid_sentence_counts),
            capitalised_lemmas=self._map_lemmas(self.capitalised_counts),
            has_verbatim_lemmas=self.has_verbatim_lemmas,
        )
        tables = self.tags, self.tags, self.norms
        layers = map(StringTable.get_strings, tables, self.analysis_values, strict=True)
        keys = map("\t".join, zip(*layers, strict=True))
        analyses = zip(keys, self.analysis_counts.tolist(), strict=True)
        for form, lemma, count, analysis_count in zip(
            self.forms.get_strings(list_row_indices(self.form_pair_counts)),
            self.lemmas.get_strings(self.pair_lemmas),
            self.pair_counts.tolist(),
            self.pair_analysis_counts.tolist(),
            strict=True,
        ):
            counts.forms.setdefault(form, {})[lemma] = count
            if analysis_count:
                counts.analyses[f"{form}\t{lemma}"] = dict(islice(analyses, analysis_count))
        return counts

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> LexiconTables:
        converters: dict[Any, Any] = {StringTable: StringTable, Indices: np.int64, bool: bool}
        return cls(*(converters[field.type](arrays[field.name]) for field in fields(cls)))

    def to_arrays(self) -> Arrays:
        return {
            name: value.data if isinstance(value, StringTable) else _narrow_integers(value)
            for name, value in vars(self).items()
        }

    def _map_lemmas(self, counts: Indices) -> dict[str, int]:
        ids = np.flatnonzero(counts)
        return dict(zip(self.lemmas.get_strings(ids), counts[ids].tolist(), strict=True))


def hash_forms(forms: Iterable[str]) -> Indices:
    return _to_array(crc32(form.encode("utf-8", "surrogatepass")) for form in forms)


def _pack_analyses(analyses_by_pair: list[Analyses]) -> dict[str, Any]:
    rows = [key.split("\t", len(LAYERS) - 1) for key, _ in chain.from_iterable(analyses_by_pair)]
    pos, msd, norms = ([row[index] for row in rows] for index in range(len(LAYERS)))
    tag_table = StringTable.from_strings([*pos, *msd])
    norm_table = StringTable.from_strings([*norms, *map(str.lower, norms)])
    return {
        "tags": tag_table,
        "norms": norm_table,
        "pair_analysis_counts": _to_array(map(len, analyses_by_pair)),
        "analysis_values": np.array(
            [*map(tag_table.find_ids, (pos, msd)), norm_table.find_ids(norms)]
        ),
        "analysis_counts": _to_array(count for _, count in chain.from_iterable(analyses_by_pair)),
    }


def _pack_folded_forms(
    counts: LexiconCounts, forms: StringTable, pair_forms: Indices
) -> dict[str, Any]:
    """The forms of one folded form keep the order in which the text first has them."""
    folded_forms = fold_forms(list(counts.forms))
    table = StringTable.from_strings(folded_forms)
    pair_ranks = forms.find_ids(counts.forms).argsort()[pair_forms - 1]
    folded_ids = table.find_ids(folded_forms)[pair_ranks]
    return {
        "folded_forms": table,
        "folded_pair_counts": np.bincount(folded_ids, minlength=1),
        "folded_pairs": np.lexsort((pair_ranks, folded_ids)),
    }


def _pack_rules(
    counts: LexiconCounts, pairs: list[tuple[str, str]], analyses_by_pair: list[Analyses]
) -> dict[str, Any]:
    sample = islice(counts.forms.items(), 0, None, 1 + len(counts.forms) // RULE_SAMPLE_SIZE)
    sampled_rules = Counter(
        derive_suffix_rule(form, lemma.lower()) for form, lemmas in sample for lemma in lemmas
    )
    rule_counts = {"|".join(rule): count for rule, count in sampled_rules.items()}
    repeated_rules = [rule for rule, count in sampled_rules.most_common() if count > 1]
    pair_rules = [
        format_suffix_rule(form, lemma.lower())
        if any(not values.startswith("\t\t") for values, _ in analyses)
        else ""
        for (form, lemma), analyses in zip(pairs, analyses_by_pair, strict=True)
    ]
    rules = StringTable.from_strings([*rule_counts, *filter(None, pair_rules)])
    return {
        "rules": rules,
        "rule_counts": _align_values(rules, rule_counts),
        "pair_rules": rules.find_ids(pair_rules),
        "repeated_rules": rules.find_ids(list(map("|".join, repeated_rules))),
        "repeated_rule_lengths": _to_array(len(suffix) for suffix, _ in repeated_rules),
    }


def _align_values(table: StringTable, values: Mapping[str, int]) -> Indices:
    """Return the value of each ID of `table`, which is 0 for a string that is not in `values`."""
    array = np.zeros(len(table.strings), np.int64)
    array[table.find_ids(values)] = _to_array(values.values())
    return array


def _to_array(values: Iterable[int]) -> Indices:
    return np.fromiter(values, np.int64)


def _narrow_integers(integers: ArrayLike) -> NDArray[Any]:
    values = np.asarray(integers)
    limits = values.min(initial=0), values.max(initial=0)
    return values.astype(np.result_type(*map(np.min_scalar_type, limits)), order="C")
