"""`train.py model=fasttext`: train word vectors for the "paper" alignment method."""

import logging
from dataclasses import dataclass

from ..data.datasets.verse_corpus import VerseCorpus
from ..models.fasttext import WordVectors
from ..models.store.card import Card
from .loop import begin
from .run import Run
from .settings import check_setting

logger = logging.getLogger(__name__)

MAX_DIM = 1000


@dataclass
class FastTextSettings:
    """The settings in `conf/model/fasttext.yaml`, which are arguments of `WordVectors.train`."""

    dim: int
    epochs: int | None

    def __post_init__(self) -> None:
        check_setting("model.dim", self.dim, 1 <= self.dim <= MAX_DIM, f"between 1 and {MAX_DIM}")
        has_valid_epochs = self.epochs is None or self.epochs >= 1
        check_setting("model.epochs", self.epochs, has_valid_epochs, "at least 1 or null")

    def train(self, run: Run) -> None:
        run.reject_overrides(
            "trainer", reason="fastText has its own training loop; see model.epochs"
        )
        corpus = run.data(VerseCorpus)
        poems = corpus.load_poems()
        begin(run)
        vectors = WordVectors.train(poems, self.dim, self.epochs, run.settings.seed)
        description = "Word vectors for `mouvance align --method paper --vectors DIRECTORY`."
        card = Card(corpus.name, corpus.licence, run.public_command, corpus.credit, description)
        model_directory = run.directory / "model"
        vectors.save(model_directory, card)
        run.log({"words": len(vectors.words), "tokens": int(vectors.counts.sum())})
        run.log_model(model_directory)
        logger.info(f"Model: {model_directory}")
