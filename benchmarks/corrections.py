"""Measure how fine-tuning on reviewed words changes the accuracy on the rest of a text.

    python benchmarks/corrections.py [MODEL [DATA [dev|test]]]

The gold standard simulates the reviewer. It labels the lowest-confidence occurrence of each form,
in the order of a review sheet. The model is fine-tuned on those tokens, and is scored on the words
that were not reviewed.
"""

import sys
import tempfile
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np
from lemmatizer import read_splits

import mouvance
from mouvance.data.sentences import Sentence, iterate_tokens
from mouvance.data.tokens import has_letter

REVIEWED_WORD_COUNTS = (100, 300, 1000)


def predict_lemmas(
    model: str | Path, sentences: Sequence[Sentence]
) -> tuple[np.ndarray, np.ndarray]:
    """Return each token's best lemma and its confidence."""
    guesses = mouvance.Lemmatizer.load(model).analyse(sentence.forms for sentence in sentences)
    lemmas, confidences = zip(*(best_guess for (best_guess,) in chain(*guesses)), strict=True)
    return np.array(lemmas), np.array(confidences)


def write_labels(path: Path, sentences: Sequence[Sentence], lemmas: np.ndarray) -> None:
    """Write `sentences` as TSV, with one element of `lemmas` per token; "" is unlabelled."""
    lemma_iterator = iter(lemmas)
    with path.open("w", encoding="utf-8") as file:
        file.write("form\tlemma\n")
        for sentence in sentences:
            file.writelines(f"{form}\t{next(lemma_iterator)}\n" for form in sentence.forms)
            file.write("\n")


def main(model: str = "old-french", data: str = "geste", split: str = "test") -> None:
    sentences = getattr(read_splits(data), split)
    forms, gold_lemmas = (
        np.array(column) for column in zip(*iterate_tokens(sentences), strict=True)
    )
    word_mask = np.array([has_letter(form) for form in forms]) & (gold_lemmas != "")

    base_lemmas, confidences = predict_lemmas(model, sentences)
    base_correct_mask = base_lemmas == gold_lemmas
    indices_by_form: dict[str, int] = {}
    for index in np.flatnonzero(word_mask)[np.argsort(confidences[word_mask], kind="stable")]:
        indices_by_form.setdefault(forms[index].lower(), index)
    review_order = list(indices_by_form.values())

    print("| Reviewed | Reviewed, after | Unreviewed, before | After | Fixed | Regressed |")
    print("|---|---|---|---|---|---|")
    for reviewed_count in REVIEWED_WORD_COUNTS:
        reviewed_mask = np.isin(np.arange(len(forms)), review_order[:reviewed_count])
        with tempfile.TemporaryDirectory() as directory:
            labels_path = Path(directory, "checked.tsv")
            write_labels(labels_path, sentences, np.where(reviewed_mask, gold_lemmas, ""))
            tuned_model = mouvance.train(
                "experiment=fine_tune",
                f"model.init='{model}'",
                f"data.train='{labels_path}'",
                f"output_dir='{directory}/run'",
                "logger=disabled",
            )
            tuned_lemmas, _ = predict_lemmas(tuned_model, sentences)
        tuned_correct_mask = tuned_lemmas == gold_lemmas
        unreviewed_mask = word_mask & ~reviewed_mask
        accuracies = [
            tuned_correct_mask[reviewed_mask].mean(),
            base_correct_mask[unreviewed_mask].mean(),
            tuned_correct_mask[unreviewed_mask].mean(),
        ]
        fixed_count = (tuned_correct_mask & ~base_correct_mask)[unreviewed_mask].sum()
        regressed_count = (base_correct_mask & ~tuned_correct_mask)[unreviewed_mask].sum()
        cells = [f"{reviewed_count:,}", *(f"{100 * accuracy:.1f}" for accuracy in accuracies)]
        cells += str(fixed_count), str(regressed_count)
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
