"""What is known about a word before its candidate lemmas are listed."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from ....kernels.arrays import Indices, compute_group_maxima
from ..lexicon import Lexicon
from ..spelling import fold_forms
from ..transducer import DecoderOutput
from .analogy import AnalogyIndex, Matches

MAX_LEXICON_LEMMAS, MAX_ANALOGY_LEMMAS = 8, 6
FREQUENT_FORM_COUNT = 20  # A form seen this often is assumed to have shown all its lemmas.


class LexiconEntry(NamedTuple):
    """The lexicon's evidence about a form. The form and all lemmas are lowercase."""

    form: str
    folded_form: str
    form_id: int
    folded_id: int  # 0 for a frequent form, whose other spellings are no evidence.
    form_count: float
    max_lemma_count: float  # The count of the form with its most frequent lemma.
    candidate_lemmas: list[str]  # The form's most frequent lemmas, and those found by analogy.


class CandidateQuery(NamedTuple):
    """One unique combination of a form, its network output and its editorial marks."""

    form: str  # With its letter case.
    entry: LexiconEntry
    decoder_output: DecoderOutput | None  # None if the lexicon alone supplies the candidates.
    verbatim_token: str  # The token with its editorial marks if that may be its lemma, else "".


def look_up_forms(
    forms: Sequence[str], lexicon: Lexicon, analogies: AnalogyIndex | None
) -> Iterator[LexiconEntry]:
    """Yield the entry of each of the lowercase `forms`."""
    tables, folded_forms = lexicon.tables, fold_forms(forms)
    form_ids = tables.forms.find_ids(forms)
    form_counts = lexicon.form_counts[form_ids]
    folded_ids = tables.folded_forms.find_ids(folded_forms) * (form_counts < FREQUENT_FORM_COUNT)
    pairs, pair_indices = lexicon.list_pairs(form_ids)
    matches = [(lexicon.pair_lowercase_lemmas[pairs], pair_indices)]
    if analogies:
        matches.append(analogies.find_lemmas_by_spelling(folded_ids))
        for find_lemmas, words, mask in (
            (analogies.find_lemmas_by_rule, forms, form_counts < FREQUENT_FORM_COUNT),
            (analogies.find_lemmas_by_stem, folded_forms, form_counts == 0),
        ):
            selected_indices = np.flatnonzero(mask)
            lemma_ids, indices = find_lemmas([words[i] for i in selected_indices.tolist()])
            matches.append((lemma_ids, selected_indices[indices]))
    lemma_ids, indices, counts = _select_matches(matches, tables.pair_counts[pairs])
    lemmas = iter(tables.lemmas.get_strings(lemma_ids))
    return map(
        LexiconEntry,
        forms,
        folded_forms,
        *(values.tolist() for values in (form_ids, folded_ids, form_counts)),
        compute_group_maxima(indices, counts, len(forms)).tolist(),
        [list(islice(lemmas, size)) for size in np.bincount(indices, None, len(forms)).tolist()],
        strict=True,
    )


def _select_matches(
    matches: Sequence[Matches], pair_counts: Indices
) -> tuple[Indices, Indices, np.ndarray]:
    """Return each form's best distinct lemmas in order, with their form indices and counts.

    `pair_counts` belong to the first of `matches`; the others are analogies, with the count 0.
    """
    lemma_ids, indices = np.hstack(matches)
    _, firsts, inverse = np.unique(indices << 32 | lemma_ids, True, True)
    counts = np.bincount(inverse[: len(pair_counts)], pair_counts, len(firsts))
    order = np.lexsort((firsts, -counts, indices[firsts]))
    lemma_ids, indices, counts = lemma_ids[firsts[order]], indices[firsts[order]], counts[order]
    groups = 2 * indices + (counts == 0)
    ranks = np.arange(len(groups)) - groups.searchsorted(groups)
    keep_mask = ranks < np.where(counts, MAX_LEXICON_LEMMAS, MAX_ANALOGY_LEMMAS)
    return lemma_ids[keep_mask], indices[keep_mask], counts[keep_mask]
