"""Fitting the linear weights of the reranker and of the tag selector.

Both are convex problems with a few dozen parameters, which L-BFGS solves in about a second.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from ...data.sentences import Sentence, iterate_tokens
from ...kernels.arrays import Indices, Mask
from ...models.lemmatizer.block_annotator import Block, BlockAnnotator
from ...models.lemmatizer.reranker.candidates import CandidateBatch
from ...models.lemmatizer.reranker.model import NULL_LOGIT, Reranker
from ...models.lemmatizer.segment_softmax import Scores, compute_log_softmax
from .priors import PRIOR_TAG_WEIGHTS, PRIOR_WEIGHTS

RERANKER_PENALTY, RERANKER_ITERATIONS = 2.0, 100
TAG_PENALTY, TAG_ITERATIONS = 3.0, 300
TYPICAL_CURVATURE = 0.05  # An estimate of p * (1 - p), for the diagonal preconditioner.
LBFGS_HISTORY_SIZE = 6


class RankingExamples(NamedTuple):
    """The candidates of the annotated tokens. Those of one token are consecutive."""

    features: Scores  # [candidate_count, feature_count]
    linear_scores: Scores  # [candidate_count]
    is_correct: Mask  # [candidate_count]
    candidate_counts: Indices  # [token_count]


def set_prior_weights(reranker: Reranker) -> None:
    """Set the weights that remain if the development text has nothing to fit them on."""
    reranker.weights = {name: [PRIOR_WEIGHTS.get(name, 0.0)] * 2 for name in reranker.weights}
    for layer, weights in reranker.tag_weights.items():
        weights |= {name: PRIOR_TAG_WEIGHTS[layer].get(name, 0.0) for name in weights}


def fit_reranker_weights(
    reranker: Reranker, batch: CandidateBatch, sentences: Sequence[Sentence]
) -> RankingExamples | None:
    """Fit `reranker.weights` on held-out `sentences`, whose candidates are `batch`.

    Return the examples, or None if no token has both candidates and a gold lemma.
    """
    gold_lemmas = np.array([lemma for _, lemma in iterate_tokens(sentences)], object)[
        batch.token_indices
    ]
    candidate_counts = batch.candidate_counts[gold_lemmas != ""]
    if not len(candidate_counts):
        return None
    is_annotated = np.repeat(gold_lemmas != "", batch.candidate_counts)
    candidate_lemmas = np.array(batch.table.lemmas, object)[batch.table_rows]
    is_correct = (candidate_lemmas == np.repeat(gold_lemmas, batch.candidate_counts))[is_annotated]
    features = reranker.compute_features(batch)
    values = np.array(list(features.values()), np.float32).T[is_annotated]
    # Seen and unseen forms have separate weights, so each feature has two columns.
    is_seen = features["form_log_count"][is_annotated, None] > 0
    columns = np.hstack([values * is_seen, values * ~is_seen])
    prior = np.tile([PRIOR_WEIGHTS.get(name, 0.0) for name in features], 2)
    weights = fit_softmax(
        columns,
        candidate_counts,
        is_correct,
        prior,
        RERANKER_PENALTY,
        NULL_LOGIT,
        RERANKER_ITERATIONS,
    )
    reranker.weights = dict(zip(features, weights.reshape(2, -1).T.tolist(), strict=True))
    reranker.mlp = None  # It was fitted to the residuals of the previous weights.
    return RankingExamples(values, columns @ weights, is_correct, candidate_counts)


def fit_tag_weights(annotator: BlockAnnotator, block: Block, sentences: Sequence[Sentence]) -> None:
    """Fit the reranker's `tag_weights` on held-out `sentences`, given the predicted lemmas."""
    reranker, states = annotator.reranker, block.candidates and block.candidates.tagger_states
    if reranker is None or (selector := reranker.tag_selector) is None or states is None:
        return
    forms = [form.lower() for form in block.forms]
    lemmas = annotator.rank_lemmas(block, reranker.tag_lemma_count)
    for layer in reranker.tag_weights:
        evidence = selector.collect_evidence(reranker.tag_weights, states, forms, lemmas)
        tag_ids, features = selector.find_candidates(layer, states, evidence)
        class_ids = selector.tagger.class_ids[layer]
        gold_ids = np.array([class_ids.get(tag, -1) for _, tag in iterate_tokens(sentences, layer)])
        is_correct = tag_ids == gold_ids[:, None]
        if (has_answer := is_correct.any(1)).any():
            weights = fit_softmax(
                np.column_stack([values[has_answer].ravel() for values in features.values()]),
                np.full(has_answer.sum(), tag_ids.shape[1]),
                is_correct[has_answer].ravel(),
                np.array([PRIOR_TAG_WEIGHTS[layer].get(name, 0.0) for name in features]),
                TAG_PENALTY,
            )
            reranker.tag_weights[layer] = dict(zip(features, weights.tolist(), strict=True))


def fit_softmax(
    features: Scores,
    segment_sizes: Indices,
    is_correct: Mask,
    prior: Scores,
    penalty: float,
    null_logit: float = -np.inf,
    max_iterations: int = TAG_ITERATIONS,
) -> Scores:
    """Return the weights that maximize the likelihood of the correct rows of `features`.

    An L2 `penalty` pulls them towards `prior`. In a segment with no correct row, the correct
    outcome is the one that `null_logit` scores.
    """
    starts = np.cumsum(segment_sizes) - segment_sizes
    null_starts = starts[~np.logical_or.reduceat(is_correct, starts)]
    # Features differ in scale by orders of magnitude, so L-BFGS needs preconditioning.
    scale = (TYPICAL_CURVATURE * (features * features).sum(0) + penalty) ** -0.5

    def compute_loss_and_gradient(scaled_offset: Scores) -> tuple[float, Scores]:
        offset = scaled_offset * scale
        scores = (features @ (prior + offset).astype(features.dtype)).astype(float)
        log_probabilities = compute_log_softmax(scores, segment_sizes, null_logit)
        null_log_probabilities = (log_probabilities - scores + null_logit)[null_starts]
        log_likelihood = log_probabilities[is_correct].sum() + null_log_probabilities.sum()
        residuals = (np.exp(log_probabilities) - is_correct).astype(features.dtype)
        gradient = residuals @ features + penalty * offset
        return penalty * (offset * offset).sum() / 2 - log_likelihood, gradient * scale

    options = {"maxiter": max_iterations, "maxcor": LBFGS_HISTORY_SIZE}
    result = minimize(
        compute_loss_and_gradient,
        np.zeros(len(prior)),
        jac=True,
        method="L-BFGS-B",
        options=options,
    )
    return prior + result.x * scale
