"""Selecting tags that agree with a token's lemma, by co-occurrence counts in the training text."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from torch import Tensor

from ....data.sentences import MSD, NO_FEATURES, POS, split_into_chunks
from ....kernels.arrays import Indices
from ....kernels.device import scale_batch_size
from ....kernels.ragged import compute_offsets, list_row_indices
from ..lexicon import Lexicon
from ..lexicon_counts import LAYERS
from ..segment_softmax import Scores
from ..spelling import format_suffix_rule
from ..string_table import StringTable
from .features import TAG_LAYERS
from .lemma_parts import LemmaParts
from .network import Tagger
from .tag_counts import TagCounts

CANDIDATE_TAG_COUNT = 5
BATCH_TOKEN_COUNT = 2000
ENDING_LENGTH = 3
MIN_LEMMA_PROBABILITY = 0.02  # Of a lemma other than the best, to be evidence about the tags.
LEMMA_WEIGHT_OFFSET = 1e-4  # Added to a lemma's probability, which may be 0.
# These conditions count each distinct analysis once, which predicts unseen words better.
TYPE_CONDITIONS = ("rule", "ending_type")
PUNCTUATION_TAGS = {POS: "PUNCT", MSD: NO_FEATURES}
UNIVERSAL_POS_TAGS = frozenset(
    "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()  # noqa: SIM905
)

# Condition name -> the ID of its value for each lemma. ID 0 is a value that the lexicon lacks,
# so the ID of a pair or of a selected tag is its index plus 1.
type Conditions = dict[str, Indices]
# Layer -> feature name -> weight. `tagger` is the tagger's log-probability, and `lemma_parts` the
# score of `LemmaParts`. Each other feature is the tag's log relative frequency given a condition,
# with the frequency averaged over the token's probable lemmas.
type TagWeights = dict[str, dict[str, float]]
type RankedLemmas = Sequence[Sequence[tuple[str, float]]]  # Each token's, with probabilities.


class LemmaEvidence(NamedTuple):
    """The probable lemmas of all tokens. Those of one token are consecutive, best first."""

    starts: Indices  # Each token's first lemma.
    token_indices: Indices  # For each lemma, like the next two.
    weights: Scores
    conditions: Conditions


class TagSelector:
    """Selects among the tagger's best tags for each token, once its lemmas are ranked."""

    def __init__(self, tagger: Tagger, lexicon: Lexicon) -> None:
        self.tagger, self.lexicon = tagger, lexicon
        self.counts: dict[str, dict[str, TagCounts]] = {}  # By layer and condition.
        self._lemma_parts: LemmaParts | None = None
        if any(layer in tagger.classes for layer in TAG_LAYERS):
            self._count_tags()

    def list_features(self, layer: str) -> list[str]:
        has_parts = layer == MSD and self._lemma_parts
        return ["tagger", *self.counts[layer], *(["lemma_parts"] if has_parts else [])]

    def build_conditions(
        self, form_ids: Indices, lemma_ids: Indices, rule_ids: Indices, lemmas: Sequence[str]
    ) -> Conditions:
        ending_ids = self._endings.find_ids(_list_endings(lemmas))
        pairs = self.lexicon.find_pairs(form_ids, lemma_ids)
        return _name_conditions(pairs, lemma_ids, ending_ids, rule_ids)

    def select_tags(
        self, weights: TagWeights, states: Tensor, forms: Sequence[str], lemmas: RankedLemmas
    ) -> list[list[str]]:
        """Return each token's tag in each layer of `weights`."""
        evidence = self.collect_evidence(weights, states, forms, lemmas)
        conditions = {name: ids[evidence.starts] for name, ids in evidence.conditions.items()}
        tags = {
            layer: [self.tagger.classes[layer][value - 1] for value in conditions[layer].tolist()]
            for layer in weights
        }
        # Some treebanks have no punctuation, so their tagger cannot recognize it.
        if POS in tags and UNIVERSAL_POS_TAGS.issuperset(self.tagger.classes[POS]):
            for index in np.flatnonzero(conditions["pair"] == 0).tolist():
                if not (any(map(str.isalnum, forms[index])) or forms[index] in self.lexicon.forms):
                    for layer, values in tags.items():
                        values[index] = PUNCTUATION_TAGS[layer]
        return list(tags.values())

    def collect_evidence(
        self, weights: TagWeights, states: Tensor, forms: Sequence[str], lemmas: RankedLemmas
    ) -> LemmaEvidence:
        """Also select a tag in each layer of `weights`, as a condition for the later layers."""
        tables = self.lexicon.tables
        rows = [
            (index, forms[index], lemma, probability)
            for index, guesses in enumerate(lemmas)
            for rank, (lemma, probability) in enumerate(guesses)
            if rank == 0 or probability > MIN_LEMMA_PROBABILITY
        ]
        token_indices, row_forms, row_lemmas, probabilities = zip(*rows, strict=True)
        rules = list(map(format_suffix_rule, row_forms, map(str.lower, row_lemmas), strict=True))
        ids = tables.forms.find_ids(row_forms), tables.lemmas.find_ids(row_lemmas)
        evidence = LemmaEvidence(
            compute_offsets(np.bincount(token_indices))[:-1],
            np.array(token_indices),
            np.array(probabilities) + LEMMA_WEIGHT_OFFSET,
            self.build_conditions(*ids, tables.rules.find_ids(rules), row_lemmas),
        )
        for layer in weights:
            tag_ids, features = self.find_candidates(layer, states, evidence)
            scores = np.sum([weights[layer][name] * values for name, values in features.items()], 0)
            best_ids = tag_ids[np.arange(len(tag_ids)), scores.argmax(1)]
            evidence.conditions[layer] = best_ids[evidence.token_indices] + 1
        return evidence

    def find_candidates(
        self, layer: str, states: Tensor, evidence: LemmaEvidence
    ) -> tuple[Indices, dict[str, Scores]]:
        """Return the candidate tag IDs and their features, all [token_count, candidate_count]."""
        batch_size = scale_batch_size(BATCH_TOKEN_COUNT, states.device)
        batches = [
            self.tagger.find_top_classes(layer, states[span], CANDIDATE_TAG_COUNT)
            for span in split_into_chunks(len(states), batch_size)
        ]
        log_probabilities, tag_ids = map(np.concatenate, zip(*batches, strict=True))
        features = {"tagger": log_probabilities}
        starts, token_indices, lemma_weights, conditions = evidence
        lemma_tag_ids = tag_ids[token_indices]
        for name, counts in self.counts[layer].items():
            frequencies = counts.compute_frequencies(conditions[name][:, None], lemma_tag_ids)
            features[name] = np.log(np.add.reduceat(lemma_weights[:, None] * frequencies, starts))
        if layer == MSD and self._lemma_parts:
            lemma_ids, pos_ids = conditions["lemma"][starts], conditions[POS][starts]
            features["lemma_parts"] = self._lemma_parts.score_tags(lemma_ids, pos_ids, tag_ids)
        return tag_ids, features

    def _count_tags(self) -> None:
        tables = self.lexicon.tables
        pairs = list_row_indices(tables.pair_analysis_counts)
        lemma_ids = tables.pair_lemmas[pairs]
        distinct_ids, lemma_indices = np.unique(lemma_ids, return_inverse=True)
        endings = _list_endings(tables.lemmas.get_strings(distinct_ids))
        self._endings = StringTable.from_strings(endings)
        ending_ids = self._endings.find_ids(endings)[lemma_indices]
        conditions = _name_conditions(pairs, lemma_ids, ending_ids, tables.pair_rules[pairs])
        # Analyses are sorted, so those that differ only in their norm are adjacent.
        is_new_type = np.diff([pairs, *tables.analysis_values[:-1]], prepend=-1).any(0)
        for layer in TAG_LAYERS:
            class_ids = self.tagger.class_ids.get(layer, {})
            tag_ids = np.array([class_ids.get(tag, -1) for tag in tables.tags.strings])
            tag_ids = tag_ids[tables.analysis_values[LAYERS.index(layer)]]
            if not (mask := tag_ids >= 0).any():
                continue
            self.counts[layer] = {}
            for name, rows in conditions.items():
                counts = is_new_type if name in TYPE_CONDITIONS else tables.analysis_counts
                self.counts[layer][name] = TagCounts(
                    rows[mask], tag_ids[mask], counts[mask], len(class_ids)
                )
            if layer == MSD and POS in conditions:
                types = (ids[mask & is_new_type] for ids in (lemma_ids, conditions[POS], tag_ids))
                pos_count = len(self.tagger.classes[POS]) + 1
                self._lemma_parts = LemmaParts(self.tagger.classes[MSD], pos_count, *types)
            conditions[layer] = tag_ids + 1


def _name_conditions(
    pairs: Indices, lemma_ids: Indices, ending_ids: Indices, rule_ids: Indices
) -> Conditions:
    return {
        "pair": pairs + 1,
        "lemma": lemma_ids,
        "ending": ending_ids,
        "rule": rule_ids,
        "ending_type": ending_ids,
    }


def _list_endings(lemmas: Sequence[str]) -> list[str]:
    """All lemmas that are not lowercase, which are mostly names, share one ending."""
    return [lemma[-ENDING_LENGTH:] if lemma.islower() else "A" for lemma in lemmas]
