"""A network with its alphabet, which maps words to scored lemmas."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from math import inf
from typing import ClassVar, NamedTuple

import torch

from ...data.sentences import split_into_chunks
from ...kernels.device import scale_batch_size
from .alphabet import PLACEHOLDER, Alphabet
from .architecture import Architecture
from .decoding.search import Hypothesis, KnownWords, SearchOptions
from .lexicon import Lexicon
from .networks.batch import (
    MAX_WORD_LENGTH,
    Batch,
    Example,
    Window,
    build_chunk_example,
    build_word_example,
    collate_examples,
    extract_window,
    get_focus_index,
    group_by_length,
    pad_sequences,
)
from .networks.interface import Encoding

NORM_BEAM_WIDTH = 3
KNOWN_NORM_BONUS = 4.0  # Added to the log-probability of a spelling that the lexicon contains.


class DecoderOutput(NamedTuple):
    """The network's output for one word. Both dictionaries map lemmas to log-probabilities."""

    search_scores: dict[str, float]  # The proposed lemmas, best first.
    rescorer_scores: dict[str, float]  # Those and the lexicon's, if the decoder rescores.
    norm: str


class Transducer(ABC):
    max_batch_symbols: ClassVar[int]
    allows_padding: ClassVar[bool]

    def __init__(self, architecture: Architecture, alphabet: Alphabet) -> None:
        self.architecture, self.alphabet = architecture, alphabet
        # Without the characters that the training text lacks or hardly has, such as a base model's.
        self.source_alphabet = alphabet
        self.network = architecture.build_network(len(alphabet))
        self.known_lemmas: KnownWords | None = None
        self.known_norms: KnownWords | None = None

    @staticmethod
    @abstractmethod
    def convert_case(word: str) -> str:
        """Return `word` in the letter case that the network reads and writes."""

    @abstractmethod
    def decode_sentences(self, sentences: Sequence[Sequence[str]]) -> Iterator[DecoderOutput]:
        """Yield the network's output for each token."""

    def set_lexicon(self, lexicon: Lexicon) -> None:
        """Read only the frequent characters of `lexicon`, and prefer its lemmas and spellings."""
        tables = lexicon.tables
        characters = set(map(chr, tables.frequent_characters.tolist()))
        self.source_alphabet = self.alphabet.select_characters(characters)
        self.known_lemmas = KnownWords(self.alphabet, tables.lemmas)
        self.known_norms = KnownWords(self.alphabet, tables.norms)

    def _encode_examples(self, examples: Sequence[Example]) -> Iterator[tuple[list[int], Encoding]]:
        """Yield the example indices and the encoding of each batch."""
        self.network.eval()
        device = next(self.network.parameters()).device
        max_symbol_count = scale_batch_size(self.max_batch_symbols, device)
        for indices in group_by_length(examples, max_symbol_count, self.allows_padding):
            batch = collate_examples([examples[index] for index in indices])
            batch = Batch(*(tensor.to(device) for tensor in batch))
            yield indices, self.network.encoder.encode_batch(batch)


class WordTransducer(Transducer):
    """Reads a lowercase window, and writes the lemma of its focus word."""

    max_batch_symbols, allows_padding = 3000, False

    @staticmethod
    def convert_case(word: str) -> str:
        return word.lower()

    def extract_window(self, words: Sequence[str], index: int) -> Window:
        architecture = self.architecture
        return extract_window(words, index, architecture.chunk, architecture.neighbour_letters)

    def decode_sentences(self, sentences: Sequence[Sequence[str]]) -> Iterator[DecoderOutput]:
        windows = [self.extract_window(words, i) for words in sentences for i in range(len(words))]
        outputs = self.decode_windows(dict.fromkeys(windows, ()))
        return map(outputs.__getitem__, windows)

    @torch.inference_mode()
    def decode_windows(
        self, lexicon_lemmas: Mapping[Window, Sequence[str]]
    ) -> dict[Window, DecoderOutput]:
        """Decode each key of `lexicon_lemmas`; a rescoring decoder also scores its value."""
        windows, outputs = list(lexicon_lemmas), dict[Window, DecoderOutput]()
        examples = [build_word_example(self.source_alphabet, window) for window in windows]
        for indices, encoding in self._encode_examples(examples):
            batch = {windows[index]: lexicon_lemmas[windows[index]] for index in indices}
            outputs.update(zip(batch, self._decode_batch(encoding, batch), strict=True))
        return outputs

    def _decode_batch(
        self, encoding: Encoding, lexicon_lemmas: Mapping[Window, Sequence[str]]
    ) -> Iterator[DecoderOutput]:
        decoder, beam_width = self.network.decoder, self.architecture.beam
        focus_index = get_focus_index(self.architecture.chunk)
        forms = [window[focus_index] for window in lexicon_lemmas]
        options = SearchOptions(beam_width, beam_width, self.known_lemmas)
        hypotheses = decoder.propose_lemmas(encoding, options)
        search_scores = list(map(self._decode_hypotheses, forms, hypotheses, strict=True))
        rescorer_scores: list[dict[str, float]] = [{}] * len(forms)
        if decoder.rescores:
            pairs = zip(search_scores, lexicon_lemmas.values(), strict=True)
            candidates = [dict.fromkeys([*proposed, *listed]) for proposed, listed in pairs]
            rescorer_scores = self._score_candidates(encoding, forms, candidates)
        norms = [""] * len(forms)
        if self.architecture.normalizes:
            options = SearchOptions(NORM_BEAM_WIDTH, NORM_BEAM_WIDTH, self.known_norms)
            hypotheses = decoder.propose_norms(encoding, options)
            norms = list(map(self._select_norm, forms, hypotheses, strict=True))
        return map(DecoderOutput, search_scores, rescorer_scores, norms, strict=True)

    def _score_candidates(
        self, encoding: Encoding, forms: Sequence[str], candidates: Sequence[Collection[str]]
    ) -> list[dict[str, float]]:
        symbols: list[list[int]] = []
        for form, lemmas in zip(forms, candidates, strict=True):
            # A lemma has the same substitute for an unknown character as its form has.
            is_readable = self.source_alphabet.has_characters(form)
            alphabet = self.alphabet if is_readable else self.source_alphabet
            symbols += map(alphabet.encode_word, lemmas)
        if not symbols:
            return [{}] * len(candidates)
        device = encoding.states.device
        example_indices = torch.repeat_interleave(torch.tensor(list(map(len, candidates))))
        log_probabilities = self.network.decoder.score_lemmas(
            encoding, example_indices.to(device), pad_sequences(symbols).to(device)
        )
        scores = iter(log_probabilities.tolist())
        return [dict(zip(lemmas, scores, strict=False)) for lemmas in candidates]

    def _select_norm(self, form: str, hypotheses: Sequence[Hypothesis]) -> str:
        scores = self._decode_hypotheses(form, hypotheses)
        known_norms = self.known_norms.words if self.known_norms else ()
        return max(
            scores,
            key=lambda norm: scores[norm] + KNOWN_NORM_BONUS * (norm in known_norms),
            default="",
        )

    def _decode_hypotheses(self, form: str, hypotheses: Sequence[Hypothesis]) -> dict[str, float]:
        alphabet, scores = self.source_alphabet, dict[str, float]()
        is_readable = alphabet.has_characters(form)
        for symbols, score in hypotheses:
            word = alphabet.decode_word(symbols)
            if not is_readable or PLACEHOLDER in word:
                word = alphabet.restore_unknown_characters(form, word)
            if word:
                scores.setdefault(word, score)
        return scores


class ChunkOutput(NamedTuple):
    lemmas: list[str]  # Possibly more or fewer than the chunk has words.
    score: float


class ChunkTransducer(Transducer):
    """Reads a case-sensitive chunk and writes all of its lemmas, as in the lemmatizer paper."""

    max_batch_symbols, allows_padding = 12_000, True

    @staticmethod
    def convert_case(word: str) -> str:
        return word

    def decode_sentences(self, sentences: Sequence[Sequence[str]]) -> Iterator[DecoderOutput]:
        """A chunk that does not get one lemma per word is decoded again, word by word."""
        chunks = [
            [word[:MAX_WORD_LENGTH] for word in words[span]]
            for words in sentences
            for span in split_into_chunks(len(words), self.architecture.chunk)
        ]
        outputs = list(zip(chunks, self.translate_chunks(chunks), strict=True))
        retry_words = [
            [word] for chunk, output in outputs if not _is_aligned(chunk, output) for word in chunk
        ]
        retry_outputs = iter(self.translate_chunks(retry_words))
        for chunk, output in outputs:
            is_aligned = _is_aligned(chunk, output)
            for index, form in enumerate(chunk):
                lemmas, score = output if is_aligned else next(retry_outputs)
                lemma = lemmas[index if is_aligned else 0]
                lemma = self.alphabet.restore_unknown_characters(form, lemma) or form
                yield DecoderOutput({lemma: score}, {}, "")

    @torch.inference_mode()
    def translate_chunks(self, chunks: Sequence[Sequence[str]]) -> list[ChunkOutput]:
        unique_chunks = list(dict.fromkeys(map(tuple, chunks)))
        examples = [build_chunk_example(self.alphabet, chunk) for chunk in unique_chunks]
        options, outputs = SearchOptions(self.architecture.beam, hypothesis_count=1), {}
        for indices, encoding in self._encode_examples(examples):
            hypotheses = self.network.decoder.propose_lemmas(encoding, options)
            for index, chunk_hypotheses in zip(indices, hypotheses, strict=True):
                best = next(iter(chunk_hypotheses), Hypothesis([], -inf))
                lemmas = self.alphabet.decode_chunk(best.symbols)
                outputs[unique_chunks[index]] = ChunkOutput(lemmas, best.score)
        return [outputs[tuple(chunk)] for chunk in chunks]


def get_transducer_class(architecture: Architecture) -> type[Transducer]:
    return ChunkTransducer if architecture.joined else WordTransducer


def _is_aligned(chunk: Sequence[str], output: ChunkOutput) -> bool:
    return len(output.lemmas) == len(chunk) and all(output.lemmas)
