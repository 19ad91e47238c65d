"""The tagger's Lightning module."""

from collections.abc import Sequence
from itertools import chain
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...data.sentences import LEMMA
from ...models.lemmatizer.tagger.features import WORD_PREFIX
from ...models.lemmatizer.tagger.letters import MASKED_LETTER
from ...models.lemmatizer.tagger.network import Tagger, TaggerOutput
from ..optimization import OptimiserSettings, ScheduledModule
from ..schedules import LinearDecay
from .tag_part_loss import TagPartLoss
from .tagger_data import UNLABELLED, TaggerBatch
from .word_vectors import WordVectors

MONITOR = "tagger_dev_accuracy"
LABEL_SMOOTHING = 0.03
DECAY_FRACTION = 0.6
HOMOGRAPH_WEIGHT = 3.0  # In the loss of the lemma head, whose other decisions are trivial.
EMBEDDING_INIT_STD = 0.05
WORD_DROPOUT_ALPHA = 1.5  # A feature seen n times is dropped with probability alpha / (alpha + n).
FEATURE_DROPOUT, LETTER_DROPOUT, WORD_VECTOR_DROPOUT = 0.15, 0.05, 0.2
INPUT_DROPOUT = 0.05  # Of a token's whole input, so that it is tagged from its context alone.
WORD_VECTOR_SCALE = 0.3


class TaggerModule(ScheduledModule):
    """With `word_vectors`, a word's input includes a learned projection of its vector."""

    network: nn.ModuleDict
    dropout_rates: Tensor  # By feature ID.
    word_vectors: Tensor  # The last row is zero, for the words without a vector.

    def __init__(
        self,
        tagger: Tagger,
        feature_counts: Sequence[int],
        word_vectors: WordVectors | None,
        batch_size: int,
        optimiser: OptimiserSettings,
    ) -> None:
        nn.init.normal_(tagger.embedding.weight[1:], std=EMBEDDING_INIT_STD)
        super().__init__(nn.ModuleDict({"tagger": tagger}), optimiser, LinearDecay(DECAY_FRACTION))
        self.batch_size = batch_size
        rates = WORD_DROPOUT_ALPHA / (WORD_DROPOUT_ALPHA + torch.tensor([0, *feature_counts]))
        self.register_buffer("dropout_rates", rates, persistent=False)
        if tagger.feedback:
            self.network["part_loss"] = TagPartLoss(tagger)
        self.vector_words = word_vectors.words if word_vectors else []
        if word_vectors:
            vectors = functional.pad(torch.from_numpy(word_vectors.vectors), (0, 0, 0, 1))
            self.register_buffer("word_vectors", WORD_VECTOR_SCALE * vectors, persistent=False)
            embedding_size = tagger.architecture.embedding
            self.network["projection"] = nn.Linear(vectors.size(1), embedding_size, bias=False)

    @property
    def tagger(self) -> Tagger:
        return cast(Tagger, self.network["tagger"])

    def training_step(self, batch: TaggerBatch) -> Tensor:
        output = self._run_tagger(self._drop_inputs(batch))
        logits = self._compute_logits(output, batch)
        loss = self._sum_losses(logits, batch, LABEL_SMOOTHING) / self.batch_size
        self.log("tagger_loss", loss, on_step=False, on_epoch=True, prog_bar=True, batch_size=1)
        if self.tagger.feedback:
            return loss + self.network["part_loss"](output, batch) / self.batch_size
        return loss

    def validation_step(self, batch: TaggerBatch) -> None:
        """The accuracy is over the labelled decisions of all heads together."""
        logits, token_count = (
            self._compute_logits(self._run_tagger(batch), batch),
            batch.labels.size(1),
        )
        loss = self._sum_losses(logits, batch, label_smoothing=0.0) / token_count
        self.log("tagger_dev_loss", loss, prog_bar=True, batch_size=token_count, sync_dist=True)
        predictions = torch.stack([head_logits.argmax(1) for head_logits in logits])
        label_count = int((batch.labels != UNLABELLED).sum())
        accuracy = (predictions == batch.labels).sum() / max(label_count, 1)
        self.log(MONITOR, accuracy, prog_bar=True, batch_size=max(label_count, 1), sync_dist=True)

    @torch.no_grad()
    def export_tagger(self) -> Tagger:
        """Return a tagger in which each word's embedding includes its projected vector."""
        tagger = self.tagger
        if not self.vector_words:
            return tagger
        word_features = [WORD_PREFIX + word for word in self.vector_words]
        features = list(dict.fromkeys(chain(tagger.features, word_features)))
        result = Tagger(tagger.architecture, features, tagger.classes, tagger.pretrained_size)
        new_row_count = len(features) - len(tagger.features)
        table = functional.pad(tagger.embedding.weight, (0, 0, 0, new_row_count))
        rows = [result.feature_ids[feature] for feature in word_features]
        table[rows] += self.network["projection"](self.word_vectors[:-1])
        result.load_state_dict(tagger.state_dict() | {"embedding.weight": table})
        return result

    def _drop_inputs(self, batch: TaggerBatch) -> TaggerBatch:
        def draw_mask(ids: Tensor, rate: float) -> Tensor:
            return torch.rand(ids.shape, device=self.device) < rate

        feature_ids, letter_ids, vector_rows = (
            batch.feature_ids,
            batch.letter_ids,
            batch.vector_rows,
        )
        # A word's features share one draw, so its rare ones are dropped together, as if unseen.
        is_dropped = torch.rand_like(feature_ids[..., :1].float()) < self.dropout_rates[feature_ids]
        is_dropped |= draw_mask(feature_ids, FEATURE_DROPOUT)
        is_masked = draw_mask(letter_ids, LETTER_DROPOUT) & (letter_ids > ord(MASKED_LETTER))
        return batch._replace(
            feature_ids=feature_ids.masked_fill(is_dropped, 0),
            letter_ids=letter_ids.masked_fill(is_masked, ord(MASKED_LETTER)),
            vector_rows=vector_rows.masked_fill(draw_mask(vector_rows, WORD_VECTOR_DROPOUT), -1),
        )

    def _run_tagger(self, batch: TaggerBatch) -> TaggerOutput:
        tagger, ids = self.tagger, batch.feature_ids
        vectors = tagger.embedding(ids.flatten(0, 1)).unflatten(0, ids.shape[:2])
        if tagger.letter_encoder:
            letter_vectors = tagger.letter_encoder(batch.letter_ids)
            vectors = vectors + functional.embedding(batch.word_indices, letter_vectors)
        if self.vector_words:
            word_vectors = tagger.dropout(self.word_vectors[batch.vector_rows])
            vectors = vectors + self.network["projection"](word_vectors)
        if tagger.projection:
            vectors = vectors + tagger.projection(tagger.dropout(batch.pretrained_vectors))
        if self.training:
            vectors = vectors * (torch.rand_like(vectors[..., :1]) >= INPUT_DROPOUT)
        return tagger(vectors, batch.lengths)

    def _compute_logits(self, output: TaggerOutput, batch: TaggerBatch) -> list[Tensor]:
        """Return [token_count, class_count] logits for each head."""
        states = output.states[batch.token_mask]
        return [head(states) for head in self.tagger.heads.values()]

    def _sum_losses(
        self, logits: Sequence[Tensor], batch: TaggerBatch, label_smoothing: float
    ) -> Tensor:
        losses = {
            head: functional.cross_entropy(
                head_logits, labels, reduction="none", label_smoothing=label_smoothing
            )
            for head, head_logits, labels in zip(
                self.tagger.heads, logits, batch.labels, strict=True
            )
        }
        losses[LEMMA] = losses[LEMMA] * torch.where(batch.is_homograph, HOMOGRAPH_WEIGHT, 1.0)
        return torch.stack(list(losses.values())).sum()
