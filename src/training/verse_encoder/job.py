"""The training job of `python train.py model=verse_encoder`."""

import logging
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import numpy as np
import torch

from ...data.cleaning import clean_verse
from ...data.datasets.verse_corpus import VerseCorpus
from ...errors import MouvanceError
from ...models.store.card import Card
from ...models.store.directory import StoredModel
from ...models.verse_encoder.features import build_alphabet, pack_decomposed
from ...models.verse_encoder.network import LetterNetwork
from ...models.verse_encoder.rules import Scoring
from ...models.verse_encoder.storage import KIND, load_stored_encoder
from ...verses.texts import extract_verse_texts
from ..loop import begin, fit
from ..run import Run
from ..settings import check_setting
from .batches import EncoderDataModule
from .examples import Examples
from .labels import add_labelled_pairs, read_filler_weights, read_labelled_pairs
from .mining import mine_examples
from .module import EncoderModule

logger = logging.getLogger(__name__)

_MIN_BUCKETS = 128  # The position feature uses the first buckets directly, without hashing.
_MAX_BUCKETS = 1 << 24


@dataclass
class VerseEncoderModel:
    """The `model` settings, which conf/model/verse_encoder.yaml describes, and their job."""

    init: str | None
    pairs: str | None
    fillers: str | None
    buckets: int
    width: int
    hidden: int
    batch_size: int
    learning_rate: float
    dropout: float
    label_noise: float
    edits: float
    same: float
    different: float
    worst: float
    alpha: float

    def __post_init__(self) -> None:
        for name in ("width", "hidden", "batch_size", "learning_rate"):
            self._check_setting(name, getattr(self, name) > 0, "> 0")
        for name in ("dropout", "label_noise", "alpha"):
            self._check_setting(name, 0 <= getattr(self, name) < 1, ">= 0 and < 1")
        for name in ("edits", "same"):
            self._check_setting(name, getattr(self, name) >= 0, ">= 0")
        self._check_setting("different", self.different > self.same, f"> model.same ({self.same})")
        self._check_setting("worst", 0 <= self.worst <= 1, "between 0 and 1")
        self._check_setting(
            "buckets",
            _MIN_BUCKETS <= self.buckets <= _MAX_BUCKETS,
            f"between {_MIN_BUCKETS} and {_MAX_BUCKETS:,}",
        )

    def train(self, run: Run) -> None:
        """Mine examples from the run's corpus, train on them, and save the model."""
        corpus = run.data(VerseCorpus)
        initial_model = load_stored_encoder(self.init) if self.init else None
        filler_weights = self._read_filler_weights(corpus)
        examples = self._build_examples(corpus, filler_weights, run.settings.seed)
        begin(run)
        if initial_model:
            network, alphabet = restore_network(initial_model)
        else:
            network = LetterNetwork(self.buckets, self.width, self.hidden)
            alphabet = build_alphabet(pack_decomposed(examples.vocabulary).letters)
        data_module = EncoderDataModule(
            examples, alphabet, network.features.num_embeddings, self.batch_size, run.settings.seed
        )
        module = EncoderModule(network, self.learning_rate, self.dropout, self.label_noise)
        trainer = fit(run, module, data_module, "dev_accuracy")
        if not run.is_main_process:
            return

        accuracy = 100 * float(trainer.callback_metrics.get("dev_accuracy", np.nan))
        card = Card(
            data=corpus.name,
            licence=corpus.licence,
            command=run.public_command,
            credit=corpus.credit,
            description=self._describe_training(initial_model, len(filler_weights)),
            scores={"Agreement with held-out mined pairs, whose labels are noisy (%)": accuracy},
        )
        scoring = Scoring(self.edits, self.same, self.different, self.worst)
        tensors = {name: tensor.half().numpy() for name, tensor in network.state_dict().items()}
        model_directory = run.directory / "model"
        StoredModel(
            kind=KIND,
            settings={"scoring": scoring._asdict(), "alpha": self.alpha},
            tensors={**tensors, "alphabet": alphabet},
            card=card,
            documents={"common_words": examples.common_words},
        ).save(model_directory)
        run.log_model(model_directory)
        logger.info(f"Saved the encoder. Use it with: mouvance cluster --model {model_directory}")

    def _check_setting(self, name: str, is_valid: bool, requirement: str) -> None:
        check_setting(f"model.{name}", getattr(self, name), is_valid, requirement)

    def _read_filler_weights(self, corpus: VerseCorpus) -> dict[str, float]:
        if self.fillers == "auto":
            path = Path(str(files("mouvance.conf"))) / "fillers" / f"{corpus.name}.tsv"
            return read_filler_weights(path) if path.is_file() else {}
        return read_filler_weights(self.fillers, corpus.encoding) if self.fillers else {}

    def _build_examples(
        self, corpus: VerseCorpus, filler_weights: dict[str, float], seed: int
    ) -> Examples:
        labelled_pairs = read_labelled_pairs(self.pairs, corpus.encoding) if self.pairs else []
        poems = corpus.load_poems()
        if not any(map(clean_verse, extract_verse_texts(poems))):
            raise MouvanceError(f"the corpus {corpus.name} has no verses that contain letters")
        examples = mine_examples(poems, filler_weights, seed)
        if labelled_pairs:
            examples = add_labelled_pairs(examples, labelled_pairs)
        positive_count = int(examples.is_variant.sum())
        negative_count = len(examples.is_variant) - positive_count
        summary = (
            f"{positive_count:,} pairs of forms of one word and {negative_count:,} pairs of "
            "different words"
        )
        # Fine-tuning needs examples of either class, and training from scratch needs both.
        class_counts = (positive_count, negative_count)
        if not (any(class_counts) if self.init else all(class_counts)):
            raise MouvanceError(
                f"the corpus {corpus.name} has too few parallel verses to train on ({summary}): "
                "add poems, or fine-tune the released encoder with model.init=verse-encoder"
            )
        logger.info(f"Training on {summary}")
        return examples

    def _describe_training(self, initial_model: StoredModel | None, filler_count: int) -> str:
        """Return the description for the model card."""
        sentences = [
            "This model predicts the cost of deleting or replacing each letter of a word, and a "
            "weight for each word, for `mouvance cluster`. It is trained on word pairs that are "
            "mined from the corpus."
        ]
        if filler_count:
            origin = "model-labelled" if self.fillers == "auto" else "listed"
            sentences.append(
                f"The word weights are also trained on {filler_count} {origin} function words."
            )
        sentences.append(
            "It is not trained on the verse paper's gold standard (CC BY-NC-ND 4.0), but its "
            "design and its default scoring constants were chosen on one sample of that gold "
            "standard."
        )
        if initial_model:
            initial_card = initial_model.card
            sentences.append(
                f"It is initialized from a model trained on {initial_card.data} "
                f"({initial_card.licence})."
            )
        if self.pairs:
            sentences.append(f"It is fine-tuned on the labelled pairs in {Path(self.pairs).name}.")
        return " ".join(sentences)


def restore_network(stored_model: StoredModel) -> tuple[LetterNetwork, np.ndarray]:
    """Return a stored encoder's network, with its stored sizes and weights, and its alphabet."""
    tensors = dict(stored_model.tensors)
    alphabet = tensors.pop("alphabet")
    bucket_count, embedding_size = tensors["features.weight"].shape
    network = LetterNetwork(bucket_count, embedding_size, hidden_size=len(tensors["hidden.bias"]))
    network.load_state_dict({name: torch.tensor(array) for name, array in tensors.items()})
    return network, alphabet
