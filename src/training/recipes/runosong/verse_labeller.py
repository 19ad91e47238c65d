"""Label whole verses: a homograph by its context, and any other word by its form."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain

from ..old_finnish.estimation import LemmaProbabilities
from .disambiguation import Occurrence, Vocabulary, disambiguate_occurrences
from .homographs import DEVELOPMENT, TEST, TRAIN, Labels, collect_candidate_lemmas, list_word_lemmas
from .labelling import find_verbs, keep_majority_lemmas, label_clusters
from .verses import Verse


class VerseLabeller:
    """In a cluster that contains a development or test verse, no homograph gets a label."""

    def __init__(
        self,
        verses: Sequence[Verse],
        cluster_ids: Sequence[int],
        priors: dict[str, LemmaProbabilities],
        labels: Mapping[str, Labels],
    ) -> None:
        """`priors` is from `analyse_words`, and `labels` has the labels of each split by name."""
        self.candidate_lemmas = collect_candidate_lemmas(labels[TRAIN])
        cluster_words: dict[int, dict[str, None]] = defaultdict(dict)  # Values are ordered sets.
        held_out_cluster_ids = set()
        for verse, cluster_id in zip(verses, cluster_ids, strict=True):
            cluster_words[cluster_id] |= dict.fromkeys(verse.words)
            if verse.id in labels[DEVELOPMENT] or verse.id in labels[TEST]:
                held_out_cluster_ids.add(cluster_id)
        projected_lemmas = list(label_clusters(priors, list(cluster_words.values())))
        majority_lemmas = keep_majority_lemmas(projected_lemmas, self.candidate_lemmas)
        self.cluster_lemmas = dict(zip(cluster_words, majority_lemmas, strict=True))

        occurrences: dict[Occurrence, None] = {}
        labelled_occurrences = {}
        for verse, cluster_id in zip(verses, cluster_ids, strict=True):
            if cluster_id not in held_out_cluster_ids:
                lemmas = list_word_lemmas(verse, labels[TRAIN].get(verse.id, ()))
                for index, word in enumerate(verse.words):
                    if word in self.candidate_lemmas:
                        occurrence = Occurrence(verse.words, index, cluster_id)
                        occurrences[occurrence] = None
                        if lemmas[index]:
                            labelled_occurrences[occurrence] = lemmas[index]
        verbs = find_verbs(chain.from_iterable(self.candidate_lemmas.values()))
        vocabulary = Vocabulary(self.candidate_lemmas, verbs, self.cluster_lemmas)
        self.homograph_lemmas = disambiguate_occurrences(
            list(occurrences), labelled_occurrences, vocabulary
        )

    def label_words(self, verse: Verse, cluster_id: int) -> list[str]:
        """Return a lemma or "" for each of `verse.words`."""
        lemmas_by_word = self.cluster_lemmas[cluster_id]
        return [
            self.homograph_lemmas.get(Occurrence(verse.words, index, cluster_id), "")
            if word in self.candidate_lemmas
            else lemmas_by_word.get(word, "")
            for index, word in enumerate(verse.words)
        ]
