"""The corpus `data=runosong`."""

from dataclasses import dataclass
from typing import ClassVar

from ....data.corpus import read_poems
from ....data.datasets.downloads import fetch_dataset_files
from ....data.datasets.lemma_corpus import LemmaCorpus, Splits
from ....data.datasets.runosong_gold import read_runosong_gold
from ....data.sentences import Sentence
from ...settings import check_setting


@dataclass
class Runosong(LemmaCorpus):
    """Training data labelled through verse clusters, with FILTER's gold standard for evaluation."""

    unsupported_settings: ClassVar[tuple[str, ...]] = (
        "train",
        "dev",
        "test",
        "synthetic",
        "words",
        "dev_documents",
        "test_documents",
    )

    half: str = "test"  # The half of the gold standard's poems to evaluate on.
    homographs: bool = False  # Evaluate on the model-labelled homographs instead.

    def __post_init__(self) -> None:
        super().__post_init__()
        is_valid = self.half in ("development", "test")
        check_setting("data.half", self.half, is_valid, "development or test")
        if self.homographs:
            self.test_sets = {}  # All of these verses are in SKVR.

    def load_labelled_splits(self) -> Splits:
        return Splits([], [], self._read_evaluation_verses(self.half))

    def load_dev_splits(self) -> Splits:
        return Splits([], self._read_evaluation_verses("development"), [])

    def splits(self) -> Splits:
        """Return the training data. The gold standard is only for measuring, and is not read."""
        from ....verses.clustering import cluster_poems
        from .training_data import build_splits

        poems = read_poems(
            fetch_dataset_files("skvr/skvr_*.xml") + fetch_dataset_files("kalevala/*.xml")
        )
        clustering = cluster_poems(poems, levels=["default"])
        return build_splits(poems, clustering.verse_clusters().tolist())

    def _read_evaluation_verses(self, half: str) -> list[Sentence]:
        if self.homographs:
            from .homographs import build_labelled_sentences, read_labels

            poems = read_poems(fetch_dataset_files("skvr/skvr_*.xml"))
            return build_labelled_sentences(poems, read_labels(half))
        development, test = read_runosong_gold()
        return test if half == "test" else development
