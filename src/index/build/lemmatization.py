"""Runs a lemmatizer on a corpus, in this process or in worker processes."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from numba import config

from ...console import track_progress
from ...data.files import StrPath
from ...memory import disable_gc
from ...models.store.directory import find_model

if TYPE_CHECKING:
    from ...models.lemmatizer.lemmatizer import Lemmatizer

type Predictions = tuple[list[str], list[float]]  # Each token's lemma, and its confidence.

MAX_WORKERS = 4  # Each worker holds PyTorch and the model in memory.
MIN_TOKENS_FOR_WORKERS = 100_000  # Fewer tokens take less time than starting a worker.
SENTENCE_BATCH_SIZE = 10_000


class ParallelLemmatizer:
    """Loads the model with the name or directory `model`, and distributes large inputs."""

    def __init__(self, model: StrPath) -> None:
        self.model = _load_lemmatizer(model)
        self._model_directory = find_model(model).resolve()
        self.model_name = Path(model).name or self._model_directory.name
        self.depends_on_context = self.model.depends_on_context

    def submit_sentences(self, sentences: list[list[str]]) -> Callable[[], Predictions]:
        """Return a function that blocks until `sentences` are lemmatized.

        A large input starts in worker processes at once. A small one runs in that function.
        """
        if sum(map(len, sentences)) < MIN_TOKENS_FOR_WORKERS:
            return lambda: _predict_lemmas(self.model, track_progress(sentences, "Lemmatizing"))
        # Much of the work holds the GIL, so it needs processes instead of threads.
        from joblib import Parallel, delayed

        worker_count = min(config.NUMBA_NUM_THREADS, MAX_WORKERS)  # type: ignore[attr-defined]
        batch_starts = range(0, len(sentences), SENTENCE_BATCH_SIZE)
        results = Parallel(worker_count, return_as="generator", batch_size=1, pre_dispatch="all")(
            delayed(_predict_in_worker)(
                self._model_directory, sentences[start : start + SENTENCE_BATCH_SIZE]
            )
            for start in batch_starts
        )

        def collect_predictions() -> Predictions:
            lemmas: list[str] = []
            confidences: list[float] = []
            for batch_lemmas, batch_confidences in track_progress(
                results, "Lemmatizing", len(batch_starts)
            ):
                lemmas += batch_lemmas
                confidences += batch_confidences
            return lemmas, confidences

        return collect_predictions


def _predict_lemmas(lemmatizer: Lemmatizer, sentences: Iterable[list[str]]) -> Predictions:
    top_hypotheses = [
        hypotheses[0] for sentence in lemmatizer.analyse(sentences) for hypotheses in sentence
    ]
    return (
        [hypothesis.lemma for hypothesis in top_hypotheses],
        [hypothesis.confidence for hypothesis in top_hypotheses],
    )


def _predict_in_worker(model_directory: Path, sentences: list[list[str]]) -> Predictions:
    with disable_gc():
        return _predict_lemmas(_load_lemmatizer(model_directory), sentences)


def _load_lemmatizer(model: StrPath) -> Lemmatizer:
    # By default oneDNN caches a kernel for each of 1,024 batch shapes: hundreds of megabytes.
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "16")
    from ...annotation.model_selection import open_model

    return open_model(model)
