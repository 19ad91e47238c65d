"""The public lemmatizer class, which streams sentences through a model in blocks."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice

from ...data.files import StrPath
from ...data.sentences import NORM
from ...data.tokens import find_elisions
from ...memory import disable_gc
from ..store.card import Card
from .block_annotator import Annotation, BlockAnnotator, Guess
from .multiword.annotator import MultiwordAnnotator
from .multiword.splitter import TokenSplitter
from .reranker.model import Reranker
from .storage import load_components, save_components
from .tagger.features import Words
from .transducer import Transducer

DEFAULT_MODEL = "old-finnish"
BLOCK_TOKEN_COUNT = 30_000


class Lemmatizer:
    """A trained model that gives each token a lemma, a confidence and tags. Use `load` to get one.

    Args:
        transducer: The network with its alphabet.
        reranker: The lexicon, the tagger and their weights, or None to use the network alone.
        splitter: The model of multiword tokens, or None if the training text has none.
    """

    def __init__(
        self,
        transducer: Transducer,
        reranker: Reranker | None,
        splitter: TokenSplitter | None = None,
    ) -> None:
        self.transducer, self.reranker, self.splitter = transducer, reranker, splitter
        self.annotator = BlockAnnotator(transducer, reranker)
        self.lexicon = self.annotator.lexicon

    @classmethod
    def load(cls, model: StrPath = DEFAULT_MODEL) -> Lemmatizer:
        """Load a lemmatizer.

        Args:
            model: A released model's name, a model or run directory, or a Hugging Face Hub name.

        Returns:
            The lemmatizer, on the GPU if there is one.

        Raises:
            MouvanceError: If the model is missing or damaged, has an unknown or missing stored
                key, or needs an encoder or decoder that is not installed.

        Example:
            >>> Lemmatizer.load("old-french").lemmatize([["li", "rois"]])
            [['le', 'roi2']]
        """
        with disable_gc():
            return cls(*load_components(model))

    def save(self, directory: StrPath, card: Card, half_precision: bool = False) -> None:
        """Write the model atomically.

        Args:
            directory: The model directory to create or replace.
            card: The model's training data, licence and scores.
            half_precision: Whether to store the weights in 16 bits, and large embeddings in 8.

        Raises:
            MouvanceError: If `directory` contains anything but a model, or a weight is NaN.
        """
        save_components(
            self.transducer, self.reranker, self.splitter, directory, card, half_precision
        )

    @property
    def layers(self) -> tuple[str, ...]:
        """The layers that the model predicts besides the lemma."""
        tag_layers = self.reranker.tag_weights if self.reranker else ()
        return (*tag_layers, *([NORM] if self.transducer.architecture.normalizes else []))

    @property
    def elisions(self) -> set[str]:
        """The known forms that end in an apostrophe, such as l'."""
        return find_elisions(self.lexicon.forms)

    def depends_on_context(self, token: str) -> bool:
        """Return whether the lemma of a token can depend on its sentence or its capitalisation.

        Args:
            token: The token as it is written.

        Returns:
            False if the token always has the same lemma.
        """
        return self.annotator.depends_on_context(token) or bool(
            self.splitter and self.splitter.split_token(self.annotator.respell_token(token).lower())
        )

    def lemmatize(self, sentences: Iterable[Words]) -> list[list[str]]:
        """Find the best lemma of each token.

        Args:
            sentences: The sentences, each a sequence of tokens.

        Returns:
            For each sentence, one lemma per token. A multiword token has the lemmas of its words,
            joined by "+".

        Raises:
            TypeError: If a sentence is a string.
        """
        return [[guesses[0].lemma for guesses in words] for words in self.analyse(sentences)]

    def analyse(self, sentences: Iterable[Words], n: int = 1) -> Iterator[list[list[Guess]]]:
        """Find the best lemmas of each token, without computing the other layers.

        Args:
            sentences: The sentences, each a sequence of tokens. They are read lazily.
            n: The maximum number of lemmas per token.

        Yields:
            For each sentence, each token's guesses, best first.

        Raises:
            TypeError: If a sentence is a string.
        """
        for annotations in self._stream_annotations(sentences, n, layers=()):
            yield [annotation.guesses for annotation in annotations]

    def annotate(
        self, sentences: Iterable[Words], n: int = 1, *, split_tokens: bool = True
    ) -> Iterator[list[Annotation]]:
        """Find the best lemmas of each token, and its value in each of `layers`.

        Args:
            sentences: The sentences, each a sequence of tokens. They are read lazily.
            n: The maximum number of lemmas per token.
            split_tokens: False if the tokens are already syntactic words, as in a treebank.

        Returns:
            An iterator that yields, for each sentence, one annotation per token. That of a
            multiword token is a `MultiwordAnnotation`.

        Raises:
            TypeError: If a sentence is a string.
        """
        return self._stream_annotations(sentences, n, self.layers, split_tokens)

    def _stream_annotations(
        self,
        sentences: Iterable[Words],
        guess_count: int,
        layers: Sequence[str],
        split_tokens: bool = True,
    ) -> Iterator[list[Annotation]]:
        annotate_block = partial(
            self.annotator.annotate_block, guess_count=guess_count, layers=layers
        )
        if split_tokens and self.splitter:
            annotator = MultiwordAnnotator(self.splitter, self.annotator.respell_token)
            annotate_block = partial(
                annotator.annotate_block, annotate_words=annotate_block, guess_count=guess_count
            )
        sentence: list[Annotation] = []
        for spans, sentence_end_flags in _split_into_blocks(sentences):
            with disable_gc():
                annotations = iter(annotate_block(spans))
            for span, ends_sentence in zip(spans, sentence_end_flags, strict=True):
                sentence += islice(annotations, len(span))
                if ends_sentence:
                    yield sentence
                    sentence = []


def _split_into_blocks(sentences: Iterable[Words]) -> Iterator[tuple[list[Words], list[bool]]]:
    """Yield spans of about BLOCK_TOKEN_COUNT tokens in all, and whether each ends a sentence."""
    spans: list[Words] = []
    sentence_end_flags: list[bool] = []
    token_count = 0
    for words in sentences:
        if isinstance(words, str):
            raise TypeError(
                f"each sentence must be a list of tokens, got the string {words[:40]!r}"
            )
        words = list(words)
        for start in range(0, len(words) or 1, BLOCK_TOKEN_COUNT):
            spans.append(words[start : start + BLOCK_TOKEN_COUNT])
            sentence_end_flags.append(start + BLOCK_TOKEN_COUNT >= len(words))
            token_count += len(spans[-1]) + 1
            if token_count >= BLOCK_TOKEN_COUNT:
                yield spans, sentence_end_flags
                spans, sentence_end_flags, token_count = [], [], 0
    if spans:
        yield spans, sentence_end_flags
