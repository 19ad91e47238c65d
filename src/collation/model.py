"""The `Collation` class: the witnesses' words, and the rows in which they are aligned."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..data.documents import Poem
from ..data.tables import iterate_records
from ..errors import MouvanceError
from ..kernels.arrays import Indices, Mask
from .cell_states import CellComparison
from .decisions import (
    Decisions,
    WordId,
    apply_reading_decisions,
    find_regularized_forms,
)
from .display import render_collation_preview, tabulate_words
from .linked_rows import find_linked_rows
from .rows import IndexTable
from .rules.matching import RuleMatches, match_rules
from .rules.table import Rule
from .variation.readings import CellReadings, assign_readings
from .variation.transpositions import find_transpositions
from .word_order import WordOrder, analyze_word_order, separate_moved_words
from .words import FormVocabulary, Word, build_cell_texts

# A witness that lacks at least this many words at its start or end has a lacuna there.
MIN_END_LACUNA_WORDS = 12
MAX_REPR_WITNESSES = 6


@dataclass(frozen=True, eq=False, repr=False)
class Collation:
    """A word-by-word alignment, in which every word of every witness is in exactly one cell.

    All array properties have the shape of `table`.

    Attributes:
        witnesses: The witnesses, in the order of the columns.
        words: The words of each witness, in that witness's order.
        table: An array of shape [row_count, witness_count]. A cell holds an index into the
            witness's `words`, or -1 if the witness has no word in that row.
        rules: The editor's regularizations, which `readings` obeys.
        decisions: The editor's decisions about single readings, variation units and lemmas.
    """

    witnesses: list[Poem]
    words: list[list[Word]]
    table: IndexTable
    rules: tuple[Rule, ...] = field(default=(), kw_only=True)
    decisions: Decisions = field(default_factory=Decisions, kw_only=True)

    def __repr__(self) -> str:
        names = self.witness_ids
        if len(names) > MAX_REPR_WITNESSES:
            names = [*names[: MAX_REPR_WITNESSES - 1], "…"]
        return (
            f"<Collation of {len(self.witnesses):,} witnesses ({', '.join(names)}) "
            f"in {len(self.table):,} rows>"
        )

    def __iter__(self) -> Iterator[dict[str, Any]]:
        """Yield the rows of the table of words, so that `pandas.DataFrame(collation)` works."""
        return iterate_records(tabulate_words(self.witness_ids, self.words, self.table))

    def _repr_html_(self) -> str:
        return render_collation_preview(self, self.witness_ids, self.table, compare_cells(self))

    @property
    def witness_ids(self) -> list[str]:
        """The id of each witness."""
        return [poem.id for poem in self.witnesses]

    @cached_property
    def word_orders(self) -> list[WordOrder]:
        """For each witness, the transpositions and moved passages that the rows contain."""
        return list(map(analyze_word_order, self._witness_rows))

    @cached_property
    def moved_mask(self) -> Mask:
        """The cells of moved passages, which are aligned far from where their witness has them."""
        moved_mask = np.zeros(self.table.shape, bool)
        for witness, word_order in enumerate(self.word_orders):
            moved_mask[word_order.sorted_rows, witness] = word_order.moved_mask
        return moved_mask

    @cached_property
    def lacuna_mask(self) -> Mask:
        """The cells where a witness is lost and so omits nothing: at `…` or outside a fragment."""
        filled_mask = self.table >= 0
        lacuna_form_mask = self._vocabulary.find_lacunae()
        ends_in_lacuna, starts_in_lacuna = self._vocabulary.find_damaged_ends()
        # A row counts by the fraction of other witnesses that have it, because a word that few of
        # them have is their addition and no sign of a loss.
        row_weights = filled_mask.sum(1) / max(len(self.words) - 1, 1)
        lacuna_mask = np.zeros(self.table.shape, bool)
        for witness, forms in enumerate(self._vocabulary.witness_forms):
            has_word = filled_mask[:, witness]
            forms = forms[self.table[has_word, witness]]
            gap_ids = np.cumsum(has_word)  # Gap k is the run of empty cells after the k-th word.
            lost_gap_mask = np.append(ends_in_lacuna[forms], False)
            lost_gap_mask |= np.append(False, starts_in_lacuna[forms])
            gap_lengths = np.bincount(gap_ids[~has_word], row_weights[~has_word], len(forms) + 1)
            lost_gap_mask[[0, -1]] |= gap_lengths[[0, -1]] >= MIN_END_LACUNA_WORDS
            lacuna_mask[:, witness] = lost_gap_mask[gap_ids] | (not len(forms))
            lacuna_mask[has_word, witness] = lacuna_form_mask[forms]
        return lacuna_mask & ~self.joined_mask

    @property
    def readings(self) -> IndexTable:
        """Ids that are equal, within a row, for all spellings of a word; -1 for no word.

        Punctuation alone is no word. A witness that has one word where others have two gets their
        readings in both rows.
        """
        return self._cell_readings.readings

    @property
    def joined_mask(self) -> Mask:
        """The empty cells whose word is written together with that of a neighbouring row."""
        return self._cell_readings.joined_mask

    @cached_property
    def transposition_rows(self) -> IndexTable:
        """For each word transposed with nearby words, the row where others have it; otherwise -1.

        Unlike a moved word, a transposed word stays in its witness's order.
        """
        return find_transpositions(self.readings, self.joined_mask)

    @cached_property
    def linked_rows(self) -> set[tuple[int, int]]:
        """The first and last row of each transposition and of words written as one.

        They do not depend on the editor's marks, which the page can revert.
        """
        source = self.unmarked
        word_mask = (source.readings >= 0) & ~source.lacuna_mask
        return find_linked_rows(self.table, self.words, source.transposition_rows, word_mask)

    @property
    def unmarked(self) -> Collation:
        """This collation without the decisions that mark single readings; `rules` still apply."""
        return self._unmarked_copy if self.decisions.readings else self

    @cached_property
    def rule_matches(self) -> RuleMatches:
        """The cells to which `rules` apply."""
        return match_rules(self.rules, self.witness_ids, self.words, self.table)

    @cached_property
    def regularized_forms(self) -> dict[WordId, str]:
        """The form by which a word is compared, for the words that the editor has decided on."""
        layers = [*self.unmarked.rule_matches.layers, self.decisions.readings]
        return find_regularized_forms(
            self.readings, self.table, self.words, self._witness_rows, layers
        )

    def get_text(self, witness: int) -> str:
        """Return the collated text of a witness.

        Args:
            witness: An index into `witnesses`.

        Returns:
            The witness's words with their original whitespace.
        """
        return "".join(word.text + word.trailing_space for word in self.words[witness])

    def get_word_rows(self, witness: int) -> Indices:
        """Return the row of each word of a witness.

        Args:
            witness: An index into `witnesses`.

        Returns:
            Row indices into `table`, in the order of the witness's words.
        """
        rows = np.flatnonzero(self.table[:, witness] >= 0)
        return rows[np.argsort(self.table[rows, witness], kind="stable")]

    def get_word_row(self, word: WordId) -> int:
        """Return the row of one word.

        Args:
            word: An index into `witnesses`, and an index into that witness's words.

        Returns:
            A row index into `table`.
        """
        witness, word_index = word
        return int(self._witness_rows[witness][word_index])

    def reorder_rows(self, row_order: Indices) -> Collation:
        """Permute the rows, keeping the readings, lacunae and links of each.

        Args:
            row_order: The present index of each new row.

        Returns:
            A new collation. Its lacunae are not detected anew, since that needs the common order.
        """
        reordered = replace(self, table=self.table[row_order])
        new_rows = np.argsort(row_order).tolist()
        vars(reordered).update(  # These are the values of cached properties.
            _cell_readings=CellReadings(self.readings[row_order], self.joined_mask[row_order]),
            lacuna_mask=self.lacuna_mask[row_order],
            linked_rows={
                (new_rows[first], new_rows[last])
                for first, last in self.linked_rows
                if new_rows[last] - new_rows[first] == last - first
            },
        )
        return reordered

    def restore_witness_order(self) -> Collation:
        """Give moved words separate rows at the position where their witness has them.

        Returns:
            A new collation in which every column reads from top to bottom.
        """
        return self._separate_moved_words(self._witness_rows)

    def restore_moved_passages(self) -> Collation:
        """Give moved passages separate rows at the position where their witness has them.

        Returns:
            A collation in which only the words of short transpositions are out of order.
        """
        if not self.moved_mask.any():
            return self
        return self._separate_moved_words([order.sorted_rows for order in self.word_orders])

    def _separate_moved_words(self, sorted_rows: list[Indices]) -> Collation:
        table, displaced_mask = separate_moved_words(
            self.witness_ids, self._witness_rows, sorted_rows, len(self.table)
        )
        decisions = self.decisions.discard_displaced(
            lambda word, witness: displaced_mask[self.get_word_row(word), witness]
        )
        return replace(self, table=table, decisions=decisions)

    @cached_property
    def _witness_rows(self) -> list[Indices]:
        return [self.get_word_rows(witness) for witness in range(len(self.words))]

    @cached_property
    def _unmarked_copy(self) -> Collation:
        return replace(self, decisions=replace(self.decisions, readings={}))

    @cached_property
    def _vocabulary(self) -> FormVocabulary:
        return FormVocabulary.from_words(self.words)

    @cached_property
    def _cell_readings(self) -> CellReadings:
        if self.decisions.readings:
            cell_readings, layers = self.unmarked._cell_readings, [self.decisions.readings]
        else:
            cell_readings = assign_readings(self.table, self._vocabulary)
            layers = self.rule_matches.layers
        if not layers:
            return cell_readings
        readings = apply_reading_decisions(
            cell_readings.readings, self.table, self.words, self._witness_rows, layers
        )
        return CellReadings(readings, (self.table < 0) & (readings >= 0))


def get_base_index(collation: Collation, base: str | None) -> int | None:
    """Return the index of the witness whose id is `base`, or None if `base` is None."""
    witness_ids = collation.witness_ids
    if base is not None and base not in witness_ids:
        raise MouvanceError(f"base={base!r} is not among the witnesses {', '.join(witness_ids)}")
    return None if base is None else witness_ids.index(base)


def compare_cells(
    collation: Collation, base_index: int | None = None, excluded_mask: Mask | None = None
) -> CellComparison:
    """Return the comparison of `collation`'s cells. `excluded_mask` defaults to the lacunae."""
    return CellComparison(
        collation.witness_ids,
        build_cell_texts(collation.words),
        collation.table,
        collation.readings,
        collation.lacuna_mask if excluded_mask is None else excluded_mask,
        base_index,
    )
