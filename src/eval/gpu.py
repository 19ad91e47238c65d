"""The checks of `mouvance check-gpu`, which compare every CUDA code path with the CPU's.

Each check runs one computation on synthetic text on both devices, compares the results, and
measures the run times.
"""

import os
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import numpy as np

from ..kernels.device import DEVICE_VARIABLE, choose_device
from ..kernels.ngrams import build_ngram_vectors
from ..kernels.search.nearest import search_neighbours
from ..models.lemmatizer.lemmatizer import Lemmatizer
from ..models.store.directory import read_config
from ..training.jobs import train

DEFAULT_VERSE_COUNT = 50_000
_LEMMATIZATION_FRACTION = 0.02  # The fraction of the verses that is lemmatized.
_TRAINING_FRACTION = 0.04  # The fraction of the verses that is trained on.
_SEARCH_THRESHOLDS = (0.6, 0.8)
# Tolerances. Floating-point rounding differs between devices, which can reorder two lemmas with
# nearly equal scores, and makes two training runs diverge.
_MAX_SIMILARITY_DIFFERENCE = 1e-5
_MIN_LEMMA_AGREEMENT = 0.99
_MAX_SCORE_DROP = 5  # In percentage points.

# The shape of the synthetic text.
_VERSES_PER_POEM = 10
_WORDS_PER_VERSE = 4
_SYLLABLES_PER_STEM = 3
_STEM_LENGTH = 2 * _SYLLABLES_PER_STEM

type Similarities = dict[tuple[int, int], float]
type ModelConfig = dict[str, Any]


class CheckResult(NamedTuple):
    name: str
    has_passed: bool
    message: str
    seconds: tuple[float, ...] = ()  # The CPU's and the GPU's run time; empty after an exception.


class _Runs[T](NamedTuple):
    """The outputs of two runs on one device. The first run includes compilation and start-up."""

    warm_up_output: T
    output: T
    seconds: float  # Of the second run.


class _Check(NamedTuple):
    name: str
    run_on_cpu: Callable[[], Any]
    run_on_gpu: Callable[[], Any]
    # Takes the CPU's and the GPU's runs, and returns whether they agree and a message.
    compare: Callable[[_Runs[Any], _Runs[Any]], tuple[bool, str]]


def run_gpu_checks(
    device: str = "cuda", verse_count: int = DEFAULT_VERSE_COUNT
) -> Iterator[CheckResult]:
    """Yield the result of each check. An exception fails its check but does not stop the others."""
    choose_device(device)
    verses = _generate_verses(verse_count)
    original_device = os.environ.get(DEVICE_VARIABLE, "")
    with tempfile.TemporaryDirectory() as temporary_directory:
        for check in _build_checks(verses, Path(temporary_directory)):
            try:
                cpu_runs = _run_twice(check.run_on_cpu, "cpu")
                gpu_runs = _run_twice(check.run_on_gpu, device)
                has_passed, message = check.compare(cpu_runs, gpu_runs)
                seconds = (cpu_runs.seconds, gpu_runs.seconds)
                result = CheckResult(check.name, has_passed, message, seconds)
            except Exception as error:
                message = f"{type(error).__name__}: {error}".splitlines()[0]
                result = CheckResult(check.name, False, message)
            finally:
                os.environ[DEVICE_VARIABLE] = original_device
            yield result


def _build_checks(verses: list[str], directory: Path) -> Iterator[_Check]:
    vectors = build_ngram_vectors(verses)
    backends = ("torch", "faiss") if find_spec("faiss") else ("torch",)
    for backend in backends:
        for alpha in _SEARCH_THRESHOLDS:
            yield _Check(
                f"Search with {_describe_backend(backend)}, α = {alpha}",
                partial(_search_pairs, vectors, alpha, "cpu"),
                partial(_search_pairs, vectors, alpha, backend),
                _compare_pairs,
            )

    sentences = [verse.split() for verse in verses[: int(_LEMMATIZATION_FRACTION * len(verses))]]
    for model in ("old-finnish", "old-french"):
        job = partial(_lemmatize_sentences, model, sentences)
        yield _Check(f"Lemmatizing with {model}", job, job, _compare_lemmas)

    training_verse_count = int(_TRAINING_FRACTION * len(verses))
    lemma_overrides = _write_lemma_corpus(training_verse_count, directory / "words.tsv")
    poem_overrides = _write_poem_corpus(verses[:training_verse_count], directory / "poems.tsv")
    data_overrides = {
        "brnn": lemma_overrides,
        "ctc": lemma_overrides,
        "verse_encoder": poem_overrides,
    }
    for model, overrides in data_overrides.items():
        training_job = partial(_train_model, directory, [f"model={model}", *overrides])
        yield _Check(f"Training {model}", training_job, training_job, _compare_trained_models)


def _run_twice[T](job: Callable[[], T], device: str) -> _Runs[T]:
    os.environ[DEVICE_VARIABLE] = device
    warm_up_output = job()
    start_time = time.perf_counter()
    output = job()
    return _Runs(warm_up_output, output, time.perf_counter() - start_time)


def _describe_backend(backend: str) -> str:
    if backend == "torch":
        return backend
    import faiss

    return "faiss-gpu" if faiss.get_num_gpus() else "faiss (no GPU detected)"


def _search_pairs(vectors: Any, alpha: float, backend: str) -> Similarities:
    pairs = search_neighbours(vectors, alpha=alpha, backend=backend)
    index_pairs = zip(pairs.first.tolist(), pairs.second.tolist(), strict=True)
    return dict(zip(index_pairs, pairs.similarity.tolist(), strict=True))


def _compare_pairs(
    cpu_runs: _Runs[Similarities], gpu_runs: _Runs[Similarities]
) -> tuple[bool, str]:
    expected, actual = cpu_runs.output, gpu_runs.output
    mismatch_count = len(expected.keys() ^ actual.keys()) + sum(
        abs(expected[pair] - actual[pair]) > _MAX_SIMILARITY_DIFFERENCE
        for pair in expected.keys() & actual.keys()
    )
    return mismatch_count == 0, f"{mismatch_count:,} of {len(expected):,} pairs differ"


def _lemmatize_sentences(model: str, sentences: list[list[str]]) -> list[str]:
    return [lemma for lemmas in Lemmatizer.load(model).lemmatize(sentences) for lemma in lemmas]


def _compare_lemmas(cpu_runs: _Runs[list[str]], gpu_runs: _Runs[list[str]]) -> tuple[bool, str]:
    agreement = float(np.mean(np.array(cpu_runs.output) == np.array(gpu_runs.output)))
    return agreement >= _MIN_LEMMA_AGREEMENT, f"{agreement:.1%} of lemmas are identical"


def _train_model(parent_directory: Path, overrides: list[str]) -> ModelConfig:
    output_override = f"output_dir='{tempfile.mkdtemp(dir=parent_directory)}'"
    model_directory = train(*overrides, "trainer.max_epochs=3", "logger=disabled", output_override)
    return read_config(model_directory)


def _compare_trained_models(
    cpu_runs: _Runs[ModelConfig], gpu_runs: _Runs[ModelConfig]
) -> tuple[bool, str]:
    cpu_score, gpu_score = _get_main_score(cpu_runs.output), _get_main_score(gpu_runs.output)
    is_deterministic = gpu_runs.warm_up_output["sha256"] == gpu_runs.output["sha256"]
    message = (
        f"score {gpu_score:.1f} on the GPU and {cpu_score:.1f} on the CPU; two GPU runs with the "
        f"same seed give {'identical' if is_deterministic else 'different'} weights"
    )
    return is_deterministic and gpu_score > cpu_score - _MAX_SCORE_DROP, message


def _get_main_score(config: ModelConfig) -> float:
    return next(iter(config["card"]["scores"].values()))


def _generate_verses(verse_count: int, spellings_of_k: str = "kkkcc") -> list[str]:
    """Return the verses of random poems, each in one version per letter of `spellings_of_k`.

    A version writes that letter for `k`, and adds its own random endings to the poem's stems.
    """
    rng = Random(0)
    syllables = [consonant + vowel for consonant in "hjklmnprstv" for vowel in "aeiouyä"]

    def generate_stems() -> list[str]:
        return [
            "".join(rng.choices(syllables, k=_SYLLABLES_PER_STEM)) for _ in range(_WORDS_PER_VERSE)
        ]

    verses: list[str] = []
    while len(verses) < verse_count:
        poem = [generate_stems() for _ in range(_VERSES_PER_POEM)]
        for letter in spellings_of_k:
            for stems in poem:
                words = [stem + rng.choice(["", "", "n", "lla"]) for stem in stems]
                verses.append(" ".join(words).replace("k", letter))
    return verses[:verse_count]


def _write_lemma_corpus(verse_count: int, path: Path) -> list[str]:
    """Write a corpus of words and lemmas to `path`, and return the overrides that select it."""
    # Each poem has one version, so that memorizing the training words cannot score well.
    sentences = [
        "".join(f"{word}\t{word[:_STEM_LENGTH].replace('c', 'k')}\n" for word in verse.split())
        for verse in _generate_verses(verse_count, spellings_of_k="c")
    ]
    path.write_text("\n".join(sentences), "utf-8")
    return ["data=tsv", f"data.train='{path}'"]


def _write_poem_corpus(verses: list[str], path: Path) -> list[str]:
    """Write `verses` to `path` as a table of poems, and return the overrides that select it."""
    rows = [f"{index // _VERSES_PER_POEM}\t{verse}\n" for index, verse in enumerate(verses)]
    path.write_text("".join(["poem_id\ttext\n", *rows]), "utf-8")
    return ["data=poems", f"data.inputs=['{path}']"]
