"""The settings of a lemmatized corpus, and loading its training, development and test sets."""

from collections import Counter
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar, Self

from ...errors import MouvanceError
from ..files import read_lines
from ..multiword_tokens import attach_clitics
from ..sentences import LEMMA, Sentence, iterate_annotated_tokens
from ..tokens import has_letter
from .corpus_files import find_corpus_files, read_corpus_file, to_absolute_sources
from .splitting import hold_out_documents, hold_out_fraction


@dataclass
class Splits:
    """The training, development and test sets of a corpus, with its auxiliary data."""

    train: list[Sentence]
    dev: list[Sentence]
    test: list[Sentence]
    # Generated or machine-labelled text. The network trains on it, but the lexicon excludes it.
    synthetic: list[Sentence] = field(default_factory=list)
    # The count of each lower-case lemma in the word lists and the synthetic text.
    lemma_counts: dict[str, int] = field(default_factory=dict)
    # The lemmas that other systems predicted for the test set, by system name.
    system_outputs: dict[str, list[str]] = field(default_factory=dict)


@dataclass
class LemmaCorpus:
    """The `data` settings of a lemmatizer, which docs/evaluating.md describes.

    Each of `train`, `dev`, `test`, `synthetic`, `words` and `unlabeled` is a file, a directory, a
    glob pattern, `dataset:PATTERN`, or a list of these.

    Attributes:
        name: The name of the corpus in reports and model cards.
        licence: The licence of the corpus.
        credit: The attribution for model cards.
        train: The training text.
        dev: The development text. If there is none, part of the training text is held out.
        test: The test text.
        synthetic: Less reliable text, which is used for the network but not for the lexicon.
        words: Lists of valid lemmas, one per line.
        unlabeled: Raw text of the same language, in any format that can be lemmatized.
        dev_documents: Patterns for the documents to move from the training to the development set.
        test_documents: Patterns for the documents to move from the training to the test set.
        test_sets: Subsets of the test set to score separately, as document patterns by name.
        dev_fraction: The fraction of the training text to hold out if there is no development text.
        encoding: The encoding of text files that have no byte-order mark.
        clitics: The forms that the corpus lists as words but that are written as part of their
            host: `-que` or `que` joins the previous word, and `κ-` the next.
        letters_only: Whether to score only the tokens that contain a letter.
        ignore_case: Whether scoring ignores case.
    """

    # What reports call the main layer. Its key is `lemma` even if it contains spellings.
    target_name: ClassVar[str] = "lemma"
    # Whether a token with no gold lemma counts as correct. If False, it is not scored.
    is_blank_lemma_correct: ClassVar[bool] = False
    # Whether evaluation scores the words of a multiword token separately, or else joined by "+".
    scores_syntactic_words: ClassVar[bool] = False
    # The settings that a named corpus does not use, and therefore rejects.
    unsupported_settings: ClassVar[tuple[str, ...]] = ()
    # False in the result of `exclude_test_files`. It has no annotation, so it is not a setting.
    _reads_test_files = True

    name: str
    licence: str = "not stated"
    credit: str = ""
    # These are typed Any because OmegaConf does not support a union of str and list.
    train: Any = None
    dev: Any = None
    test: Any = None
    synthetic: Any = None
    words: Any = None
    unlabeled: Any = None
    dev_documents: list[str] = field(default_factory=list)
    test_documents: list[str] = field(default_factory=list)
    test_sets: dict[str, list[str]] = field(default_factory=dict)
    dev_fraction: float = 0.1
    encoding: str = "utf-8"
    letters_only: bool = False
    ignore_case: bool = False
    clitics: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        if not 0 < self.dev_fraction < 1:
            raise MouvanceError(
                f"data.dev_fraction must be between 0 and 1, got {self.dev_fraction}"
            )
        for setting in self.unsupported_settings:
            if vars(self).get(setting):
                raise MouvanceError(
                    f"data.{setting} has no effect with data={self.name}; "
                    "add data=tsv to use your own files"
                )
        # Absolute paths let a model find its data from any working directory.
        self.train = to_absolute_sources(self.train)
        self.dev = to_absolute_sources(self.dev)
        self.test = to_absolute_sources(self.test)
        self.synthetic = to_absolute_sources(self.synthetic)
        self.words = to_absolute_sources(self.words)
        self.unlabeled = to_absolute_sources(self.unlabeled)

    def splits(self) -> Splits:
        """Load all the data that training uses.

        Returns:
            The labelled splits, with the synthetic text and the counts of known lemmas.

        Raises:
            MouvanceError: If a file is missing or invalid, or the corpus cannot be split.
        """
        splits = self.load_labelled_splits()
        splits.synthetic = self.read_sentences(self.synthetic)
        listed_lemmas = (
            line.strip().lower()
            for path in find_corpus_files(self.words)
            for line in read_lines(path, self.encoding)
        )
        synthetic_lemmas = (
            lemma.lower() for _, lemma in iterate_annotated_tokens(splits.synthetic)
        )
        splits.lemma_counts = dict(Counter(filter(None, listed_lemmas)) + Counter(synthetic_lemmas))
        return splits

    def load_labelled_splits(self) -> Splits:
        """Load only the training, development and test sets.

        Returns:
            The three sets, without synthetic text or lemma counts.

        Raises:
            MouvanceError: If no files are configured, a file is missing or invalid, or the corpus
                cannot be split.
        """
        if not (self.train or self.dev or self.test):
            raise MouvanceError(
                f"data.train is required with data={self.name}; add data.train=PATH"
            )
        train, dev = map(self.read_sentences, (self.train, self.dev))
        test = self.read_sentences(self.test) if self._reads_test_files else []
        train, held_out_sentences = hold_out_documents(train, self.test_documents)
        test += held_out_sentences
        train, held_out_sentences = hold_out_documents(train, self.dev_documents)
        dev += held_out_sentences
        if train and not dev:
            train, dev = hold_out_fraction(train, self.dev_fraction)
        return Splits(train, dev, test)

    def load_dev_splits(self) -> Splits:
        """Load the training and development sets, for scoring on the latter.

        Returns:
            The splits, whose test set is empty. The files of `test` are not opened.

        Raises:
            MouvanceError: As `load_labelled_splits` does.
        """
        splits = self.exclude_test_files().load_labelled_splits()
        return replace(splits, test=[], system_outputs={}) if splits.test else splits

    def exclude_test_files(self) -> Self:
        """Return a copy with the same settings that never opens the files of `test`.

        Returns:
            The copy.
        """
        corpus = copy(self)
        corpus._reads_test_files = False
        return corpus

    def is_scored(self, form: str) -> bool:
        """Return whether evaluation counts a token.

        Args:
            form: The token as written.

        Returns:
            False if `letters_only` is set and `form` has no letter, and otherwise True.
        """
        return has_letter(form) or not self.letters_only

    def normalize_value(self, value: str, layer: str = LEMMA) -> str:
        """Normalize a gold or predicted value for comparison.

        Args:
            value: The value to normalize.
            layer: The annotation layer that `value` belongs to.

        Returns:
            `value`, in lower case if `ignore_case` is set.
        """
        return value.lower() if self.ignore_case else value

    @property
    def signature(self) -> str:
        """A summary of the scoring rules, such as `tokens:all|case:exact`."""
        token_rule = "letters" if self.letters_only else "all"
        case_rule = "ignored" if self.ignore_case else "exact"
        return f"tokens:{token_rule}|case:{case_rule}"

    def read_sentences(self, sources: Sequence[str]) -> list[Sentence]:
        """Read the sentences of all the files that `sources` refer to.

        Args:
            sources: Files, directories, glob patterns and `dataset:PATTERN` entries.

        Returns:
            The sentences, in file order.

        Raises:
            MouvanceError: If a file is missing or invalid, or contains no lemmas.
        """
        sentences = []
        for path in find_corpus_files(sources):
            file_sentences = self.read_file(path)
            if not any(iterate_annotated_tokens(file_sentences)):
                raise MouvanceError(f"{path} contains no lemmatized words")
            sentences += file_sentences
        if clitics := {clitic.lower() for clitic in self.clitics}:
            return [attach_clitics(sentence, clitics) for sentence in sentences]
        return sentences

    def read_file(self, path: Path) -> list[Sentence]:
        """Read one annotated file. A subclass overrides this to apply its own reading rules.

        Args:
            path: The file, whose extension selects the format.

        Returns:
            The sentences of the file.

        Raises:
            MouvanceError: If the file cannot be read in that format.
        """
        return read_corpus_file(path, self.encoding)
