"""`task=lemmas`: compare lemmatizers, baselines and other programs' output on one test text."""

import logging
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ...data.datasets.corpus_files import find_corpus_files
from ...data.datasets.lemma_corpus import LemmaCorpus, Splits
from ...data.overwriting.check import check_output_path
from ...data.sentences import LEMMA, list_annotated_layers
from ...errors import MouvanceError
from ...kernels.arrays import Mask
from ...training.run import Run
from ...training.settings import check_setting
from .accuracy import RESAMPLE_COUNT
from .baselines import analyse_with_hfst, analyse_with_omorfi, predict_most_frequent
from .groups import group_systems, summarize_groups
from .model_names import read_model_run
from .predictions import (
    build_prediction_paths,
    parse_prediction_sources,
    read_predictions,
    write_predictions,
)
from .report import write_report
from .scoring import GoldStandard, compare_systems, list_frequent_errors
from .systems import (
    SystemOutput,
    build_baseline_output,
    find_model_directories,
    load_training_corpus,
    run_models,
    select_scored_tokens,
)

logger = logging.getLogger(__name__)

SPLITS = ("dev", "test")


@dataclass
class LemmaEvaluation:
    """The `task` settings of a lemma evaluation, which conf/task/lemmas.yaml describes."""

    models: Any
    split: str | None
    predictions: Any
    network_alone: bool
    omorfi: bool
    hfst: str | None
    errors: int

    def __post_init__(self) -> None:
        check_setting("task.split", self.split, self.split in (None, *SPLITS), "dev or test")

    def evaluate(self, run: Run) -> dict[str, Any]:
        """Score every system, write the predictions and the report, and return the metrics."""
        run.reject_overrides("data.synthetic", "data.words", reason="only training reads it")
        model_directories = self._find_models(run)
        corpus = self._select_corpus(run, model_directories)
        split = self.split or _select_default_split(model_directories)
        splits = _load_splits(corpus, split)
        test_words = splits.test or splits.dev
        splits.train = select_scored_tokens(splits.train, corpus)
        gold = GoldStandard(corpus, select_scored_tokens(test_words, corpus), splits.train)
        scored_mask = gold.get_scored_mask(LEMMA)
        if not scored_mask.any():
            raise MouvanceError(f"data={corpus.name} has no words to score. Specify data.test.")
        test_set_masks = {} if split == "dev" else gold.build_test_set_masks()

        # The files are read before the models run, so that an invalid file is reported quickly.
        sources_by_name = parse_prediction_sources(self.predictions)
        external_outputs = [
            read_predictions(name, sources, corpus, gold)
            for name, sources in sources_by_name.items()
        ]
        outputs = run_models(model_directories, test_words, corpus, self.network_alone)
        outputs += external_outputs + self._run_baselines(splits, gold)
        outputs += [
            SystemOutput(name, [[lemma] for lemma in lemmas])
            for name, lemmas in splits.system_outputs.items()
        ]
        _deduplicate_names(outputs)
        scored_outputs = list(map(gold.score_output, outputs))

        output_paths = build_prediction_paths(run.directory, [output.name for output in outputs])
        input_paths = [
            path for sources in sources_by_name.values() for path in find_corpus_files(sources)
        ]
        for path in output_paths:
            check_output_path(path, input_paths)
        for path, scored_output in zip(output_paths, scored_outputs, strict=True):
            write_predictions(path, scored_output, gold)

        seed = run.settings.seed
        groups = group_systems(scored_outputs)

        def compare_on_subset(mask: Mask) -> dict[str, Any]:
            comparison = compare_systems(scored_outputs, gold, mask, seed)
            return comparison | summarize_groups(groups, comparison["systems"], gold, mask)

        metrics: dict[str, Any] = {
            "data": corpus.name,
            "split": "test" if splits.test else "development",
            "models": [str(directory) for directory in model_directories],
            "signature": f"{corpus.signature}|resamples:{RESAMPLE_COUNT}|seed:{seed}",
            **compare_on_subset(np.ones_like(scored_mask)),
            "test_sets": {name: compare_on_subset(mask) for name, mask in test_set_masks.items()},
            "errors": {
                output.name: list_frequent_errors(output, gold, self.errors)
                for output in scored_outputs
            },
        }
        if scores := {
            item.name: item.splitting_scores for item in outputs if item.splitting_scores
        }:
            metrics["multiword_tokens"] = scores
        if not splits.test:
            metrics["dev_score"] = metrics["groups"][groups[0].name]["mean"]["accuracy"]
        write_report(run, metrics, groups, gold)
        logger.info(f"Predictions: {output_paths[0].parent}")
        return metrics

    def _find_models(self, run: Run) -> list[Path]:
        if self.models is None:
            return []
        model_names = [self.models] if isinstance(self.models, str) else self.models
        return find_model_directories(list(map(str, model_names)), run.directory)

    def _select_corpus(self, run: Run, model_directories: list[Path]) -> LemmaCorpus:
        """Return the corpus that `data` specifies, or else the one that trained all the models."""
        if run.settings.data is not None:
            return run.data(LemmaCorpus)
        if not model_directories and self.predictions:
            raise MouvanceError("task.predictions requires a gold standard. Specify data=NAME.")
        if not model_directories:
            raise MouvanceError("found no trained model. Train one, or specify task.models=MODEL.")
        corpus, *other_corpora = map(load_training_corpus, model_directories)
        if corpus is None or any(other != corpus for other in other_corpora):
            raise MouvanceError(
                f"cannot infer the test corpus for {', '.join(map(str, model_directories))}: the "
                "training corpus is not recorded, or differs between models. Specify data=NAME."
            )
        return corpus

    def _run_baselines(self, splits: Splits, gold: GoldStandard) -> list[SystemOutput]:
        forms, test = sorted(set(gold.forms)), gold.sentences
        outputs = [build_baseline_output("identity", {form: [form] for form in forms}, test)]
        if splits.train:
            candidates = predict_most_frequent(forms, splits.train)
            output = build_baseline_output(
                f"most frequent {gold.corpus.target_name}", candidates, test
            )
            for layer in list_annotated_layers(splits.train):
                if layer != LEMMA:
                    candidates = predict_most_frequent(forms, splits.train, layer)
                    output.layers[layer] = [candidates[form][0] for form in gold.forms]
            outputs.append(output)
        if self.omorfi:
            outputs.append(build_baseline_output("Omorfi", analyse_with_omorfi(forms), test))
        if self.hfst:
            analyser_path = Path(self.hfst)
            candidates = analyse_with_hfst(forms, analyser_path)
            outputs.append(build_baseline_output(analyser_path.name, candidates, test))
        return outputs


def _select_default_split(model_directories: list[Path]) -> str | None:
    """Return "dev" for several trials of a search, so that none is selected by its test score."""
    trial_count = sum(run.is_trial for run in filter(None, map(read_model_run, model_directories)))
    if trial_count < 2:
        return None
    logger.info(
        f"{trial_count} models are trials of a hyperparameter search, so the development text "
        "is scored. To score the test text, add task.split=test."
    )
    return "dev"


def _load_splits(corpus: LemmaCorpus, split: str | None) -> Splits:
    """Return splits whose text to score is `test`, or `dev` if `test` is empty."""
    splits = corpus.load_dev_splits() if split == "dev" else corpus.load_labelled_splits()
    if split and not getattr(splits, split):
        raise MouvanceError(
            f"task.split={split}, but data={corpus.name} has no such text. Specify data.{split}."
        )
    return splits


def _deduplicate_names(outputs: list[SystemOutput]) -> None:
    """Append a number to each repeated name, because the metrics are keyed by system name."""
    name_counts: Counter[str] = Counter()
    for output in outputs:
        name_counts[output.name] += 1
        if name_counts[output.name] > 1:
            output.name += f" ({name_counts[output.name]})"
