"""Matching of an editor's regularization rules with the words and rows of a collation."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..cell_states import NO_WORD
from ..decisions import ReadingDecisions, WordId, extract_letters
from ..rows import IndexTable
from ..sigla import shorten_sigla
from ..words import Word
from .citations import CitationIndex
from .forms import FormIndex, Occurrence, build_form_key
from .table import Rule

type _Targets = dict[int, list[Occurrence]]  # The occurrences that have a word in each row.


class RuleMatches(NamedTuple):
    """The decisions that rules imply, from general to specific, and why other rules imply none."""

    layers: list[ReadingDecisions]
    warnings: list[str]


def regularize_words(
    rules: Sequence[Rule], witness_ids: Sequence[str], words: list[list[Word]]
) -> list[list[Word]]:
    """Return `words` for the aligner, normalized by the one-word rules that hold throughout."""
    rules = [rule for rule in rules if rule.is_spelling and not rule.citation]
    if not rules:
        return words
    form_index = FormIndex(witness_ids, words)
    words = list(map(list, words))
    for rule in rules:
        for witness, (word_index, *later_indices) in form_index.find_sources(rule):
            if not later_indices and len(rule.regular_form.split()) == 1:
                word = words[witness][word_index]
                words[witness][word_index] = word._replace(normalized=rule.regular_form)
    return words


def match_rules(
    rules: Sequence[Rule],
    witness_ids: Sequence[str],
    words: Sequence[Sequence[Word]],
    table: IndexTable,
) -> RuleMatches:
    """Convert `rules` to decisions about the cells of `table`.

    A rule for a place overrules one for some witnesses, which overrules one for all.
    """
    if not rules:
        return RuleMatches([], [])
    matcher = _RuleMatcher(FormIndex(witness_ids, words), table)
    layers: dict[tuple[bool, bool], dict[tuple[WordId, WordId], bool]] = defaultdict(dict)
    rule_sources = [matcher.find_cited_sources(rule) for rule in rules]
    targets: dict[tuple[str, bool], _Targets] = {}
    for rule, sources in zip(rules, rule_sources, strict=True):
        if (key := (rule.regular_form, rule.is_spelling)) not in targets:
            targets[key] = defaultdict(list)
            matcher.add_targets(targets[key], matcher.form_index.find_phrase(rule.regular_form))
        if rule.is_spelling:  # Forms with one regular form are spellings even where it is absent.
            matcher.add_targets(targets[key], sources)
    warnings = []
    for rule, sources in zip(rules, rule_sources, strict=True):
        cell_pairs = list(matcher.pair_cells(sources, targets[rule.regular_form, rule.is_spelling]))
        if cell_pairs:
            layer = layers[bool(rule.citation), bool(rule.witness_ids)]
            layer |= dict.fromkeys(cell_pairs, rule.is_spelling)
        else:
            cause = matcher.explain_mismatch(rule, sources)
            warnings.append(f"{rule.location}: the rule matches nothing, because {cause}")
    return RuleMatches([layers[scope] for scope in sorted(layers)], warnings)


class _RuleMatcher:
    def __init__(self, form_index: FormIndex, table: IndexTable) -> None:
        self.form_index, self.table, self.words = form_index, table, form_index.words
        self.witness_rows = [np.argsort(column)[(column < 0).sum() :] for column in table.T]
        self.citation_index = CitationIndex(form_index.witness_ids, self.words)

    def find_cited_sources(self, rule: Rule) -> list[Occurrence]:
        """Return the occurrences of `rule.form` in the cited lines.

        These are the lines of the form's own witness or, failing that, of any other witness.
        """
        sources = self.form_index.find_sources(rule)
        if not rule.citation:
            return sources
        positions = self.citation_index.find_lines(rule.citation)

        def is_cited(witness: int, word_index: int) -> bool:
            return (
                word_index >= 0 and self.words[witness][word_index].line.pos in positions[witness]
            )

        return [
            source
            for source in sources
            if any(is_cited(source.witness, index) for index in source.word_indices)
        ] or [
            source
            for source in sources
            if any(is_cited(*cell) for cell in enumerate(self.table[self._get_rows(source)[0]]))
        ]

    def add_targets(self, targets: _Targets, occurrences: list[Occurrence]) -> None:
        for occurrence in occurrences:
            for row in self._get_rows(occurrence):
                targets[row].append(occurrence)

    def pair_cells(
        self, sources: list[Occurrence], targets: _Targets
    ) -> Iterator[tuple[WordId, WordId]]:
        """Yield the differing cells of each source and the targets that share a row with it."""
        for source in sources:
            rows = self._get_rows(source)
            for target in dict.fromkeys(one for row in rows for one in targets.get(row, ())):
                if target.witness != source.witness:
                    cell_pairs = list(self._find_differing_cells(source, target))
                    yield from cell_pairs
                    # A decision about two words extends to their readings, so one is enough.
                    if cell_pairs and len(rows) == len(target.word_indices) == 1:
                        break

    def _find_differing_cells(
        self, source: Occurrence, target: Occurrence
    ) -> Iterator[tuple[WordId, WordId]]:
        for row in sorted({*self._get_rows(source), *self._get_rows(target)}):
            cells: list[WordId] = []  # The words come before the empty cell.
            letters: set[str] = set()
            for witness, word_indices in (source, target):
                index = int(self.table[row, witness])
                if index == NO_WORD:
                    cells.append((witness, index))
                elif index in word_indices:
                    cells.insert(len(letters), (witness, index))
                    letters.add(extract_letters(self.words[witness][index].text))
            if len(cells) == 2 and (len(letters) == 2 or cells[1][1] == NO_WORD):
                yield cells[0], cells[1]

    def explain_mismatch(self, rule: Rule, sources: list[Occurrence]) -> str:
        witness_ids = self.form_index.witness_ids
        sigla = shorten_sigla(witness_ids)
        form_keys, regular_keys = (
            list(map(build_form_key, form.split())) for form in (rule.form, rule.regular_form)
        )
        if form_keys == regular_keys:
            return "rules ignore case and punctuation, so its two forms are equal"
        if sources:
            return f"{rule.form!r} is never aligned with {rule.regular_form!r}"
        if unknown_ids := [name for name in rule.witness_ids if name not in witness_ids]:
            return f"the witness {unknown_ids[0]} is not among {', '.join(sigla)}"
        if not (occurrences := self.form_index.find_sources(rule)):
            return f"{rule.form!r} does not occur in {', '.join(rule.witness_ids) or 'any witness'}"
        witness, word_indices = occurrences[0]
        line = self.words[witness][word_indices[0]].line
        return (
            f"{rule.form!r} does not occur at {rule.citation}; "
            f"{sigla[witness]} has it at {line.citation}"
        )

    def _get_rows(self, occurrence: Occurrence) -> list[int]:
        witness, word_indices = occurrence
        return self.witness_rows[witness][word_indices.start : word_indices.stop].tolist()
