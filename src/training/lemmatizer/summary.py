"""Scoring a newly trained lemmatizer on the development text, and writing its card."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import chain

from ...data.datasets.lemma_corpus import LemmaCorpus
from ...data.sentences import Sentence, iterate_tokens
from ...models.lemmatizer.lemmatizer import Lemmatizer
from ...models.store.card import Card
from ..run import Run

logger = logging.getLogger(__name__)

UNSTATED_LICENCE = "not stated"
UNSEEN_ACCURACY = "development accuracy, unseen words (%)"
MIN_UNSEEN_ACCURACY = 5.0  # In per cent. A lower score gets a warning.
LOGGED_EXAMPLE_COUNT, PRINTED_TOKEN_COUNT = 200, 12


def report_dev_scores(
    run: Run,
    corpus: LemmaCorpus,
    model: Lemmatizer,
    dev_sentences: Sequence[Sentence],
    training_forms: Collection[str],
) -> dict[str, float]:
    """Log and return the accuracy on all words, on unseen words, and in each layer."""
    words = [sentence.forms for sentence in dev_sentences]
    annotations = list(chain.from_iterable(model.annotate(words, split_tokens=False)))
    # Each row is a form, its gold value and the predicted value.
    lemma_rows = [
        (form, lemma, annotation.guesses[0].lemma)
        for (form, lemma), annotation in zip(
            iterate_tokens(dev_sentences), annotations, strict=True
        )
    ]
    unseen_rows = [
        row
        for row in lemma_rows
        if model.annotator.respell_token(row[0]).lower() not in training_forms
    ]
    rows_by_metric = {"development accuracy (%)": lemma_rows, UNSEEN_ACCURACY: unseen_rows}
    for layer in model.layers:
        rows_by_metric[f"development accuracy, {layer} (%)"] = [
            (form, value, annotation.layers[layer])
            for (form, value), annotation in zip(
                iterate_tokens(dev_sentences, layer), annotations, strict=True
            )
        ]
    scores = {}
    for metric, rows in rows_by_metric.items():
        matches = [
            corpus.normalize_value(gold) == corpus.normalize_value(predicted)
            for form, gold, predicted in rows
            if gold and corpus.is_scored(form)
        ]
        if matches:
            scores[metric] = 100 * sum(matches) / len(matches)

    run.log(scores)
    run.log_table("examples", ("form", "gold", "predicted"), lemma_rows[:LOGGED_EXAMPLE_COUNT])
    example_rows = lemma_rows[: min(len(dev_sentences[0].forms), PRINTED_TOKEN_COUNT)]
    logger.info(f"Sentence:   {' '.join(form for form, _, _ in example_rows)}")
    logger.info(f"Lemmatized: {' '.join(lemma for _, _, lemma in example_rows)}")
    for metric, score in scores.items():
        logger.info(f"{metric.capitalize().removesuffix(' (%)')}: {score:.1f}%")
    if scores.get(UNSEEN_ACCURACY, 100) < MIN_UNSEEN_ACCURACY:
        logger.warning(
            f"Accuracy on unseen words is below {MIN_UNSEEN_ACCURACY:.0f}%; "
            "train for longer or on more text"
        )
    return scores


def merge_cards(card: Card, base_card: Card) -> Card:
    """Add the licence and the credit of the model that training started from."""
    licences = dict.fromkeys([base_card.licence, card.licence])
    licences.pop(UNSTATED_LICENCE, None)
    base_credit = f"Starts from a model trained on {base_card.data}. {base_card.credit}".strip()
    credit = f"{card.credit or card.data}. {base_credit}"
    return replace(card, licence=" and ".join(licences) or UNSTATED_LICENCE, credit=credit)
