"""Progressive alignment: each witness is aligned with the profile of the others, not pairwise."""

from collections.abc import Sequence

import numpy as np

from ...console import track_progress
from ...kernels.arrays import Indices, sort_unique
from ..rows import insert_rows, reorder_by_majority
from ..words import FormVocabulary, Word
from .anchors import KeyIndex, compute_bigram_keys, find_anchors
from .band import align_in_band
from .evidence import WordEvidence
from .moves import revert_unmatched_moves, undo_moves
from .profile import Profile
from .verses import VerseIndex

# Building a profile of this many words takes as long as aligning one word.
PROFILE_WORDS_PER_ALIGNED_WORD = 50
# Bigram seeds come from this many of the first and this many of the most recent witnesses.
SEED_WITNESS_COUNT = 16
# The number of times that each witness is removed and realigned with all the others.
REVISION_COUNT = 2
# The total budget for revisions. It is spent on the first witnesses, which gain most because they
# were aligned with the smallest profiles.
MAX_REVISED_WORDS = 250_000


def align_progressively(
    vocabulary: FormVocabulary, witness_ids: list[str], words: Sequence[Sequence[Word]]
) -> list[Indices]:
    """Return, for each witness, the table row of each of its words."""
    guide_order = _compute_guide_order(vocabulary, witness_ids)
    return revert_unmatched_moves(
        _ProgressiveAligner(vocabulary, words).align(guide_order), witness_ids
    )


def _compute_guide_order(vocabulary: FormVocabulary, witness_ids: list[str]) -> list[int]:
    """Sort the non-empty witnesses: the most complete and typical first, and fragments last."""
    witness_forms = vocabulary.witness_forms
    witness_bigrams = [
        sort_unique(compute_bigram_keys(forms, len(vocabulary.texts))) for forms in witness_forms
    ]
    all_bigrams, witness_counts = np.unique(np.concatenate(witness_bigrams), return_counts=True)
    overlap_scores = [
        int(np.sqrt(witness_counts[np.searchsorted(all_bigrams, bigrams)] - 1).sum())
        for bigrams in witness_bigrams
    ]

    def get_sort_key(witness: int) -> tuple[int, int, bytes, str]:
        forms = witness_forms[witness]
        return -overlap_scores[witness], -len(forms), forms.tobytes(), witness_ids[witness]

    non_empty_witnesses = [witness for witness, forms in enumerate(witness_forms) if len(forms)]
    return sorted(non_empty_witnesses, key=get_sort_key)


class _ProgressiveAligner:
    def __init__(self, vocabulary: FormVocabulary, words: Sequence[Sequence[Word]]) -> None:
        self.verse_index = VerseIndex(vocabulary, words)
        self.witness_forms = vocabulary.witness_forms
        self.evidence = WordEvidence(vocabulary)
        # For each witness that is currently in the table, the row of each of its words.
        self.witness_rows: dict[int, Indices] = {}

    def align(self, guide_order: list[int]) -> list[Indices]:
        """Add the witnesses in `guide_order`, revise them, and return each witness's rows."""
        schedule = guide_order + self._schedule_revisions(guide_order)
        for step, witness in enumerate(track_progress(schedule, "Collating")):
            if step == 2 or (step and witness == guide_order[0]):
                self._train_evidence()
            self._remove_witness(witness)
            self._add_witness(witness)
            if step == len(guide_order) - 1:
                reordered = reorder_by_majority([self.witness_rows[index] for index in guide_order])
                self.witness_rows = dict(zip(guide_order, reordered, strict=True))
        return [
            self.witness_rows.get(witness, np.zeros(0, np.int64))
            for witness in range(len(self.witness_forms))
        ]

    def _schedule_revisions(self, guide_order: list[int]) -> list[int]:
        """Return the witnesses to realign, in order, as far as `MAX_REVISED_WORDS` allows."""
        revisions = np.tile(guide_order, REVISION_COUNT if len(guide_order) > 1 else 0).astype(int)
        profile_cost = sum(map(len, self.witness_forms)) // PROFILE_WORDS_PER_ALIGNED_WORD
        costs = [len(self.witness_forms[witness]) + profile_cost for witness in revisions]
        return revisions[np.cumsum(costs) <= MAX_REVISED_WORDS].tolist()

    def _build_profile(self) -> Profile:
        witness_forms = [self.witness_forms[witness] for witness in self.witness_rows]
        return Profile(witness_forms, list(self.witness_rows.values()), self.evidence)

    def _train_evidence(self) -> None:
        """Train the evidence model on each row's majority form and the row's other forms."""
        profile = self._build_profile()
        majority_forms = profile.find_majority_forms()[profile.entry_rows]
        minority_mask = profile.entry_forms != majority_forms
        form_row_counts = np.bincount(profile.entry_forms, minlength=self.evidence.form_count)
        self.evidence.train(
            majority_forms[minority_mask], profile.entry_forms[minority_mask], form_row_counts
        )

    def _remove_witness(self, witness: int) -> None:
        """Remove `witness` if it is in the table, and delete the rows that become empty."""
        if self.witness_rows.pop(witness, None) is not None:
            used_row_mask = np.bincount(np.concatenate(list(self.witness_rows.values()))) > 0
            self._renumber_rows(np.cumsum(used_row_mask) - 1)

    def _add_witness(self, witness: int) -> None:
        forms = self.witness_forms[witness]
        if not self.witness_rows:
            self.witness_rows[witness] = np.arange(len(forms))
            return
        profile = self._build_profile()
        anchors = find_anchors(forms, profile, self._index_bigrams())
        word_order, anchor_words, anchor_rows = undo_moves(
            len(forms), anchors, profile, lambda: self.verse_index.get_verse_ids(witness)
        )
        matched_rows = align_in_band(forms[word_order], profile, anchor_words, anchor_rows)
        word_rows, row_mapping, _ = insert_rows(matched_rows, profile.row_count)
        self._renumber_rows(row_mapping)
        self.witness_rows[witness] = word_rows[np.argsort(word_order)]

    def _index_bigrams(self) -> KeyIndex:
        """Return the bigrams of the seed witnesses, each with the row of its first word."""
        aligned = list(self.witness_rows)
        seed_witnesses = {*aligned[:SEED_WITNESS_COUNT], *aligned[-SEED_WITNESS_COUNT:]}
        keys = [
            compute_bigram_keys(self.witness_forms[witness], self.evidence.form_count)
            for witness in seed_witnesses
        ]
        rows = [self.witness_rows[witness][:-1] for witness in seed_witnesses]
        return KeyIndex(np.concatenate(keys), np.concatenate(rows))

    def _renumber_rows(self, row_mapping: Indices) -> None:
        self.witness_rows = {
            witness: row_mapping[rows] for witness, rows in self.witness_rows.items()
        }
