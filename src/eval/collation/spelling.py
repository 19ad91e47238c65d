"""Scoring of the decision whether two different words in a row are spellings of one word.

Spelling is the positive class. Each false positive is therefore a substantive variant that
`--no-spelling` hides, and each false negative is a difference of spelling that it still lists.
"""

import csv
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np

from ...collation.aligner import collate
from ...collation.decisions import WordId
from ...collation.model import Collation
from ...data.datasets.downloads import fetch_dataset_files
from ...data.documents import Line, Poem
from ...data.files import read_lines
from ...data.witnesses import read_witnesses
from ..metrics import Scores

SPLITS = ("dev", "test")

_FINITE_VERB_TAG = "VERcjg"

type Label = tuple[bool, str]  # Whether two words are spellings of one word, and their split.


@dataclass
class SpellingGold:
    """A collation with labels for pairs of words that share a row.

    Attributes:
        collation: The collation whose readings are scored.
        get_label: Returns the label of two words in a row, or None if they have none.
    """

    collation: Collation
    get_label: Callable[[int, WordId, WordId], Label | None]

    def iterate_decisions(self) -> Iterator[tuple[str, str, bool, Label]]:
        """Yield both texts, the decision and the label of each pair of distinct words in a row."""
        table, readings = self.collation.table.tolist(), self.collation.readings.tolist()
        texts = [[_strip_word(word.text) for word in words] for words in self.collation.words]
        for row, indices in enumerate(table):
            words_by_text = {
                texts[witness][index]: (witness, index)
                for witness, index in enumerate(indices)
                if index >= 0 and texts[witness][index]
            }
            for (text_a, a), (text_b, b) in combinations(words_by_text.items(), 2):
                if label := self.get_label(row, a, b):
                    yield text_a, text_b, readings[row][a[0]] == readings[row][b[0]], label

    def score_splits(self) -> dict[str, dict[str, float]]:
        """Return the number of pairs, the precision, the recall and the F1 of each split."""
        outcomes = defaultdict(list)
        for _, _, is_predicted, (is_spelling, split) in self.iterate_decisions():
            outcomes[split].append((is_predicted, is_spelling))
        results = {}
        for split, pairs in outcomes.items():
            precision, recall, f1 = Scores.from_masks(*np.array(pairs).T)
            results[split] = {"precision": precision, "recall": recall, "f1": f1}
            results[split]["pair_count"] = len(pairs)
        return results


def load_severian() -> SpellingGold:
    """Load the eleven manuscripts of Severian's sermon, with model-labelled pairs of forms."""
    paths = fetch_dataset_files("editions/severian/*-Ms*.xml")
    collation = collate(read_witnesses([path for path in paths if "MsCat" not in path.name]))
    labels = {
        frozenset((row["word_a"], row["word_b"])): (row["label"] == "spelling", row["split"])
        for row in _read_records(Path(__file__).with_name("severian_spelling.tsv"))
    }

    def get_label(_: int, *word_ids: WordId) -> Label | None:
        words = (collation.words[witness][index] for witness, index in word_ids)
        return labels.get(frozenset(_strip_word(word.text) for word in words))

    return SpellingGold(collation, get_label)


def load_otinel() -> SpellingGold:
    """Load the three manuscripts of Otinel. Words with the same lemma and tags are spellings."""
    paths = fetch_dataset_files("geste/tsv/transcr_Otin_*.tsv")
    tokens = [[row for row in _read_records(path) if row["form"].isalpha()] for path in paths]
    collation = collate(
        [
            Poem(path.stem, [Line(1, " ".join(row["form"] for row in rows))])
            for path, rows in zip(paths, tokens, strict=True)
        ]
    )

    def get_label(row: int, *word_ids: WordId) -> Label | None:
        a, b = (tokens[witness][index] for witness, index in word_ids)
        is_same_lemma = a["lemma"] == b["lemma"]
        is_spelling = is_same_lemma and (a["POS"], a["morph"]) == (b["POS"], b["morph"])
        # Other tags, such as case, follow the syntax, so they do not show that the forms differ.
        if is_same_lemma and not is_spelling and not a["POS"] == b["POS"] == _FINITE_VERB_TAG:
            return None
        return is_spelling, SPLITS[2 * row // len(collation.table)]

    return SpellingGold(collation, get_label)


SPELLING_DATASETS = {"severian": load_severian, "otinel": load_otinel}


def _read_records(path: Path) -> Iterator[dict[str, str]]:
    return csv.DictReader(read_lines(path, "utf-8"), delimiter="\t", quoting=csv.QUOTE_NONE)


def _strip_word(text: str) -> str:
    """Return the letters and diacritics of `text`, in lower case and NFC."""
    characters = unicodedata.normalize("NFD", text.lower())
    letters = (character for character in characters if unicodedata.category(character)[0] in "LM")
    return unicodedata.normalize("NFC", "".join(letters))
