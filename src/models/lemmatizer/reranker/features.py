"""The features of a candidate lemma that do not depend on the sentence.

A model stores its weights under the feature names, so renaming a feature needs an entry in
`migrations.py`.
"""

from collections.abc import Iterable, Sequence
from itertools import compress
from operator import eq, ne
from typing import Any, NamedTuple

import numpy as np

from ....kernels.arrays import Indices
from ....kernels.ragged import compute_offsets
from ..lexicon import Lexicon
from ..segment_softmax import Scores
from ..transducer import DecoderOutput
from .analogy import AnalogyIndex

MIN_SEARCH_SCORE = -12.0  # Also the score of a lemma that the search did not propose.
MIN_RESCORER_SCORE = -20.0
UNSEEN_CASING_COUNT = 0.2  # The pseudocount of each way to capitalise a lemma.
FORM_LENGTH_SCALE, LENGTH_CHANGE_SCALE = 10, 3

type Features = dict[str, Scores]  # Feature name -> its value for each candidate.


class LemmaRows(NamedTuple):
    """Lowercase candidate lemmas. Every field has one element per candidate."""

    query_indices: Indices
    decoder_outputs: list[DecoderOutput | None]
    forms: list[str]  # Lowercase.
    folded_forms: list[str]
    form_ids: Indices
    folded_ids: Indices
    lemmas: list[str]
    lemma_ids: Indices
    rules: list[str]
    rule_ids: Indices


def compute_network_features(rows: LemmaRows) -> Features:
    outputs, query_indices = rows.decoder_outputs, rows.query_indices
    pairs = list(zip(outputs, rows.lemmas, strict=True))
    search_scores = to_array(
        [
            output.search_scores.get(lemma, MIN_SEARCH_SCORE) if output else 0
            for output, lemma in pairs
        ]
    ).clip(MIN_SEARCH_SCORE)
    rescorer_scores = to_array(
        [output.rescorer_scores.get(lemma, 0) if output else 0 for output, lemma in pairs]
    ).clip(MIN_RESCORER_SCORE)
    query_starts = compute_offsets(np.bincount(query_indices))[:-1]
    return {
        "bias": np.ones_like(search_scores),
        "search_log_probability": search_scores,
        "search_probability": np.exp(search_scores),
        "is_not_proposed": to_array(search_scores == MIN_SEARCH_SCORE),
        "is_network_skipped": to_array([output is None for output in outputs]),
        "rescorer_log_probability": rescorer_scores,
        "rescorer_probability": np.exp(rescorer_scores),
        "max_rescorer_log_probability": np.maximum.reduceat(rescorer_scores, query_starts)[
            query_indices
        ],
    }


def compute_lexicon_features(rows: LemmaRows, lexicon: Lexicon) -> Features:
    lemma_counts = to_array(lexicon.lemma_counts[rows.lemma_ids])
    listed_counts = to_array(lexicon.tables.listed_counts[rows.lemma_ids])
    pair_counts = _count_lemmas(lexicon, *lexicon.list_pairs(rows.form_ids), rows.lemma_ids)
    form_counts = to_array(lexicon.form_counts[rows.form_ids])
    form_lengths = to_array(map(len, rows.forms))
    length_changes = to_array(map(len, rows.lemmas)) - form_lengths
    length_changes /= LENGTH_CHANGE_SCALE
    return {
        "is_lemma_seen": np.sign(lemma_counts),
        "lemma_log_count": np.log1p(lemma_counts),
        "is_lemma_listed": np.sign(listed_counts),
        "listed_lemma_log_count": np.log1p(listed_counts),
        "known_suffix_fraction": to_array(map(lexicon.measure_known_suffix, rows.lemmas)),
        "is_pair_seen": np.sign(pair_counts),
        "pair_log_count": np.log1p(pair_counts),
        "pair_fraction_of_form": pair_counts / form_counts.clip(1),
        "form_log_count": np.log1p(form_counts),
        "form_length": form_lengths / FORM_LENGTH_SCALE,
        "equals_form": to_array(map(eq, rows.lemmas, rows.forms, strict=True)),
        "length_increase": length_changes.clip(0),
        "length_decrease": (-length_changes).clip(0),
    }


def compute_analogy_features(rows: LemmaRows, analogies: AnalogyIndex) -> Features:
    lexicon, lemma_ids = analogies.lexicon, rows.lemma_ids
    pair_counts = _count_lemmas(lexicon, *lexicon.list_pairs(rows.form_ids), lemma_ids)
    folded_counts = _count_lemmas(lexicon, *analogies.list_pairs(rows.folded_ids), lemma_ids)
    variant_counts = (folded_counts - pair_counts).clip(0)
    paradigm_sizes = to_array(analogies.paradigm_sizes[lemma_ids])
    similarities = np.sign(pair_counts + folded_counts)
    needs_search = (paradigm_sizes > 0) & (similarities == 0)
    similarities[needs_search] = analogies.compute_paradigm_similarities(
        list(compress(rows.folded_forms, needs_search.tolist())), lemma_ids[needs_search]
    )
    rule_counts = to_array(lexicon.tables.rule_counts[rows.rule_ids])
    return {
        "is_variant_seen": np.sign(variant_counts),
        "variant_log_count": np.log1p(variant_counts),
        "paradigm_similarity": similarities,
        "paradigm_log_size": np.log1p(paradigm_sizes),
        "is_rule_seen": np.sign(rule_counts),
        "rule_log_count": np.log1p(rule_counts),
    }


def compute_casing_features(
    forms: Sequence[str],
    lemmas: Sequence[str],
    lemma_ids: Indices,
    group_indices: Indices,
    lexicon: Lexicon,
) -> Features:
    """`lemmas` have their letter case, and the casings of one lemma share a group index."""
    lowercase_lemmas = list(map(str.lower, lemmas))
    capital_mask = np.fromiter(map(ne, lemmas, lowercase_lemmas, strict=True), bool, len(lemmas))
    is_capitalised, capital_rows = to_array(capital_mask), np.flatnonzero(capital_mask).tolist()
    has_capital_form, has_non_initial_capital = np.zeros((2, len(lemmas)), np.float32)
    has_capital_form[capital_mask] = [forms[row][:1].isupper() for row in capital_rows]
    has_non_initial_capital[capital_mask] = [
        lemmas[row][1:] != lowercase_lemmas[row][1:] for row in capital_rows
    ]

    def compute_log_fractions(
        counts: Scores, pseudocounts: Scores | float, pseudototal: float
    ) -> Scores:
        totals = np.bincount(group_indices, counts).astype(np.float32)[group_indices]
        return np.log((counts + pseudocounts) / (totals + pseudototal))

    def smooth_towards_rate(counts: Scores, capitalisation_rate: float) -> Scores:
        priors = np.where(is_capitalised, capitalisation_rate, 1 - capitalisation_rate)
        return compute_log_fractions(counts, to_array(priors), 1)

    counts = to_array(lexicon.casing_counts[lemma_ids])
    mid_sentence_counts = to_array(lexicon.tables.mid_sentence_counts[lemma_ids])
    capitalised_counts = to_array(lexicon.tables.capitalised_counts[lemma_ids])
    lowercase_form_counts = np.where(is_capitalised, capitalised_counts, counts)
    lowercase_form_rate, mid_sentence_rate = lexicon.capitalisation_rates
    is_form_lowercase = to_array(map(str.islower, forms))
    return {
        "is_capitalised": is_capitalised,
        "are_both_capitalised": has_capital_form,
        "has_non_initial_capital": has_non_initial_capital,
        "casing_log_fraction": compute_log_fractions(
            counts, UNSEEN_CASING_COUNT, UNSEEN_CASING_COUNT
        ),
        "mid_sentence_casing_log_fraction": smooth_towards_rate(
            mid_sentence_counts, mid_sentence_rate
        ),
        "lowercase_form_casing_log_fraction": (
            smooth_towards_rate(lowercase_form_counts, lowercase_form_rate) * is_form_lowercase
        ),
    }


def to_array(values: Iterable[Any]) -> Scores:
    if isinstance(values, np.ndarray):
        return values.astype(np.float32)
    return np.fromiter(values, np.float32)


def _count_lemmas(lexicon: Lexicon, pairs: Indices, rows: Indices, lemma_ids: Indices) -> Scores:
    """Sum for each row the counts of its `pairs` that have its lowercase lemma."""
    is_match = lexicon.pair_lowercase_lemmas[pairs] == lemma_ids[rows]
    return to_array(np.bincount(rows, lexicon.tables.pair_counts[pairs] * is_match, len(lemma_ids)))
