"""A non-autoregressive decoder, in which each source symbol emits up to two lemma symbols.

Connectionist temporal classification (CTC; Graves et al. 2006) sums over all monotonic alignments
of form and lemma, so it needs no aligned training data and decodes a word in one pass.
"""

from itertools import groupby

import torch
from torch import Tensor, nn

from ..alphabet import PAD
from ..decoding.prefix_search import run_prefix_search
from ..decoding.search import MAX_SCORE_GAP, Hypothesis, SearchOptions
from .batch import Batch
from .ctc_loss import BLANK, compute_ctc_losses
from .interface import Decoder, Encoding, NetworkShape
from .linear import Linear

FRAMES_PER_SYMBOL = 2


class FrameGenerator(nn.Sequential):
    """Map each encoder state to a symbol distribution for each of its frames."""

    def __init__(self, shape: NetworkShape) -> None:
        super().__init__(
            nn.Dropout(shape.dropout),
            Linear(shape.hidden_size, shape.hidden_size),
            nn.GELU(),
            Linear(shape.hidden_size, FRAMES_PER_SYMBOL * shape.symbol_count),
        )

    def forward(self, input: Tensor) -> Tensor:
        """Return log-probabilities, [batch, FRAMES_PER_SYMBOL * focus_length, symbol_count]."""
        logits = super().forward(input).view(len(input), FRAMES_PER_SYMBOL * input.size(1), -1)
        return logits.float().log_softmax(2)

    @torch.no_grad()
    def copy_weights(self, source: FrameGenerator) -> None:
        """Copy the weights of `source`. The output layer has one block of rows per frame."""
        self[1].load_state_dict(source[1].state_dict())
        for tensor, source_tensor in zip(self[3].parameters(), source[3].parameters(), strict=True):
            source_blocks = source_tensor.unflatten(0, (FRAMES_PER_SYMBOL, -1))
            tensor.unflatten(0, (FRAMES_PER_SYMBOL, -1))[:, : source_blocks.size(1)] = source_blocks


class CTCDecoder(Decoder):
    rescores = False  # Its search returns nearly the same scores as `score_lemmas`.
    supports_norms = True
    max_score_gap = MAX_SCORE_GAP

    def __init__(self, shape: NetworkShape) -> None:
        super().__init__()
        self.generator = FrameGenerator(shape)
        self.normalizer = FrameGenerator(shape) if shape.normalizes else None

    def compute_loss(self, encoding: Encoding, batch: Batch, label_smoothing: float) -> Tensor:
        loss = _sum_ctc_losses(self.generator(encoding.states), encoding.lengths, batch.lemmas)
        if self.normalizer:
            frames = self.normalizer(encoding.states)
            loss = loss + _sum_ctc_losses(frames, encoding.lengths, batch.norms)
        return loss

    def score_lemmas(self, encoding: Encoding, example_indices: Tensor, lemmas: Tensor) -> Tensor:
        frames = self.generator(encoding.states)[example_indices]
        frame_counts = FRAMES_PER_SYMBOL * encoding.lengths[example_indices]
        return -compute_ctc_losses(frames, frame_counts, lemmas, zero_infinity=False)

    def propose_lemmas(self, encoding: Encoding, options: SearchOptions) -> list[list[Hypothesis]]:
        return self._search_frames(self.generator(encoding.states), encoding.lengths, options)

    def propose_norms(self, encoding: Encoding, options: SearchOptions) -> list[list[Hypothesis]]:
        assert self.normalizer is not None
        return self._search_frames(self.normalizer(encoding.states), encoding.lengths, options)

    def copy_weights(self, source: Decoder) -> None:
        if not isinstance(source, CTCDecoder):
            return
        self.generator.copy_weights(source.generator)
        if self.normalizer:
            # Normalization resembles lemmatization, so the generator is a good initialization.
            self.normalizer.copy_weights(source.normalizer or source.generator)

    def _search_frames(
        self, frames: Tensor, focus_lengths: Tensor, options: SearchOptions
    ) -> list[list[Hypothesis]]:
        if options.is_greedy:
            return _decode_best_paths(frames, FRAMES_PER_SYMBOL * focus_lengths)
        hypotheses = run_prefix_search(
            frames.cpu().numpy(),
            FRAMES_PER_SYMBOL * focus_lengths.cpu().numpy(),
            options.beam_width,
            options.known_words,
            self.max_score_gap,
        )
        return [example_hypotheses[: options.hypothesis_count] for example_hypotheses in hypotheses]


def _decode_best_paths(frames: Tensor, frame_counts: Tensor) -> list[list[Hypothesis]]:
    """Take the most probable symbol of each frame, merge repeats and remove blanks."""
    scores, paths = (tensor.tolist() for tensor in frames.max(2))
    return [
        [
            Hypothesis(
                [symbol for symbol, _ in groupby(path[:count]) if symbol != BLANK],
                sum(path_scores[:count]),
            )
        ]
        for path, path_scores, count in zip(paths, scores, frame_counts.tolist(), strict=True)
    ]


def _sum_ctc_losses(frames: Tensor, focus_lengths: Tensor, targets: Tensor) -> Tensor:
    """Skip unannotated targets, and those with too few frames, which the lexicon covers."""
    frame_counts = FRAMES_PER_SYMBOL * focus_lengths
    losses = compute_ctc_losses(frames, frame_counts, targets, zero_infinity=True)
    return (losses * (targets[:, 0] != PAD)).sum()
