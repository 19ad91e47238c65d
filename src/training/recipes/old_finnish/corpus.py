"""The corpora `data=old_finnish` and `data=sample`."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from ....data.datasets.downloads import fetch_dataset_files
from ....data.datasets.lemma_corpus import LemmaCorpus, Splits
from ....data.formats.old_finnish_gold import read_old_finnish_gold
from ....data.sentences import Sentence, iterate_tokens
from .common_words import build_common_word_sentences

HOMOGRAPH_TEST_SETS = {
    "most frequent lemma": ["*/majority"],
    "other lemmas": ["*/minority"],
    "quotations": ["dictionary/*"],
    "Bible": ["bible/*"],
}


@dataclass
class OldFinnish(LemmaCorpus):
    """Generated training data for Old Literary Finnish, with the gold standard for evaluation.

    The decades of the gold standard in `dev_documents` are the development split, and the others
    are the test split.
    """

    unsupported_settings: ClassVar[tuple[str, ...]] = (
        "dev",
        "test",
        "synthetic",
        "words",
        "test_documents",
    )

    respellings: int = 0  # The number of modern words to respell as synthetic training data.
    homographs: bool = False  # Whether the test split is the held-out homographs, not the gold.

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.homographs and not self.test_sets:
            self.test_sets = HOMOGRAPH_TEST_SETS

    def load_labelled_splits(self) -> Splits:
        splits = self._load_gold_splits()
        if self.homographs:
            splits.test, splits.system_outputs = _read_homograph_test_sentences(), {}
        return splits

    def _load_gold_splits(self) -> Splits:
        gold = _read_gold("sentence_gt")
        dev = [sentence for sentence in gold if sentence.document in self.dev_documents]
        test = [sentence for sentence in gold if sentence.document not in self.dev_documents]
        scored_documents = {sentence.document for sentence in test or dev}
        paper_predictions = [
            sentence
            for sentence in _read_gold("sentence_n")
            if sentence.document in scored_documents
        ]
        paper_lemmas = [lemma for _, lemma in iterate_tokens(paper_predictions)]
        train = build_common_word_sentences() + self.read_sentences(self.train)
        return Splits(train, dev, test, system_outputs={"the paper's model": paper_lemmas})

    def splits(self) -> Splits:
        from .labelled_corpus import label_corpus
        from .training_data import add_training_data

        splits = self._load_gold_splits()
        add_training_data(splits, label_corpus(splits.dev + splits.test), self.respellings)
        return splits


@dataclass
class Sample(LemmaCorpus):
    """A demonstration corpus: common old words, and model-written sentences in old spelling."""

    unsupported_settings: ClassVar[tuple[str, ...]] = (
        "train",
        "dev",
        "test",
        "dev_documents",
        "test_documents",
    )

    time_limit: str | None = None  # Keeps a first training run short on any machine.

    def load_labelled_splits(self) -> Splits:
        sentences = self.read_sentences([str(Path(__file__).with_name("sample.tsv"))])
        dev, test, train = sentences[0::3], sentences[1::3], sentences[2::3]
        return Splits(build_common_word_sentences() + train, dev, test)


def _read_homograph_test_sentences() -> list[Sentence]:
    from . import bibles, sources
    from .homographs import build_test_sentences, read_homograph_labels
    from .passages import build_quotation_passages, build_verse_passages

    passages = build_quotation_passages(sources.read_quotations())
    passages += build_verse_passages(bibles.read_bible_1776(), {})
    return list(build_test_sentences(passages, read_homograph_labels()))


def _read_gold(lemma_key: str) -> list[Sentence]:
    """Return the gold standard's sentences, with the lemmas stored under the JSON `lemma_key`."""
    (path,) = fetch_dataset_files("old-finnish-gold/*.json")
    return read_old_finnish_gold(path, lemma_field=lemma_key)
