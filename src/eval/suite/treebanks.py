"""Selecting the treebanks of a suite: the named ones, or those in a user's directory."""

import logging
from collections import Counter
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf

from ...data.datasets.corpus_files import find_corpus_files
from ...data.datasets.downloads import DATASET_PREFIX, list_dataset_checksums
from ...data.datasets.shared_tasks import SPLIT_FILE_NAME, Treebank
from ...data.overwriting.checksums import compute_checksum
from ...errors import MouvanceError
from .published import PUBLISHED_SCORES, PublishedScores

logger = logging.getLogger(__name__)

type DataSettings = dict[str, Any]  # The settings in `data` that select one treebank.


def read_config_option(group: str, name: str) -> dict[str, Any]:
    """Return the settings in conf/GROUP/NAME.yaml, without those that it inherits."""
    source = files("mouvance.conf").joinpath(group, f"{name}.yaml").read_text(encoding="utf-8")
    settings: Any = OmegaConf.to_container(OmegaConf.create(source))
    return {key: value for key, value in settings.items() if key != "defaults"}


def list_named_treebanks() -> dict[str, DataSettings]:
    return {name: read_config_option("data", name) for name in PUBLISHED_SCORES}


def find_treebanks(directory: Path, split: str) -> dict[str, DataSettings]:
    """Return the treebanks in `directory` and in its direct subdirectories, by name.

    A treebank that lacks a file that `split` requires is left out, with a warning.
    """
    if not directory.is_dir():
        raise MouvanceError(f"task.directory must be an existing directory, got {directory}")
    directory = directory.resolve()
    paths_by_treebank: dict[tuple[Path, str], list[tuple[str, Path]]] = {}
    for path in sorted([*directory.glob("[!.]*.conllu"), *directory.glob("[!.]*/[!.]*.conllu")]):
        if match := SPLIT_FILE_NAME.fullmatch(path.name):
            prefix = (match["prefix"] or path.parent.name).removesuffix("-ud")
            paths_by_treebank.setdefault((path.parent, prefix), []).append((match["split"], path))
        else:
            logger.warning(f"Left out {path}, whose name does not end in train, dev or test")
    prefix_counts = Counter(prefix for _, prefix in paths_by_treebank)
    required_splits = {"train", "test"} if split == "test" else {"train"}
    treebanks = {}
    for (parent, prefix), split_paths in paths_by_treebank.items():
        name = prefix if prefix_counts[prefix] == 1 else f"{parent.name}.{prefix}"
        if missing_splits := required_splits - {split for split, _ in split_paths}:
            logger.warning(f"Left out {name}, which has no {min(missing_splits)} file")
        else:
            treebanks[name] = {"name": name, "treebank": [str(path) for _, path in split_paths]}
    if not treebanks:
        split_names = " and ".join(sorted(required_splits, reverse=True))
        raise MouvanceError(
            f"task.directory={directory} has no treebank with {split_names} "
            "files, named like NAME-ud-train.conllu, in it or in a direct subdirectory"
        )
    return treebanks


def find_published_scores(treebank: Treebank) -> PublishedScores:
    """Return the published scores if the files and the scoring are those of a named treebank.

    Another release of a treebank has other annotations, so its scores are not comparable.
    """
    if treebank.ignore_case or treebank.letters_only or treebank.test_documents:
        return {}
    corpus = treebank.assign_files_to_splits()
    checksums = set(compute_checksums([*corpus.train, *corpus.dev, *corpus.test]))
    for name, settings in list_named_treebanks().items():
        if checksums == list_dataset_checksums(settings["treebank"].removeprefix(DATASET_PREFIX)):
            return PUBLISHED_SCORES[name]
    return {}


def compute_checksums(sources: Iterable[str]) -> list[str]:
    """Return the SHA-256 checksum of each file that `sources` refer to."""
    return list(map(compute_checksum, find_corpus_files(list(sources))))
