"""Listing the candidate lemmas of each word, and assigning them to tokens."""

from collections.abc import Collection, Sequence
from itertools import chain
from operator import eq
from typing import NamedTuple

import numpy as np
from torch import Tensor

from ....kernels.arrays import Indices
from ....kernels.ragged import compute_offsets, expand_rows, list_row_indices
from ..lexicon import Lexicon
from ..spelling import format_suffix_rule
from ..tagger.features import Words
from .analogy import AnalogyIndex
from .features import (
    Features,
    LemmaRows,
    compute_analogy_features,
    compute_casing_features,
    compute_lexicon_features,
    compute_network_features,
    to_array,
)
from .queries import CandidateQuery


class CandidateTable(NamedTuple):
    """One row for each casing of each candidate lemma of each query."""

    query_starts: Indices  # The first row of each query, followed by the row count.
    forms: list[str]  # Lowercase.
    form_ids: Indices
    lemmas: list[str]
    lemma_ids: Indices
    rules: list[str]
    rule_ids: Indices
    features: Features


class CandidateBatch(NamedTuple):
    """The candidates of each token of some sentences. Those of one token are consecutive."""

    sentences: Sequence[Words]
    token_indices: Indices  # The tokens that have candidates, in the concatenated sentences.
    candidate_counts: Indices  # For each of those tokens.
    table_rows: Indices  # For each candidate.
    table: CandidateTable
    tagger_states: Tensor | None  # For all tokens.

    @classmethod
    def from_queries(
        cls,
        sentences: Sequence[Words],
        query_indices: Indices,
        table: CandidateTable,
        tagger_states: Tensor | None,
    ) -> CandidateBatch:
        """`query_indices` has each token's query in `table`, or -1 for a token without one."""
        token_indices = np.flatnonzero(query_indices >= 0)
        table_rows, token_ranks = expand_rows(table.query_starts, query_indices[token_indices])
        return cls(
            sentences, token_indices, np.bincount(token_ranks), table_rows, table, tagger_states
        )

    @property
    def candidate_token_indices(self) -> Indices:
        """The token index of each candidate."""
        return np.repeat(self.token_indices, self.candidate_counts)


def build_candidate_table(
    queries: Sequence[CandidateQuery], lexicon: Lexicon, analogies: AnalogyIndex | None
) -> CandidateTable:
    rows = _list_lemma_rows(queries, lexicon)
    features = compute_network_features(rows) | compute_lexicon_features(rows, lexicon)
    if analogies:
        features |= compute_analogy_features(rows, analogies)

    # Each row is repeated for each casing of its lemma.
    cased_forms = _select_items([query.form for query in queries], rows.query_indices)
    is_seen = (lexicon.lemma_counts[rows.lemma_ids] > 0).tolist()
    casings = list(map(lexicon.list_casings, rows.lemmas, cased_forms, is_seen, strict=True))
    verbatim_tokens = _select_items([query.verbatim_token for query in queries], rows.query_indices)
    for row in np.flatnonzero(features["equals_form"]).tolist():
        if verbatim_tokens[row]:
            casings[row] = dict.fromkeys([*casings[row], verbatim_tokens[row]])
    parents = list_row_indices(list(map(len, casings)))
    lemmas = list(chain.from_iterable(casings))
    lemma_ids = lexicon.tables.lemmas.find_ids(lemmas)
    features = {name: values[parents] for name, values in features.items()}
    features |= compute_casing_features(
        _select_items(cased_forms, parents), lemmas, lemma_ids, parents, lexicon
    )
    if lexicon.tables.has_verbatim_lemmas:
        is_verbatim = to_array(
            map(eq, lemmas, _select_items(verbatim_tokens, parents), strict=True)
        )
        is_fragment = 1 - to_array(map(str.isalpha, rows.lemmas))[parents]
        features |= {"is_verbatim": is_verbatim, "is_verbatim_fragment": is_verbatim * is_fragment}
    return CandidateTable(
        compute_offsets(np.bincount(rows.query_indices[parents]), np.int64),
        _select_items(rows.forms, parents),
        rows.form_ids[parents],
        lemmas,
        lemma_ids,
        _select_items(rows.rules, parents),
        rows.rule_ids[parents],
        features,
    )


def _list_lemma_rows(queries: Sequence[CandidateQuery], lexicon: Lexicon) -> LemmaRows:
    lemmas_by_query = list(map(_list_lemmas, queries))
    query_indices = list_row_indices(list(map(len, lemmas_by_query)))
    entries, lemmas = [query.entry for query in queries], list(chain.from_iterable(lemmas_by_query))
    forms = _select_items([entry.form for entry in entries], query_indices)
    rules = list(map(format_suffix_rule, forms, lemmas, strict=True))
    return LemmaRows(
        query_indices,
        _select_items([query.decoder_output for query in queries], query_indices),
        forms,
        _select_items([entry.folded_form for entry in entries], query_indices),
        np.array([entry.form_id for entry in entries], np.int64)[query_indices],
        np.array([entry.folded_id for entry in entries], np.int64)[query_indices],
        lemmas,
        lexicon.tables.lemmas.find_ids(lemmas),
        rules,
        lexicon.tables.rules.find_ids(rules),
    )


def _list_lemmas(query: CandidateQuery) -> Collection[str]:
    """A word with no candidate is its own lemma."""
    proposed_lemmas = query.decoder_output.search_scores if query.decoder_output else ()
    return dict.fromkeys([*query.entry.candidate_lemmas, *proposed_lemmas]) or [query.entry.form]


def _select_items[T](items: Sequence[T], indices: Indices) -> list[T]:
    return np.fromiter(items, object, len(items))[indices].tolist()
