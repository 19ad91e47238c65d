"""Score each token of a system's output by the corpus's rules, and aggregate the scores."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, compress
from typing import Any

import numpy as np

from ...data.datasets.lemma_corpus import LemmaCorpus
from ...data.datasets.splitting import hold_out_documents
from ...data.sentences import (
    LEMMA,
    Sentence,
    iterate_annotated_tokens,
    iterate_tokens,
    list_annotated_layers,
)
from ...kernels.arrays import Mask
from .accuracy import (
    Bootstrap,
    compute_accuracy,
    compute_calibration_error,
    compute_character_error_rate,
)
from .model_names import RunOrigin
from .systems import SystemOutput


@dataclass
class ScoredOutput:
    """A system's value for each token and whether it is correct, both by layer."""

    name: str
    values: dict[str, list[str]]
    correct_masks: dict[str, Mask]
    confidences: list[float] | None
    origin: RunOrigin | None


class GoldStandard:
    """The test text as columns. Every column and mask includes the tokens that are not scored.

    Attributes:
        corpus: The corpus, which defines the scoring rules.
        sentences: The test sentences.
        forms: Each token's form.
        values: Each token's gold value by layer, or "" if it is not annotated.
        category_masks: The `seen`, `unseen` and `ambiguous` tokens; empty without training text.
    """

    def __init__(self, corpus: LemmaCorpus, test: list[Sentence], train: list[Sentence]) -> None:
        self.corpus = corpus
        self.sentences = test
        self.forms = [form for form, _ in iterate_tokens(test)]
        self.values = {
            layer: [value for _, value in iterate_tokens(test, layer)]
            for layer in (LEMMA, *list_annotated_layers(test))
        }
        self.category_masks = self._build_category_masks(train) if train else {}
        self._scorable_mask = np.array([corpus.is_scored(form) for form in self.forms], dtype=bool)

    def get_annotated_mask(self, layer: str) -> Mask:
        """Return the tokens whose form is scorable and that have a gold value in `layer`."""
        return self._scorable_mask & np.array(list(map(bool, self.values[layer])), dtype=bool)

    def get_scored_mask(self, layer: str) -> Mask:
        """Return the tokens that count towards accuracy. UD's rules include those with no lemma."""
        if layer == LEMMA and self.corpus.is_blank_lemma_correct:
            return self._scorable_mask
        return self.get_annotated_mask(layer)

    def build_test_set_masks(self) -> dict[str, Mask]:
        """Return the tokens of each subset in `data.test_sets`, by its name."""
        masks = {}
        for name, patterns in self.corpus.test_sets.items():
            _, matching_sentences = hold_out_documents(self.sentences, patterns)
            documents = {sentence.document for sentence in matching_sentences}
            masks[name] = np.array(
                [
                    sentence.document in documents
                    for sentence in self.sentences
                    for _ in sentence.forms
                ]
            )
        return masks

    def score_output(self, output: SystemOutput) -> ScoredOutput:
        """Compare `output` with the gold values. A token is correct if any of its lemmas is."""
        lemmas = list(
            map(self._select_candidate, output.lemma_candidates, self.values[LEMMA], strict=True)
        )
        values = {LEMMA: lemmas} | output.layers
        correct_masks = {
            layer: self._compare_layer(layer, values[layer])
            for layer in self.values
            if layer in values
        }
        return ScoredOutput(output.name, values, correct_masks, output.confidences, output.origin)

    def _select_candidate(self, candidates: list[str], gold_lemma: str) -> str:
        """Return the candidate that matches `gold_lemma`, or else the first candidate."""
        normalize = self.corpus.normalize_value
        matches = (lemma for lemma in candidates if normalize(lemma) == normalize(gold_lemma))
        return next(matches, candidates[0])

    def _compare_layer(self, layer: str, predicted_values: list[str]) -> Mask:
        """Return the tokens that are correct in `layer`, including those with no gold value."""
        normalize = self.corpus.normalize_value
        return np.array(
            [
                not expected
                or (bool(predicted) and normalize(predicted, layer) == normalize(expected, layer))
                for predicted, expected in zip(predicted_values, self.values[layer], strict=True)
            ]
        )

    def _build_category_masks(self, train: list[Sentence]) -> dict[str, Mask]:
        """Categorize the tokens by the number of distinct lemmas that their form has in `train`."""
        pairs = {
            (form.lower(), self.corpus.normalize_value(lemma))
            for form, lemma in iterate_annotated_tokens(train)
        }
        lemma_counts = Counter(form for form, _ in pairs)
        counts = np.array([lemma_counts[form.lower()] for form in self.forms])
        return {"seen": counts > 0, "unseen": counts == 0, "ambiguous": counts > 1}


def compare_systems(
    outputs: Sequence[ScoredOutput], gold: GoldStandard, subset_mask: Mask, seed: int
) -> dict[str, Any]:
    """Return the token counts, each system's metrics and all paired tests on `subset_mask`."""
    scored_mask = gold.get_scored_mask(LEMMA) & subset_mask
    category_counts = {
        category: int((mask & scored_mask).sum()) for category, mask in gold.category_masks.items()
    }
    bootstraps = {
        output.name: Bootstrap(output.correct_masks[LEMMA][scored_mask], seed) for output in outputs
    }
    return {
        "words": {"all": int(scored_mask.sum())} | category_counts,
        "systems": {
            output.name: _compute_metrics(output, gold, subset_mask, bootstraps[output.name])
            for output in outputs
        },
        "paired_tests": [
            {
                "first": first_name,
                "second": second_name,
                "difference": 100 * (first.accuracy - second.accuracy),
                "p": first.compute_p_value(second),
            }
            for (first_name, first), (second_name, second) in combinations(bootstraps.items(), 2)
        ],
    }


def list_frequent_errors(
    output: ScoredOutput, gold: GoldStandard, limit: int
) -> list[dict[str, Any]]:
    """Return the `limit` most frequent lemma errors in `output`, with their counts."""
    gold_lemmas = map(gold.corpus.normalize_value, gold.values[LEMMA])
    predicted_lemmas = map(gold.corpus.normalize_value, output.values[LEMMA])
    rows = zip(gold.forms, gold_lemmas, predicted_lemmas, strict=True)
    error_mask = gold.get_scored_mask(LEMMA) & ~output.correct_masks[LEMMA]
    error_counts = Counter(compress(rows, error_mask))
    return [
        {"form": form, "gold": gold_lemma, "predicted": predicted_lemma, "count": count}
        for (form, gold_lemma, predicted_lemma), count in error_counts.most_common(limit)
    ]


def _compute_metrics(
    output: ScoredOutput, gold: GoldStandard, subset_mask: Mask, bootstrap: Bootstrap
) -> dict[str, Any]:
    correct_mask = output.correct_masks[LEMMA]
    scored_mask = gold.get_scored_mask(LEMMA) & subset_mask
    annotated_mask = gold.get_annotated_mask(LEMMA) & subset_mask
    predicted_lemmas, gold_lemmas = (
        [gold.corpus.normalize_value(lemma) for lemma in compress(values[LEMMA], annotated_mask)]
        for values in (output.values, gold.values)
    )
    confidences = output.confidences and list(compress(output.confidences, annotated_mask))
    return {
        "accuracy": compute_accuracy(correct_mask[scored_mask]),
        "interval": bootstrap.compute_interval(),
        **{
            category: compute_accuracy(correct_mask[mask & scored_mask])
            for category, mask in gold.category_masks.items()
        },
        "character_error_rate": compute_character_error_rate(predicted_lemmas, gold_lemmas),
        "calibration_error": (
            confidences and compute_calibration_error(confidences, correct_mask[annotated_mask])
        ),
        **{
            layer: compute_accuracy(mask[gold.get_scored_mask(layer) & subset_mask])
            for layer, mask in output.correct_masks.items()
            if layer != LEMMA
        },
    }
