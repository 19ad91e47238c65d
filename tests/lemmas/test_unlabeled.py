"""`data.unlabeled`: word vectors for the tagger, and lemmas inferred from raw text."""

import json
import random
from types import SimpleNamespace

import numpy as np
import pytest

import mouvance
from mouvance import Lemmatizer, MouvanceError
from mouvance.models.lemmatizer.block_annotator import Guess
from mouvance.training.lemmatizer.unlabeled import infer_lemma_counts
from mouvance.training.lemmatizer.word_vectors import compute_word_vectors


def generate_words(count, seed):
    rng = random.Random(seed)
    return [
        "".join(rng.choice("ktlms") + rng.choice("aoi") for _ in range(3)) for _ in range(count)
    ]


def test_words_with_the_same_contexts_get_similar_vectors():
    nouns, verbs = generate_words(40, seed=1), generate_words(40, seed=2)
    sentences = [["the", noun, "is"] for noun in nouns] + [["We", verb, "it"] for verb in verbs]
    words, vectors = compute_word_vectors(sentences * 2)
    noun, other_noun, verb = (vectors[words.index(word)] for word in (*nouns[:2], verbs[0]))
    assert "we" in words
    assert np.mean(noun * noun) == pytest.approx(1)
    assert np.mean(noun * other_noun) > 0.5 > np.mean(noun * verb)


def test_lemma_is_inferred_only_if_several_forms_support_it():
    guesses = {
        "rosam": [Guess("roso", 0.5), Guess("rosa", 0.4)],
        "rosis": [Guess("rosus", 0.5), Guess("Rosa", 0.4)],
        "rosae": [Guess("rosa", 0.9)],
        "uidit": [Guess("uideo", 1.0)],
    }
    model = SimpleNamespace(
        lexicon=SimpleNamespace(forms={"et": {"et": 1}}),
        analyse=lambda sentences, _: ([guesses.get(w.lower()) for w in s] for s in sentences),
    )
    sentences = [["Rosam", "et", "rosis", "uidit", "."], ["uidit", "rosae"], ["uidit"]]
    assert infer_lemma_counts(model, sentences) == {"rosa": 3}


@pytest.fixture(scope="module")
def language(tiny_overrides, tmp_path_factory):
    """Nouns and verbs look alike. Only the raw text has some of them, after `se` or `ja`."""
    directory = tmp_path_factory.mktemp("unlabeled")
    words = list(dict.fromkeys(generate_words(500, seed=0)))[:400]
    tags = {word: ["NOUN", "VERB"][index % 2] for index, word in enumerate(words)}
    for split, split_words in {"train": words[:300], "dev": words[300:350]}.items():
        rows = [f"{word}\t{word}\t{tags[word]}\n\n" for word in split_words]
        rows += ["se\tse\tPRON\n\n", "ja\tja\tCCONJ\n\n"]
        (directory / f"{split}.tsv").write_text("form\tlemma\tpos\n" + "".join(rows))
    (directory / "raw").mkdir()
    lines = [f"{'se' if tags[word] == 'NOUN' else 'ja'} {word}.\n" for word in words]
    (directory / "raw/text.txt").write_text("".join(lines * 3))
    overrides = [f"data.{split}='{directory / split}.tsv'" for split in ("train", "dev")]
    overrides += [override for override in tiny_overrides if not override.startswith("data.")]
    overrides += ["trainer.max_epochs=5", "logger=disabled"]
    return SimpleNamespace(
        directory=directory, overrides=overrides, raw_tags={w: tags[w] for w in words[350:]}
    )


def test_tagger_learns_words_that_occur_only_in_raw_text(language, tiny_tagger_overrides, tmp_path):
    model_directory = mouvance.train(
        *language.overrides,
        *tiny_tagger_overrides,
        f"data.unlabeled='{language.directory / 'raw'}'",
        f"output_dir='{tmp_path}'",
    )
    annotations = Lemmatizer.load(model_directory).annotate([word] for word in language.raw_tags)
    tags = [annotation.layers["pos"] for (annotation,) in annotations]
    assert np.mean(np.array(tags) == list(language.raw_tags.values())) > 0.7  # Chance is 0.5.
    record = json.loads((tmp_path / "run.json").read_text())
    assert record["config"]["data"]["unlabeled"] == [str(language.directory / "raw")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "no such file"),
        ("1 2 3 ...\n", "contains no words"),
        ("μῆνιν ἄειδε θεά\n", "only 0 of its 3 words"),
    ],
)
def test_unusable_text_is_rejected_before_training(language, tmp_path, text, message):
    path = tmp_path / "raw.txt"
    if text:
        path.write_text(text, "utf-8")
    with pytest.raises(MouvanceError, match=f"raw.txt.*{message}"):
        mouvance.train(*language.overrides, f"data.unlabeled='{path}'", f"output_dir='{tmp_path}'")
    assert not (tmp_path / "run.json").exists()


def test_text_that_would_not_be_used_is_rejected(language, tmp_path):
    overrides = [f"data.unlabeled='{language.directory / 'raw'}'", "model.lexicon=false"]
    with pytest.raises(MouvanceError, match=r"data\.unlabeled.*no effect"):
        mouvance.train(*language.overrides, *overrides, f"output_dir='{tmp_path}'")
