"""Annotating one block of sentences: candidates first, then lemmas, then the other layers."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import chain, islice, repeat
from math import exp
from typing import NamedTuple, cast

import numpy as np

from ...data.tokens import has_letter
from ...kernels.ragged import compute_offsets, concatenate_ranges
from .lexicon import Lexicon
from .networks.batch import MAX_WORD_LENGTH, Window
from .reranker.candidates import CandidateBatch, build_candidate_table
from .reranker.model import Reranker
from .reranker.queries import CandidateQuery, LexiconEntry, look_up_forms
from .spelling import Respeller, copy_case, strip_editorial_marks, strip_empty_elements
from .tagger.features import Words
from .transducer import DecoderOutput, Transducer, WordTransducer

CACHE_SIZE = 100_000  # Of decoder outputs and of respelled tokens, which later blocks reuse.
# A number or punctuation mark gets another lemma than itself if the pair has at least this count.
MIN_NON_WORD_LEMMA_COUNT = 3


class Guess(NamedTuple):
    """A candidate lemma of a token.

    Attributes:
        lemma: The lemma.
        confidence: The estimated probability that it is correct, from 0 to 1.
    """

    lemma: str
    confidence: float


class Annotation(NamedTuple):
    """A lemmatizer's output for one token.

    Attributes:
        guesses: The candidate lemmas, best first.
        layers: The `pos`, `msd` and `norm` that go with the best lemma, if the model has them.
    """

    guesses: list[Guess]
    layers: Mapping[str, str]


class Block(NamedTuple):
    """The concatenated tokens of some sentences, with their candidate lemmas."""

    raw_tokens: list[str]
    forms: list[str]  # The same tokens in the model's spelling.
    decoder_outputs: list[DecoderOutput | None]  # None where the network was skipped.
    candidates: CandidateBatch | None  # None without a reranker.


class BlockAnnotator:
    def __init__(self, transducer: Transducer, reranker: Reranker | None) -> None:
        self.transducer, self.reranker = transducer, reranker
        self.lexicon = reranker.lexicon if reranker else Lexicon.from_sentences([], {})
        self.tag_lemma_count = reranker.tag_lemma_count if reranker and reranker.tag_weights else 1
        if self.lexicon.forms:
            transducer.set_lexicon(self.lexicon)
        self.respell_token = lru_cache(CACHE_SIZE)(
            Respeller(transducer.source_alphabet, self.lexicon.forms)
        )
        self._decode_norm = lru_cache(CACHE_SIZE)(self._decode_norm_without_context)
        self._get_norm = lru_cache(CACHE_SIZE)(self.lexicon.get_most_frequent_norm)
        self._get_fallback_guess = lru_cache(CACHE_SIZE)(self._make_fallback_guess)
        self._output_cache: dict[Window, DecoderOutput] = {}

    def annotate_block(
        self, sentences: Sequence[Words], guess_count: int, layers: Sequence[str]
    ) -> list[Annotation]:
        """`layers` is either empty, or all layers of the model."""
        block = self.build_block(sentences)
        guesses = self.rank_lemmas(block, max(guess_count, self.tag_lemma_count if layers else 1))
        columns = self._predict_layers(block, guesses) if layers and guesses else []
        guesses = [token_guesses[:guess_count] for token_guesses in guesses]
        rows = zip(*columns, strict=True) if columns else repeat((), len(guesses))
        layer_values = (dict(zip(layers, row, strict=False)) for row in rows)
        return list(map(Annotation, guesses, layer_values, strict=True))

    def depends_on_context(self, token: str) -> bool:
        """Return whether the lemma of `token` can depend on its sentence or its capitalisation."""
        if self.reranker is None or self.transducer.architecture.chunk > 1:
            return True
        return self.reranker.depends_on_context(self.respell_token(token))

    def build_block(self, sentences: Sequence[Words]) -> Block:
        raw_tokens = list(chain.from_iterable(sentences))
        sentences = [list(map(self.respell_token, words)) for words in sentences]
        forms, reranker = list(chain.from_iterable(sentences)), self.reranker
        if reranker is None or not forms:
            return Block(raw_tokens, forms, list(self.transducer.decode_sentences(sentences)), None)
        entries = self._look_up_forms(forms, reranker)
        network_forms = {form for form, entry in entries.items() if reranker.needs_network(entry)}
        transducer = cast(WordTransducer, self.transducer)  # A joined model has no reranker.
        windows = [
            transducer.extract_window(words, index) if form in network_forms else None
            for words in sentences
            for index, form in enumerate(words)
        ]
        keys = list(zip(forms, windows, self._list_verbatim_tokens(raw_tokens, forms), strict=True))
        unique_keys = [key for key in dict.fromkeys(keys) if key[0] in entries]
        outputs = self._decode_windows(
            transducer,
            {window: entries[form].candidate_lemmas for form, window, _ in unique_keys if window},
        )
        queries = [
            CandidateQuery(form, entries[form], outputs[window] if window else None, verbatim_token)
            for form, window, verbatim_token in unique_keys
        ]
        query_indices = {key: index for index, key in enumerate(unique_keys)}
        candidates = CandidateBatch.from_queries(
            sentences,
            np.fromiter(map(query_indices.get, keys, repeat(-1)), np.int64),
            build_candidate_table(queries, self.lexicon, reranker.analogies),
            reranker.compute_tagger_states(sentences),
        )
        token_outputs = [outputs[window] if window else None for window in windows]
        return Block(raw_tokens, forms, token_outputs, candidates)

    def rank_lemmas(self, block: Block, guess_count: int) -> list[list[Guess]]:
        """Return between 1 and `guess_count` guesses for each token, best first."""
        guesses: list[list[Guess]] = [[]] * len(block.forms)
        if self.reranker is None:
            for index, output in enumerate(block.decoder_outputs):
                if output and self._is_lemmatizable(block.forms[index]):
                    scores = output.rescorer_scores or output.search_scores
                    best_lemmas = sorted(scores, key=scores.__getitem__, reverse=True)[:guess_count]
                    guesses[index] = [Guess(lemma, exp(scores[lemma])) for lemma in best_lemmas]
        elif (batch := block.candidates) and len(batch.token_indices):
            probabilities = self.reranker.compute_probabilities(batch)
            order = np.lexsort((-probabilities, batch.candidate_token_indices))
            counts = batch.candidate_counts.clip(max=guess_count)
            best_indices = order[
                concatenate_ranges(compute_offsets(batch.candidate_counts)[:-1], counts)
            ]
            lemmas = map(batch.table.lemmas.__getitem__, batch.table_rows[best_indices].tolist())
            best_guesses = map(Guess, lemmas, probabilities[best_indices].tolist(), strict=True)
            for index, count in zip(batch.token_indices.tolist(), counts.tolist(), strict=True):
                guesses[index] = list(islice(best_guesses, count))
        return [
            token_guesses or [self._get_fallback_guess(token)]
            for token_guesses, token in zip(guesses, block.raw_tokens, strict=True)
        ]

    def _look_up_forms(self, forms: Sequence[str], reranker: Reranker) -> dict[str, LexiconEntry]:
        words = list(filter(self._is_lemmatizable, dict.fromkeys(forms)))
        found_entries = look_up_forms(list(map(str.lower, words)), self.lexicon, reranker.analogies)
        entries = dict(zip(words, found_entries, strict=True))
        for entry in entries.values():
            if not (entry.form_id or self.transducer.source_alphabet.has_characters(entry.form)):
                self._discard_lossy_candidates(entry)
        return entries

    def _discard_lossy_candidates(self, entry: LexiconEntry) -> None:
        """Discard lemmas that replace an unknown letter, unless its base letter gives a form."""
        alphabet, form = self.transducer.source_alphabet, entry.form
        if alphabet.substitute_characters(form) not in self.lexicon.forms:
            entry.candidate_lemmas[:] = [
                lemma
                for lemma in entry.candidate_lemmas
                if alphabet.restore_unknown_characters(form, lemma) == lemma
            ]

    def _list_verbatim_tokens(self, raw_tokens: Sequence[str], forms: Sequence[str]) -> list[str]:
        if not self.lexicon.tables.has_verbatim_lemmas:
            return [""] * len(forms)
        pairs = zip(map(strip_empty_elements, raw_tokens), forms, strict=True)
        return ["" if token == form or "\n" in token else token for token, form in pairs]

    def _decode_windows(
        self, transducer: WordTransducer, lexicon_lemmas: dict[Window, list[str]]
    ) -> dict[Window, DecoderOutput]:
        """Return the cache, after adding an output for every key of `lexicon_lemmas`."""
        cache = self._output_cache
        if len(cache) > CACHE_SIZE:
            cache.clear()
        uncached = {
            window: lemmas for window, lemmas in lexicon_lemmas.items() if window not in cache
        }
        cache.update(transducer.decode_windows(uncached))
        return cache

    def _make_fallback_guess(self, token: str) -> Guess:
        """A token without candidates is its own lemma; if it is a word, with confidence 0."""
        if has_letter(token):
            return Guess(strip_editorial_marks(token) if "\n" in token else token, 0.0)
        counts, lemma = (
            self.lexicon.forms.get(token, {}),
            self.lexicon.get_most_frequent_lemma(token),
        )
        if counts.get(lemma, 0) >= MIN_NON_WORD_LEMMA_COUNT:
            return Guess(lemma, counts[lemma] / sum(counts.values()))
        return Guess(token, 1.0)

    def _predict_layers(self, block: Block, guesses: Sequence[list[Guess]]) -> list[Sequence[str]]:
        columns: list[Sequence[str]] = []
        states = block.candidates.tagger_states if block.candidates else None
        if self.reranker and self.reranker.tag_selector and self.reranker.tag_weights:
            assert states is not None
            forms, weights = list(map(str.lower, block.forms)), self.reranker.tag_weights
            ranked_lemmas = [token_guesses[: self.tag_lemma_count] for token_guesses in guesses]
            columns += self.reranker.tag_selector.select_tags(weights, states, forms, ranked_lemmas)
        if self.transducer.architecture.normalizes:
            lemmas = [token_guesses[0].lemma for token_guesses in guesses]
            norms = map(self._predict_norm, block.forms, lemmas, block.decoder_outputs, strict=True)
            columns.append(list(norms))
        return columns

    def _predict_norm(self, form: str, lemma: str, output: DecoderOutput | None) -> str:
        if not self._is_lemmatizable(form):
            return form
        lower, lexicon = form.lower(), self.lexicon
        norm = (
            self._get_norm(lower, lemma)
            or (output.norm if output else "")
            or self._get_norm(lower, lexicon.get_most_frequent_lemma(lower))
            or self._decode_norm(lower)
        )
        return copy_case(form, norm or form)

    def _decode_norm_without_context(self, form: str) -> str:
        return next(self.transducer.decode_sentences([[form]])).norm

    def _is_lemmatizable(self, form: str) -> bool:
        """Return False for a number, punctuation, an overlong word or a word in another script."""
        if not has_letter(form):
            return False
        spelling = self.transducer.convert_case(form)
        if spelling in self.lexicon.forms:
            return True
        return len(form) <= MAX_WORD_LENGTH and self.transducer.source_alphabet.can_encode(spelling)
