"""The Lightning module of a lemmatizer's network, for any encoder and decoder."""

from typing import Any

from torch import Tensor

from ...models.lemmatizer.alphabet import PAD
from ...models.lemmatizer.decoding.search import SearchOptions
from ...models.lemmatizer.networks.batch import Batch
from ...models.lemmatizer.networks.interface import Network
from ..migrations import migrate_network_checkpoint
from ..optimization import ScheduledModule
from ..records import FORMAT_VERSION

NETWORK_MONITOR = "dev_accuracy"
GREEDY_SEARCH = SearchOptions(beam_width=1, hypothesis_count=1, is_greedy=True)


class NetworkModule(ScheduledModule):
    network: Network

    def training_step(self, batch: Batch) -> Tensor:
        batch_size = len(batch.source)
        loss = self.network(batch, self.optimiser_settings.label_smoothing) / batch_size
        self.log("loss", loss, on_step=False, on_epoch=True, prog_bar=True, batch_size=batch_size)
        return loss

    def validation_step(self, batch: Batch) -> None:
        encoding, decoder = self.network.encoder.encode_batch(batch), self.network.decoder
        gold_lemmas = [[symbol for symbol in row if symbol != PAD] for row in batch.lemmas.tolist()]
        results = zip(decoder.propose_lemmas(encoding, GREEDY_SEARCH), gold_lemmas, strict=True)
        correct_count = sum(
            bool(hypotheses) and hypotheses[0].symbols == lemma for hypotheses, lemma in results
        )
        batch_size = len(gold_lemmas)
        metrics: dict[str, Any] = {
            "dev_loss": decoder.compute_loss(encoding, batch, 0.0) / batch_size,
            NETWORK_MONITOR: correct_count / batch_size,
        }
        self.log_dict(metrics, prog_bar=True, batch_size=batch_size, sync_dist=True)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["format_version"] = FORMAT_VERSION

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        if "format_version" not in checkpoint:
            migrate_network_checkpoint(checkpoint)
