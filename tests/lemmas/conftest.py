import random

import pytest

import mouvance

TINY_NETWORK = [
    "model.hidden=48",
    "model.embedding=16",
    "model.layers=1",
    "model.batch_size=16",
    "model.dropout=0",
    "model.optimiser.learning_rate=0.02",
    "model.optimiser.warmup_steps=10",
    "model.min_epoch=0",
    "model.frequency_power=0.7",
    "trainer.precision=32-true",
]
TINY_TAGGER = [
    "model.tagger.hidden=16",
    "model.tagger.embedding=16",
    "model.tagger.layers=1",
    "model.tagger.learning_rate=0.03",
    "model.tagger.batch_tokens=100",
    "model.tagger.passes=1.6",
    "model.tagger.dropout=0.3",
    "model.tagger.weight_decay=0.1",
    "model.tagger.augmentation=0",
]


def write_synthetic_corpus(path, sentence_count, seed):
    """Write a made-up language: c spells k, -n is an ending, and `on` is `olla` only after `se`."""
    rng = random.Random(seed)
    lines = ["form lemma pos msd norm"]
    for _ in range(sentence_count):
        for _ in range(3):
            stem = "".join(rng.choice("ktlms") + rng.choice("aoi") for _ in range(2))
            ending, case = rng.choice([("", "Nom"), ("n", "Gen")])
            lines.append(f"{stem.replace('k', 'c')}{ending} {stem} NOUN Case={case} {stem}{ending}")
        verb_rows = ["se se PRON _ se", "on olla VERB _ on"]
        name_rows = ["ja ja C _ ja", "on On NAME _ on"]
        lines += [*rng.choice([verb_rows, name_rows]), ". . PUNCT _ .", ""]
    path.write_text("\n".join(lines).replace(" ", "\t"), "utf-8")


@pytest.fixture(scope="session")
def tiny_overrides(tmp_path_factory):
    """Overrides that train a very small network on the synthetic corpus."""
    directory = tmp_path_factory.mktemp("language")
    overrides = ["data=tsv", *TINY_NETWORK]
    for seed, (split, sentence_count) in enumerate({"train": 80, "dev": 30, "test": 40}.items()):
        write_synthetic_corpus(directory / f"{split}.tsv", sentence_count, seed)
        overrides.append(f"data.{split}='{directory / split}.tsv'")
    return overrides


@pytest.fixture(scope="session")
def tiny_tagger_overrides():
    return TINY_TAGGER


@pytest.fixture(scope="session")
def train_tiny_model(tiny_overrides, tmp_path_factory):
    """A function that trains each kind of lemmatizer at most once, and returns its directory."""
    overrides_by_kind = {
        "brnn": ["model=brnn", "chunk=3", *TINY_TAGGER],
        "ctc": ["model=ctc", "chunk=1", *TINY_TAGGER],
        "transformer": ["model=transformer", "model.encoder.feedforward=32", *TINY_TAGGER],
        "joined": ["chunk=2", "model.joined=true", "model.lexicon=false"],
    }
    model_directories = {}

    def train_model(kind):
        if kind not in model_directories:
            output_override = f"output_dir='{tmp_path_factory.mktemp(kind)}'"
            overrides = [*overrides_by_kind[kind], "trainer.max_epochs=6", "logger=disabled"]
            model_directories[kind] = mouvance.train(*tiny_overrides, *overrides, output_override)
        return model_directories[kind]

    return train_model
