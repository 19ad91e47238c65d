"""Find the models to evaluate, and collect the output of models and baselines on the test text."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from glob import glob
from itertools import chain
from pathlib import Path

from hydra.utils import get_class

from ...data.datasets.lemma_corpus import LemmaCorpus
from ...data.multiword_tokens import join_multiword_tokens, join_values
from ...data.sentences import Sentence, iterate_tokens
from ...data.tokens import has_letter
from ...errors import MouvanceError
from ...models.lemmatizer.block_annotator import Annotation
from ...models.lemmatizer.lemmatizer import Lemmatizer
from ...models.lemmatizer.multiword.annotator import list_words
from ...models.lemmatizer.storage import MODEL_KIND
from ...models.store.directory import find_model, read_config
from ...training.records import RECORD_FILE, has_model, read_record
from ...training.sweeps import sort_paths_numerically
from .baselines import CandidatesByForm
from .model_names import RunOrigin, name_models
from .splitting import score_splitting

logger = logging.getLogger(__name__)

ABLATION_SUFFIX = ", network alone"


@dataclass
class SystemOutput:
    """One system's predictions. Every list has an element for each token of the test text."""

    name: str
    lemma_candidates: list[list[str]]
    confidences: list[float] | None = None
    layers: dict[str, list[str]] = field(default_factory=dict)  # The layers other than the lemma.
    splitting_scores: dict[str, float | None] | None = None  # If the text has multiword tokens.
    origin: RunOrigin | None = None  # None unless the system is the model of a training run.


def select_scored_tokens(sentences: Sequence[Sentence], corpus: LemmaCorpus) -> list[Sentence]:
    """Return `sentences` as syntactic words or as surface tokens, whichever `corpus` scores."""
    return list(
        sentences if corpus.scores_syntactic_words else map(join_multiword_tokens, sentences)
    )


def build_baseline_output(
    name: str, candidates: CandidatesByForm, test: Sequence[Sentence]
) -> SystemOutput:
    """Look up each token. Without candidates, a word gets no lemma and any other token itself."""
    return SystemOutput(
        name,
        [
            candidates[form] or ["" if has_letter(form) else form]
            for form, _ in iterate_tokens(test)
        ],
    )


def find_model_directories(model_names: Sequence[str], output_directory: Path) -> list[Path]:
    """Return the directories of the lemmatizers to evaluate.

    Without `model_names`, they are the models that were trained into `output_directory`, or else
    those of the most recent training run that has any.
    """
    if model_names:
        return [directory for name in model_names for directory in _resolve_model_name(name)]
    training_runs = sorted(Path("outputs/train").glob("*"), key=lambda path: -path.stat().st_mtime)
    for run_directory in (output_directory, *training_runs):
        if model_directories := _list_run_lemmatizers(run_directory):
            return model_directories
    return []


def load_training_corpus(model_directory: Path) -> LemmaCorpus | None:
    """Return the corpus of the run that contains `model_directory`, or None if it is in no run."""
    record_path = model_directory.resolve().parent / RECORD_FILE
    if not record_path.is_file():
        return None
    settings = read_record(record_path.parent)["config"]["data"]
    class_path = settings.pop("_target_")
    # A record may come from another user, so only classes of this package are imported.
    corpus_class = get_class(class_path) if class_path.startswith("mouvance.") else None
    if not (isinstance(corpus_class, type) and issubclass(corpus_class, LemmaCorpus)):
        raise MouvanceError(
            f"{record_path}: the data class {class_path} is not one of mouvance's lemmatized "
            "corpora. Specify the corpus with data=NAME."
        )
    return corpus_class(**settings)


def run_models(
    model_directories: Sequence[Path],
    test: Sequence[Sentence],
    corpus: LemmaCorpus,
    ablate_reranker: bool,
) -> list[SystemOutput]:
    """Return each model's output and, if `ablate_reranker`, also that without its reranker.

    `test` consists of syntactic words, whether or not `corpus` scores them separately.
    """
    outputs, ablations = [], {}
    for index, directory in enumerate(model_directories):  # One model is in memory at a time.
        model = Lemmatizer.load(directory)
        outputs.append(_run_model(_build_system_name(directory, model), model, test, corpus))
        if ablate_reranker and model.reranker:
            network = Lemmatizer(model.transducer, None, model.splitter)
            ablations[index] = _run_model("", network, test, corpus)
    if ablate_reranker and not ablations:
        raise MouvanceError("task.network_alone has no effect, because no model has a reranker")
    names = name_models(model_directories, [output.name for output in outputs])
    for output, (name, origin) in zip(outputs, names, strict=True):
        output.name, output.origin = name, origin
    for index, ablation in ablations.items():
        name, origin = names[index]
        ablation.name = name + ABLATION_SUFFIX
        ablation.origin = origin and replace(origin, group_name=origin.group_name + ABLATION_SUFFIX)
    return [*outputs, *ablations.values()]


def _build_system_name(model_directory: Path, model: Lemmatizer) -> str:
    """Return the directory's name or, for a run's `model` directory, the model's architecture."""
    if model_directory.name != "model":
        return model_directory.name
    return f"{model.transducer.architecture.network}, chunk {model.transducer.architecture.chunk}"


def _run_model(
    name: str, model: Lemmatizer, test: Sequence[Sentence], corpus: LemmaCorpus
) -> SystemOutput:
    sentences = [sentence.forms for sentence in select_scored_tokens(test, corpus)]
    split_tokens = not corpus.scores_syntactic_words
    annotations = list(chain.from_iterable(model.annotate(sentences, split_tokens=split_tokens)))
    best_guesses = [annotation.guesses[0] for annotation in annotations]
    has_multiword_tokens = model.splitter and any(sentence.multiword_tokens for sentence in test)
    return SystemOutput(
        name,
        lemma_candidates=[[guess.lemma] for guess in best_guesses],
        confidences=[guess.confidence for guess in best_guesses],
        layers={
            layer: [_get_token_value(annotation, layer) for annotation in annotations]
            for layer in model.layers
        },
        splitting_scores=score_splitting(model, test, corpus) if has_multiword_tokens else None,
    )


def _get_token_value(annotation: Annotation, layer: str) -> str:
    """Return the value in `layer`. A multiword token's is joined as in the gold standard."""
    words = list_words("", annotation)
    return join_values([word.annotation.layers.get(layer, "") for word in words], layer)


def _resolve_model_name(name: str) -> list[Path]:
    """Return the model directories for a released model's name, a path or a glob pattern."""
    matches = [name] if Path(name).exists() else sorted(glob(name)) or [name]  # noqa: PTH207
    # A pattern for the runs of a sweep can also match the files next to them.
    locations = [match for match in matches if not Path(match).is_file()]
    if not locations:
        raise MouvanceError(
            f"task.models: {matches[0]} is a file, but a model directory is expected. "
            "For another program's output, use task.predictions."
        )
    if len(locations) > 1:
        locations = [location for location in locations if not _skip_unfinished_run(Path(location))]
    return [
        model_directory
        for location in locations
        for model_directory in _list_run_lemmatizers(Path(location)) or [find_model(location)]
    ]


def _list_run_lemmatizers(run_directory: Path) -> list[Path]:
    """Return the lemmatizer directory of a run, or those of a sweep's numbered runs."""
    numbered_directories = sort_paths_numerically(list(run_directory.glob("[0-9]*/")))
    directories = [path for path in numbered_directories if not _skip_unfinished_run(path)]
    model_directories = [
        path / "model" for path in (run_directory, *directories) if has_model(path)
    ]
    return [path for path in model_directories if read_config(path)["kind"] == MODEL_KIND]


def _skip_unfinished_run(directory: Path) -> bool:
    """Return whether `directory` is a run without a model, and if so log that it is left out."""
    is_unfinished = (directory / RECORD_FILE).is_file() and not has_model(directory)
    if is_unfinished:
        logger.warning(f"Left out {directory}, which has no model: it failed or has not finished")
    return is_unfinished
