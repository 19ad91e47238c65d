"""The suite's table: each treebank's scores beside the published ones, and their means."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from ...data.sentences import LEMMA, MSD, POS
from ...training.run import Run
from ..report import Report
from .published import PUBLISHED_NOTE, STANZA, UDPIPE, PublishedScores

LAYER_TITLES = {LEMMA: "Lemma", POS: "UPOS", MSD: "UFeats"}
OWN_SYSTEM = ""

type Column = tuple[str, str]  # A system and a layer.


@dataclass
class TreebankResult:
    """The accuracies of one treebank's model in percent, by layer."""

    name: str
    directory: Path
    word_count: int
    scores: dict[str, float]
    published_scores: PublishedScores
    has_dev_file: bool

    def get_score(self, column: Column) -> float | None:
        system, layer = column
        return self.scores.get(layer) if system == OWN_SYSTEM else self.published_scores.get(column)

    def to_metrics(self) -> dict[str, Any]:
        published_scores: dict[str, dict[str, float]] = {}
        for (system, layer), score in self.published_scores.items():
            published_scores.setdefault(system, {})[layer] = score
        details = {"words": self.word_count, "directory": str(self.directory)}
        return {**self.scores, **details, "published": published_scores}


def compute_mean_scores(results: Sequence[TreebankResult]) -> dict[str, float | None]:
    """Return each layer's mean over all `results`, or None if a treebank lacks the layer."""
    return {layer: _compute_mean(results, (OWN_SYSTEM, layer)) for layer in LAYER_TITLES}


def write_report(
    run: Run, split: str, results: Sequence[TreebankResult], failed_names: Sequence[str]
) -> None:
    text_name = "test" if split == "test" else "development"
    report = Report(run, f"Treebank suite, {text_name} texts")
    if failed_names:
        report.text(f"These treebanks failed, and are in no mean: {', '.join(failed_names)}.")
    columns = [
        (system, layer)
        for layer in LAYER_TITLES
        for system in (OWN_SYSTEM, UDPIPE, STANZA)
        if any(result.get_score((system, layer)) is not None for result in results)
    ]
    rows = [
        [
            result.name,
            f"{result.word_count:,}",
            *(_format_score(result.get_score(c)) for c in columns),
        ]
        for result in results
    ]
    header = ["Treebank", "Words", *map(_format_column_title, columns)]
    report.table(
        f"Accuracy (%) on the {text_name} texts",
        header,
        rows + _build_mean_rows(results, columns),
        note=_build_note(run, split, results),
    )
    run_rows = ([result.name, result.directory.name] for result in results)
    report.table("Runs", ["Treebank", "Directory"], run_rows, show=False)
    report.save()


def _build_mean_rows(
    results: Sequence[TreebankResult], columns: Sequence[Column]
) -> list[list[str | None]]:
    """Return a row for each set of treebanks that some column covers, the largest set first.

    All the means in a row are over the same treebanks, so they can be compared.
    """
    columns_by_subset: dict[tuple[int, ...], Column] = {}
    for column in columns:
        indices = (i for i, result in enumerate(results) if result.get_score(column) is not None)
        columns_by_subset.setdefault(tuple(indices), column)
    rows = []
    for subset in sorted(columns_by_subset, key=len, reverse=True):
        if len(subset) > 1:
            label = f"Mean of all {len(subset)}"
            if len(subset) < len(results):
                system, layer = columns_by_subset[subset]
                label = f"Mean of the {len(subset)} with {system} {LAYER_TITLES[layer]}"
            means = (_compute_mean([results[i] for i in subset], column) for column in columns)
            rows.append([" ".join(label.split()), None, *map(_format_score, means)])
    return rows


def _compute_mean(results: Sequence[TreebankResult], column: Column) -> float | None:
    scores = [score for result in results if (score := result.get_score(column)) is not None]
    return fmean(scores) if scores and len(scores) == len(results) else None


def _build_note(run: Run, split: str, results: Sequence[TreebankResult]) -> str:
    data = run.settings.data
    sentences = [
        f"One run per treebank, with seed {run.settings.seed}, scored with gold tokens "
        f"({data.signature}). A mean gives each treebank the same weight."
    ]
    if names := [result.name for result in results if not result.has_dev_file]:
        sentences.append(
            "Without a development file, part of the training text is held out as one: "
            f"{', '.join(names)}."
        )
    if split == "dev":
        sentences.append(
            "The rerankers were fitted on these texts, so the scores are optimistic, and cannot "
            "be compared with published test scores."
        )
    elif not all(result.published_scores for result in results):
        sentences.append("Published scores are shown only for the same files and scoring rules.")
    if any(result.published_scores for result in results):
        sentences.append(PUBLISHED_NOTE)
    return " ".join(sentences)


def _format_column_title(column: Column) -> str:
    system, layer = column
    return f"{system} {LAYER_TITLES[layer]}".strip()


def _format_score(score: float | None) -> str | None:
    return None if score is None else f"{score:.2f}"
