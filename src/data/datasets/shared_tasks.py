"""Corpora that are read and scored by a shared task's rules, so that results are comparable."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar

import regex

from ...errors import MouvanceError
from ..formats.conllu import read_conllu_words
from ..sentences import LEMMA, MSD, NO_FEATURES, Sentence, iterate_tokens
from .corpus_files import find_corpus_files, to_absolute_sources
from .lemma_corpus import LemmaCorpus, Splits

# The features that the CoNLL 2018 shared task scores. It ignores treebank-specific features.
UNIVERSAL_FEATURES = {
    *("PronType", "NumType", "Poss", "Reflex", "Foreign", "Abbr", "Gender", "Animacy", "Number"),
    *("Case", "Definite", "Degree", "VerbForm", "Mood", "Tense", "Aspect", "Voice", "Evident"),
    *("Polarity", "Person", "Polite"),
}

SPLIT_FILE_NAME = re.compile(
    r"(?:(?P<prefix>.*)[-_.])?(?P<split>train|dev|test)(?:[-_][a-z0-9]{1,2})?\.conllu"
)
_PUNCTUATION = regex.compile(r"\p{P}+")


@dataclass
class Treebank(LemmaCorpus):
    """A Universal Dependencies treebank, read as syntactic words with unmodified lemmas.

    `treebank` is a directory or pattern of files whose names contain train, dev or test.
    """

    is_blank_lemma_correct: ClassVar[bool] = True
    scores_syntactic_words: ClassVar[bool] = True

    treebank: Any = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self.treebank = to_absolute_sources(self.treebank)

    def load_labelled_splits(self) -> Splits:
        return LemmaCorpus.load_labelled_splits(self.assign_files_to_splits())

    def read_file(self, path: Path) -> list[Sentence]:
        if _is_conllu(path):
            return read_conllu_words(path, self.encoding, keep_compound_boundaries=True)
        return super().read_file(path)

    def normalize_value(self, value: str, layer: str = LEMMA) -> str:
        if layer == MSD:
            features = (
                feature
                for feature in value.split("|")
                if feature.partition("=")[0] in UNIVERSAL_FEATURES
            )
            return "|".join(sorted(features)) or NO_FEATURES
        return super().normalize_value(value, layer)

    @property
    def signature(self) -> str:
        return f"rules:CoNLL 2018|{super().signature}"

    def assign_files_to_splits(self) -> Treebank:
        """Return a copy in which the files of `treebank` are added to `train`, `dev` and `test`."""
        if not (self.treebank or self.train or self.dev or self.test):
            raise MouvanceError(
                f"data.treebank is required with data={self.name}; add data.treebank=DIRECTORY"
            )
        sources_by_split = {"train": [*self.train], "dev": [*self.dev], "test": [*self.test]}
        for source in self.treebank:
            # Do not recurse: a treebank's not-to-release subdirectory contains unfinished files.
            paths = Path(source).glob("*") if Path(source).is_dir() else find_corpus_files([source])
            split_paths = [
                (match["split"], path)
                for path in sorted(paths)
                if (match := SPLIT_FILE_NAME.fullmatch(path.name))
            ]
            if not split_paths:
                raise MouvanceError(f"{source} contains no files named like NAME-ud-train.conllu")
            for split_name, path in split_paths:
                sources_by_split[split_name].append(str(path))
        corpus = replace(self, treebank=None, **sources_by_split)  # type: ignore[arg-type]
        return corpus if self._reads_test_files else corpus.exclude_test_files()


@dataclass
class Normalization(LemmaCorpus):
    """Historical spellings with modern ones. As in Bollmann (2019), punctuation is not scored."""

    target_name: ClassVar[str] = "normalization"

    def load_labelled_splits(self) -> Splits:
        splits = super().load_labelled_splits()
        splits.dev = [_remove_punctuation_labels(sentence) for sentence in splits.dev]
        splits.test = [_remove_punctuation_labels(sentence) for sentence in splits.test]
        return splits

    @property
    def signature(self) -> str:
        return f"rules:Bollmann 2019|{super().signature.replace(':all', ':no punctuation')}"


def _is_conllu(path: Path) -> bool:
    return path.suffix.lower() in (".conllu", ".conll")


def _remove_punctuation_labels(sentence: Sentence) -> Sentence:
    """Clear the label of each token whose form or label is punctuation, so it is not scored."""
    labels = tuple(
        "" if _PUNCTUATION.fullmatch(form) or _PUNCTUATION.fullmatch(label) else label
        for form, label in iterate_tokens([sentence])
    )
    return replace(sentence, layers={**sentence.layers, LEMMA: labels})
