"""Converting the record and the checkpoints of a run of format 1 or 2, in memory."""

from typing import Any

from ..models.lemmatizer.migrations import (
    FORMAT_1_SETTINGS,
    FORMAT_2_TAGGER_ARCHITECTURE,
    migrate_network_settings,
    migrate_tensor_name,
)

_LEMMATIZER_JOB = "training.lemmatizer.job.LemmatizerTraining"
_VERSE_ENCODER_JOB = "training.verse_encoder.job.VerseEncoderModel"
# A record names classes by import path, so each class that has moved needs an entry here.
MOVED_CLASSES = {
    # Format 1.
    "data.corpus.VerseCorpus": "data.datasets.verse_corpus.VerseCorpus",
    "data.lemma_corpus.LemmaCorpus": "data.datasets.lemma_corpus.LemmaCorpus",
    "data.old_finnish.corpus.OldFinnish": "training.recipes.old_finnish.corpus.OldFinnish",
    "data.old_finnish.corpus.Sample": "training.recipes.old_finnish.corpus.Sample",
    "align.training.FastTextSettings": "training.fasttext.FastTextSettings",
    "models.lemma_training.LemmatizerTraining": _LEMMATIZER_JOB,
    "verses.encoder.training.VerseEncoderModel": _VERSE_ENCODER_JOB,
    "runs.run.LoggerSettings": "training.run.LoggerSettings",
    "runs.training.TrainerSettings": "training.loop.TrainerSettings",
    # Format 2.
    "data.datasets.old_finnish.corpus.OldFinnish": "training.recipes.old_finnish.corpus.OldFinnish",
    "data.datasets.old_finnish.corpus.Sample": "training.recipes.old_finnish.corpus.Sample",
    "training.lemmatizer.runosong.Runosong": "training.recipes.runosong.corpus.Runosong",
    "training.lemmatizer.recipe.LemmatizerTraining": _LEMMATIZER_JOB,
    "training.verse_encoder.recipe.VerseEncoderModel": _VERSE_ENCODER_JOB,
}
# The values that format 2 implied for a run of format 1, which lacks these settings.
_FORMAT_1_DEFAULTS = FORMAT_1_SETTINGS | {
    "inherit": True,
    "all_checked": False,
    "min_epoch": 0,
    "max_epoch": None,
    "settled_count": 1,
    "tagger": {
        "embedding": 96,
        "hidden": 192,
        "layers": 2,
        "dropout": 0.3,
        "encoder": None,
        "passes": 1.6,
        "max_tokens": 3_600_000,
        "batch_tokens": 500,
        "learning_rate": 0.006,
    },
}
# The constants that format 2 had in place of these settings.
_FORMAT_2_RERANKER = {"hidden": 32, "steps": 80, "learning_rate": 0.01, "weight_decay": 8.0}
_FORMAT_2_TAGGER = FORMAT_2_TAGGER_ARCHITECTURE | {
    "scope": "all",
    "weight_decay": 0.1,
    "augmentation": 0.0,
}
_FORMAT_2_DECAY_FRACTION = 0.6


def migrate_config(config: dict[str, Any]) -> None:
    for name, group in config.items():
        path = group.get("_target_", "") if isinstance(group, dict) else ""
        if new_path := MOVED_CLASSES.get(path.removeprefix("mouvance.")):
            group["_target_"] = f"mouvance.{new_path}"
            if new_path == _LEMMATIZER_JOB and "optimiser" in group:
                config[name] = _migrate_lemmatizer_settings(group)


def migrate_network_checkpoint(checkpoint: dict[str, Any]) -> None:
    """Rename the tensors in a checkpoint of a lemmatizer's network. Their order is unchanged."""
    for key in checkpoint.keys() & {"state_dict", "current_model_state"}:
        checkpoint[key] = {
            f"network.{migrate_tensor_name(name.removeprefix('network.'))}": tensor
            for name, tensor in checkpoint[key].items()
        }


def _migrate_lemmatizer_settings(settings: dict[str, Any]) -> dict[str, Any]:
    settings = _FORMAT_1_DEFAULTS | settings
    optimiser = settings["optimiser"]
    schedule = {
        "_target_": "mouvance.training.schedules.LinearDecay",
        "decay_fraction": _FORMAT_2_DECAY_FRACTION if optimiser.pop("cooling", False) else 0.0,
    }
    halving = {name: optimiser.pop(name) for name in ("halve_from", "halve_every")}
    if halving["halve_from"] is not None:
        schedule |= {"_target_": "mouvance.training.schedules.Halving", **halving}
    new_settings = {
        "hybrid": settings["hybrid"],
        "schedule": schedule,
        "tagger": settings["tagger"] | _FORMAT_2_TAGGER,
        "augmentation": 0.0,
        "reranker": _FORMAT_2_RERANKER,
    }
    return migrate_network_settings(settings) | new_settings
