"""Give each occurrence of a homograph a lemma from its context, or else no lemma.

An occurrence in homograph_labels.txt gets that lemma. A log-linear classifier, fitted to the labels
of the training split, labels the others if it is confident.
"""

from collections.abc import Iterator, Sequence

from ..candidate_classifier import CandidateClassifier
from .corrections import TokenLemmas
from .homograph_features import Occurrence
from .homographs import assign_split
from .morphology import NO_READING, Reading
from .passages import Passage

MIN_CLASSIFIER_PROBABILITY = 0.85
L2_PENALTY = 0.5


def label_occurrences(
    occurrences: Sequence[Occurrence],
    passages: Sequence[Passage],
    passage_readings: Sequence[list[Reading]],
    labels: TokenLemmas,
) -> None:
    """Replace the reading of each of `occurrences` in `passage_readings`."""
    predictions = _classify_occurrences(occurrences, passages, labels)
    for (passage_index, index, candidates), (reading, probability) in zip(
        occurrences, predictions, strict=True
    ):
        if (lemma := labels.get(passages[passage_index].id, {}).get(index)) is not None:
            matches = (other for other, _ in candidates if other.lemma == lemma)
            reading = next(matches, Reading("", lemma))
        elif probability < MIN_CLASSIFIER_PROBABILITY:
            reading = NO_READING
        passage_readings[passage_index][index] = reading


def _classify_occurrences(
    occurrences: Sequence[Occurrence], passages: Sequence[Passage], labels: TokenLemmas
) -> Iterator[tuple[Reading, float]]:
    """Yield the most probable reading of each of `occurrences`, with its probability."""
    examples = [[features for _, features in occurrence.candidates] for occurrence in occurrences]
    training_examples, correct_indices = [], []
    for occurrence, example in zip(occurrences, examples, strict=True):
        passage = passages[occurrence.passage_index]
        lemma = labels.get(passage.id, {}).get(occurrence.token_index)
        candidate_lemmas = [reading.lemma for reading, _ in occurrence.candidates]
        if lemma in candidate_lemmas and assign_split(passage, labels) == "train":
            training_examples.append(example)
            correct_indices.append(candidate_lemmas.index(lemma))
    classifier = CandidateClassifier(training_examples, correct_indices, L2_PENALTY)
    predictions = classifier.predict_candidates(examples)
    for occurrence, (index, probability) in zip(occurrences, predictions, strict=True):
        yield occurrence.candidates[index].reading, probability
