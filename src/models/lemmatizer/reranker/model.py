"""The reranker: a softmax over each token's candidate lemmas, scored from their features."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, compress

import numpy as np
import torch
from torch import Tensor

from ..lexicon import Lexicon
from ..lexicon_counts import mark_mid_sentence_capitals
from ..segment_softmax import Scores, compute_log_softmax
from ..tagger.agreement import TagSelector, TagWeights
from ..tagger.features import Words
from ..tagger.network import Tagger
from .analogy import AnalogyIndex
from .candidates import CandidateBatch, build_candidate_table
from .context_overrides import ContextOverrides, compute_override_bonuses
from .features import Features
from .hashed_context import HASHED_CONTEXT_FEATURES, compute_context_scores
from .mlp import RerankerMLP
from .queries import LexiconEntry
from .tagger_features import compute_tagger_features

# The tokens that the tagger scores: all, or those whose form has several lemmas in the lexicon.
TAGGER_SCOPES = ALL_TOKENS, HOMOGRAPHS = "all", "homographs"
NULL_LOGIT = 0.0  # The score of the outcome that no candidate is correct.


@dataclass
class Reranker:
    """A new reranker has weights of 0, which training or loading then replaces."""

    lexicon: Lexicon
    tagger: Tagger | None = None
    # The network is skipped for a form that has at least this count in the lexicon, if its most
    # frequent lemma has at least this fraction of the count.
    settled_count: int = 1
    settled_fraction: float = 0.0
    tagger_scope: str = ALL_TOKENS  # With HOMOGRAPHS, the model predicts no tags.
    uses_listed_lemmas: bool = True  # See `AnalogyIndex`.
    tag_lemma_count: int = 3  # How many of a token's best lemmas are evidence about its tags.
    context_overrides: ContextOverrides = field(default_factory=dict)
    hashed_context: Scores | None = None  # The weights that format 1 has instead of a tagger.
    # Feature name -> its weight for seen forms, and its weight for unseen forms.
    weights: dict[str, list[float]] = field(default_factory=dict)
    mlp: RerankerMLP | None = None
    tag_weights: TagWeights = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.analogies = None
        if self.hashed_context is None:
            self.analogies = AnalogyIndex(self.lexicon, self.uses_listed_lemmas)
        self.tag_selector = TagSelector(self.tagger, self.lexicon) if self.tagger else None
        if (selector := self.tag_selector) and self.tagger_scope == ALL_TOKENS:
            self.tag_weights = {
                layer: dict.fromkeys(selector.list_features(layer), 0.0)
                for layer in selector.counts
            } | self.tag_weights
        if not self.weights:
            names = self._list_feature_names()
            self.weights = {name: [0.0, 0.0] for name in names}

    def needs_network(self, entry: LexiconEntry) -> bool:
        count = entry.form_count
        return count < self.settled_count or entry.max_lemma_count < self.settled_fraction * count

    def depends_on_context(self, form: str) -> bool:
        """Return whether the scores of `form` can depend on its sentence or its capitalisation."""
        return (
            self.hashed_context is not None
            or self.lexicon.has_capitalised_lemmas
            or form.lower() in self.context_overrides
            or (
                self.tagger is not None
                and (self.tagger_scope == ALL_TOKENS or self.lexicon.is_homograph(form))
            )
        )

    def compute_tagger_states(self, sentences: Sequence[Words]) -> Tensor | None:
        """Return each token's state, which is 0 if its sentence has no token in `tagger_scope`."""
        if (tagger := self.tagger) is None:
            return None
        if self.tagger_scope == ALL_TOKENS:
            return tagger.compute_states(sentences)
        is_tagged = [any(map(self.lexicon.is_homograph, words)) for words in sentences]
        token_mask = torch.from_numpy(np.repeat(is_tagged, list(map(len, sentences))))
        states = torch.zeros(len(token_mask), tagger.architecture.hidden, device=tagger.device)
        if any(is_tagged):
            states[token_mask] = tagger.compute_states(list(compress(sentences, is_tagged)))
        return states

    def compute_probabilities(self, batch: CandidateBatch) -> Scores:
        """Return each candidate's probability, [candidate_count].

        A token's probabilities sum to less than 1. The remainder is the probability that no
        candidate is correct.
        """
        features = self.compute_features(batch)
        values = np.array(list(features.values()), np.float32)  # [feature_count, candidate_count]
        weights = np.array([self.weights[name] for name in features], np.float32)
        seen_scores, unseen_scores = weights.T @ values
        scores = np.where(features["form_log_count"] > 0, seen_scores, unseen_scores).astype(float)
        if self.mlp:
            with torch.no_grad():
                scores += self.mlp(torch.from_numpy(values).T).numpy()
        if self.context_overrides:
            scores += compute_override_bonuses(self.context_overrides, batch)
        return np.exp(compute_log_softmax(scores, batch.candidate_counts, NULL_LOGIT))

    def compute_features(self, batch: CandidateBatch) -> Features:
        features = {name: values[batch.table_rows] for name, values in batch.table.features.items()}
        if self.hashed_context is not None:
            scores = compute_context_scores(self.hashed_context, batch, self.lexicon)
            features["context_log_probability"] = scores
            return {name: features[name] for name in HASHED_CONTEXT_FEATURES}
        # A mid-sentence capital has separate features: `deus` is no evidence against `Deus`.
        flags = chain.from_iterable(map(mark_mid_sentence_capitals, batch.sentences))
        is_mid_sentence = np.fromiter(flags, np.float32)[batch.candidate_token_indices]
        features["mid_sentence_casing_log_fraction"] *= is_mid_sentence
        features["casing_log_fraction"] *= 1 - is_mid_sentence
        if self.tag_selector:
            is_homograph = self.lexicon.homograph_mask[batch.table.form_ids[batch.table_rows]]
            scope_mask = is_homograph | (self.tagger_scope == ALL_TOKENS)
            features |= compute_tagger_features(batch, self.tag_selector, scope_mask)
            scores = features["tagger_capital_log_probability"]
            features["tagger_mid_sentence_capital_log_probability"] = scores * is_mid_sentence
            features["tagger_capital_log_probability"] = scores * (1 - is_mid_sentence)
        return features

    def _list_feature_names(self) -> list[str]:
        """Compute the features of an empty text, so that their names are defined only once."""
        if self.hashed_context is not None:
            return HASHED_CONTEXT_FEATURES
        table = build_candidate_table([], self.lexicon, self.analogies)
        states = None
        if tagger := self.tagger:
            states = torch.zeros(0, tagger.architecture.hidden, device=tagger.device)
        batch = CandidateBatch.from_queries([], np.zeros(0, np.int64), table, states)
        return list(self.compute_features(batch))
