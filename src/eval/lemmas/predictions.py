"""Read another program's predictions, and write any system's predictions as a token table."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from rapidfuzz.distance import Indel

from ...data.datasets.corpus_files import to_absolute_sources
from ...data.datasets.lemma_corpus import LemmaCorpus
from ...data.files import shorten_paths
from ...data.sentences import LEMMA, Sentence, iterate_tokens, list_annotated_layers
from ...data.tables import write_table
from ...errors import MouvanceError
from .scoring import GoldStandard, ScoredOutput
from .systems import SystemOutput, select_scored_tokens

logger = logging.getLogger(__name__)

# A different tokenizer splits a few words differently. A file that lacks a larger fraction of the
# scored tokens is taken to be a different text.
MAX_UNMATCHED_FRACTION = 0.1
MAX_SLUG_LENGTH = 100


def parse_prediction_sources(setting: Any) -> dict[str, list[str]]:
    """Return each system's paths by its name, from the value of `task.predictions`.

    The value is `{NAME: PATH}`, or one or more paths. In the second case, the names are the file
    stems if those are unique, and otherwise the paths.
    """
    if isinstance(setting, Mapping):
        return {str(name): to_absolute_sources(paths) for name, paths in setting.items()}
    paths = to_absolute_sources(setting)
    stems = [Path(path).stem for path in paths]
    names = stems if len(set(stems)) == len(stems) else shorten_paths(paths)
    return {name: [path] for name, path in zip(names, paths, strict=True)}


def read_predictions(
    name: str, sources: Sequence[str], corpus: LemmaCorpus, gold: GoldStandard
) -> SystemOutput:
    """Read a program's output from `sources`, and align its tokens with those of `gold`.

    A gold token without a counterpart gets empty values, so it is incorrect, as in UD's scorer.
    """
    sentences = select_scored_tokens(corpus.read_sentences(sources), corpus)
    forms = [form for form, _ in iterate_tokens(sentences)]
    alignment = {  # From the index of a gold token to that of the predicted token.
        block.a + offset: block.b + offset
        for block in Indel.editops(gold.forms, forms).as_matching_blocks()
        for offset in range(block.size)
    }
    scored_indices = gold.get_scored_mask(LEMMA).nonzero()[0]
    if missing_indices := [index for index in scored_indices if index not in alignment]:
        description = (
            f"lacks {len(missing_indices):,} of the test text's tokens, starting with "
            f"{gold.forms[missing_indices[0]]} (token {missing_indices[0] + 1:,})"
        )
        if len(missing_indices) > MAX_UNMATCHED_FRACTION * len(scored_indices):
            raise MouvanceError(
                f"{', '.join(sources)} {description}. That is more than "
                f"{MAX_UNMATCHED_FRACTION:.0%}; check that it is the output for the same text."
            )
        logger.warning(f"{name} {description}. They are scored as incorrect.")

    def align_layer(layer: str) -> list[str]:
        values = [value for _, value in iterate_tokens(sentences, layer)]
        return [values[alignment[i]] if i in alignment else "" for i in range(len(gold.forms))]

    layers = {layer: align_layer(layer) for layer in list_annotated_layers(sentences)}
    return SystemOutput(name, [[lemma] for lemma in layers.pop(LEMMA)], layers=layers)


def build_prediction_paths(run_directory: Path, system_names: Sequence[str]) -> list[Path]:
    """Return a distinct path in `run_directory` for each system's predictions."""
    slugs = ["-".join(re.findall(r"\w+", name.lower()))[-MAX_SLUG_LENGTH:] for name in system_names]
    if "" in slugs or len(set(slugs)) < len(slugs):
        slugs = [f"{number}-{slug}" for number, slug in enumerate(slugs, 1)]
    return [run_directory / "predictions" / f"{slug}.tsv" for slug in slugs]


def write_predictions(path: Path, output: ScoredOutput, gold: GoldStandard) -> None:
    """Write a table that `task.predictions` can read. `right` is empty for unscored tokens."""
    documents, sentence_numbers = zip(*_locate_tokens(gold.sentences), strict=True)
    columns: dict[str, Sequence[Any]] = {
        "document": documents,
        "sentence": sentence_numbers,
        "form": gold.forms,
    }
    for layer, values in output.values.items():
        columns[layer] = values
        if layer in gold.values:
            columns[f"gold_{layer}"] = gold.values[layer]
    outcomes = zip(output.correct_masks[LEMMA], gold.get_scored_mask(LEMMA), strict=True)
    columns["right"] = [int(is_correct) if is_scored else "" for is_correct, is_scored in outcomes]
    if gold.category_masks:
        columns["seen"] = gold.category_masks["seen"].astype(int).tolist()
    if output.confidences:
        columns["confidence"] = [round(confidence, 4) for confidence in output.confidences]
    write_table(path, list(columns), zip(*columns.values(), strict=True))


def _locate_tokens(sentences: Sequence[Sentence]) -> Iterator[tuple[str, int]]:
    """Yield each token's document and sentence number, from 1."""
    for sentence_number, sentence in enumerate(sentences, 1):
        yield from [(sentence.document, sentence_number)] * len(sentence.forms)
