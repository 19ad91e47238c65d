"""The features of a candidate lemma that come from the tagger, and so depend on the sentence."""

from itertools import repeat

import numpy as np

from ....data.sentences import LEMMA, POS
from ....kernels.arrays import Mask
from ..tagger.agreement import TagSelector
from ..tagger.features import CAPITAL, RULE
from .candidates import CandidateBatch
from .features import Features

MIN_TAGGER_SCORE = -10.0


def compute_tagger_features(
    batch: CandidateBatch, tag_selector: TagSelector, scope_mask: Mask
) -> Features:
    """Every feature is 0 for a candidate that is false in `scope_mask`."""
    tagger, states = tag_selector.tagger, batch.tagger_states
    assert states is not None
    table, rows, token_indices = batch.table, batch.table_rows, batch.candidate_token_indices
    labels = {LEMMA: map(str.lower, table.lemmas), RULE: iter(table.rules)}
    class_ids = {
        head: np.fromiter(map(tagger.class_ids[head].get, names, repeat(0)), np.int64)[rows]
        for head, names in labels.items()
    }
    class_ids[CAPITAL] = table.features["is_capitalised"].astype(np.int64)[rows]
    # Most tokens have a single candidate, which needs no score from the tagger.
    is_ambiguous = np.repeat(batch.candidate_counts > 1, batch.candidate_counts) & scope_mask
    features: Features = {}
    for head, ids in class_ids.items():
        scores = np.zeros(len(rows), np.float32)
        scores[is_ambiguous] = tagger.score_classes(
            head, states, token_indices[is_ambiguous], ids[is_ambiguous]
        )
        features[f"tagger_{head}_log_probability"] = scores.clip(MIN_TAGGER_SCORE)
        if head != CAPITAL:
            features[f"has_tagger_{head}_class"] = np.sign(ids).astype(np.float32)
            features[f"tagger_{head}_probability"] = np.exp(scores) * (ids > 0)
    if POS in tag_selector.counts:
        probabilities = np.exp(tagger.compute_log_probabilities(POS, states))
        conditions = tag_selector.build_conditions(
            table.form_ids, table.lemma_ids, table.rule_ids, table.lemmas
        )
        for name, counts in tag_selector.counts[POS].items():
            features[f"pos_{name}_agreement"] = counts.compute_agreement(
                conditions[name][rows], token_indices, probabilities
            )
    return {name: values * scope_mask for name, values in features.items()}
