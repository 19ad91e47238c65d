"""The task of `mouvance suite`: a training run and an evaluation for each treebank."""

import hashlib
import io
import json
import logging
from contextlib import redirect_stdout
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from omegaconf import DictConfig

from ...data.datasets.shared_tasks import Treebank
from ...data.sentences import LEMMA
from ...errors import MouvanceError
from ...models.store.directory import find_model, read_config
from ...training.jobs import run_evaluation, run_training
from ...training.records import RECORD_FILE, has_model
from ...training.run import Run, get_override_key
from ...training.settings import build_settings, check_setting
from ...training.sweeps import flatten_settings
from ..lemmas.task import SPLITS
from .report import LAYER_TITLES, TreebankResult, compute_mean_scores, write_report
from .treebanks import (
    DataSettings,
    compute_checksums,
    find_published_scores,
    find_treebanks,
    list_named_treebanks,
    read_config_option,
)

logger = logging.getLogger(__name__)

FINGERPRINT_LENGTH = 10  # In hexadecimal digits.
_PER_TREEBANK_SETTINGS = ("treebank", "train", "dev", "test", "name", "test_sets")


@dataclass
class TreebankSuite:
    """The `task` settings of a suite, which conf/suite.yaml describes."""

    split: str
    treebanks: Any
    directory: str | None

    def __post_init__(self) -> None:
        check_setting("task.split", self.split, self.split in SPLITS, "dev or test")

    def evaluate(self, run: Run) -> dict[str, Any]:
        """Train the treebanks that have no model yet, score all, and return the metrics."""
        _check_overrides(run)
        treebanks = self._select_treebanks()
        results, errors = [], {}
        for number, (name, data_settings) in enumerate(treebanks.items(), 1):
            logger.info(f"Treebank {number} of {len(treebanks)}: {name}")
            try:
                results.append(self._run_treebank(run, data_settings))
            except MouvanceError as error:
                if len(treebanks) == 1:
                    raise
                logger.warning(f"{name} failed: {error}")
                errors[name] = str(error)
        metrics: dict[str, Any] = {
            "split": "test" if self.split == "test" else "development",
            "treebanks": {result.name: result.to_metrics() for result in results},
            "mean": compute_mean_scores(results),
            "errors": errors,
        }
        write_report(run, self.split, results, list(errors))
        if errors:
            run.write_json("metrics.json", metrics)
            raise MouvanceError(f"these treebanks failed, as reported above: {', '.join(errors)}")
        if self.split == "dev":
            metrics["dev_score"] = metrics["mean"][LEMMA]
        return metrics

    def _select_treebanks(self) -> dict[str, DataSettings]:
        if self.directory is None:
            treebanks = list_named_treebanks()
        else:
            treebanks = find_treebanks(Path(self.directory).expanduser(), self.split)
        if self.treebanks is None:
            return treebanks
        names = self.treebanks if isinstance(self.treebanks, list) else [self.treebanks]
        names = list(map(str, names))
        is_valid = bool(names) and set(names) <= treebanks.keys()
        check_setting("task.treebanks", self.treebanks, is_valid, f"some of {', '.join(treebanks)}")
        return {name: treebanks[name] for name in names}

    def _run_treebank(self, run: Run, data_settings: DataSettings) -> TreebankResult:
        config = {key: value for key, value in run.config.items() if key != "task"}
        config["data"] = config["data"] | data_settings
        treebank: Treebank = build_settings(DictConfig(config["data"]), prefix="data.")
        directory = run.directory / f"{treebank.name}-{_compute_fingerprint(config, treebank)}"
        config["output_dir"] = str(directory)
        overrides = _build_training_overrides(run, data_settings, self.directory is None)
        if has_model(directory):
            logger.info(f"Already trained: {directory}")
        elif (directory / RECORD_FILE).exists():
            logger.info(f"Resuming {directory}")
            # The fingerprint shows that the run has recorded all the other settings.
            overrides = [item for item in overrides if get_override_key(item).startswith("logger")]
            run_training(DictConfig(config | {"resume": True}), overrides, directory)
        else:
            run_training(DictConfig(config), overrides, directory, run.is_trial)

        metrics = self._score_model(config, directory)
        scores = next(iter(metrics["systems"].values()))
        scores[LEMMA] = scores["accuracy"]
        return TreebankResult(
            name=treebank.name,
            directory=directory,
            word_count=metrics["words"]["all"],
            scores={key: scores[key] for key in LAYER_TITLES if scores.get(key) is not None},
            published_scores=find_published_scores(treebank) if self.split == "test" else {},
            has_dev_file=bool(treebank.assign_files_to_splits().dev),
        )

    def _score_model(self, training_config: dict[str, Any], directory: Path) -> dict[str, Any]:
        """Run `task=lemmas` on the model in `directory`, with its report in a subdirectory."""
        task = {"models": str(directory / "model"), "split": self.split}
        config = {
            "task": read_config_option("task", "lemmas") | task,
            "data": training_config["data"],
            "logger": training_config["logger"] | {"mode": "disabled"},
            "seed": training_config["seed"],
            "output_dir": str(directory / self.split),
        }
        overrides = [f"task.models='{directory}'", f"task.split={self.split}"]
        with redirect_stdout(io.StringIO()):  # Standard output has only the suite's own table.
            return run_evaluation(DictConfig(config), overrides, directory / self.split)


def _check_overrides(run: Run) -> None:
    reason = "task.treebanks and task.directory select the data of a suite"
    run.reject_overrides(*(f"data.{name}" for name in _PER_TREEBANK_SETTINGS), reason=reason)
    for override in run.overrides:
        if get_override_key(override) == "data":
            raise MouvanceError(f"{override} has no effect here, because {reason}; remove it")
    run.reject_overrides("resume", reason="a suite always resumes")
    # Lightning would start the whole suite again in each additional process.
    process_count = run.settings.trainer.process_count
    check_setting("trainer.devices × num_nodes", process_count, process_count == 1, "1 in a suite")
    if not hasattr(run.settings.model, "reject_unused_overrides"):
        raise MouvanceError("model= must select a lemmatizer, such as brnn, in a suite")
    run.settings.model.reject_unused_overrides(run)


def _compute_fingerprint(config: dict[str, Any], treebank: Treebank) -> str:
    """Return a hash of the settings, the version and the files that determine the model."""
    corpus = treebank.assign_files_to_splits()
    sources = [*corpus.train, *corpus.dev, *corpus.synthetic, *corpus.words]
    settings = flatten_settings(config) | {
        "data.treebank": None
    }  # The checksums replace the paths.
    inputs = [version("mouvance"), settings, compute_checksums(sources)]
    if initial_model := config["model"]["init"]:
        inputs.append(read_config(find_model(initial_model))["sha256"])
    digest = hashlib.sha256(json.dumps(inputs, sort_keys=True).encode())
    return digest.hexdigest()[:FINGERPRINT_LENGTH]


def _build_training_overrides(run: Run, data_settings: DataSettings, is_named: bool) -> list[str]:
    """Return the overrides with which `mouvance train` repeats the run of one treebank."""
    if is_named:
        data_overrides = [f"data={data_settings['name']}"]
    else:
        paths = json.dumps(data_settings["treebank"], ensure_ascii=False, separators=(",", ":"))
        data_overrides = ["data=ud", f"data.treebank={paths}"]
    return data_overrides + [
        override for override in run.overrides if not get_override_key(override).startswith("task.")
    ]
