import random

import pytest

import mouvance

# A token is its words joined by "+", after its spelling and "=" if that is not their concatenation.
WORDS = {
    "me": "ego PRON Case=Abl",
    "te": "tu PRON Case=Abl",
    "cum": "cum ADP _",
    "que": "que CCONJ _",
    "quo": "qui PRON Case=Abl",
    "quoque": "quoque ADV _",
    "atque": "atque CCONJ _",
    "et": "et CCONJ _",
    "venit": "venio VERB Person=3",
    "valeat": "valeo VERB Person=3",
    "rumores": "rumor NOUN Case=Acc",
    "senum": "senex NOUN Case=Gen",
    ",": ", PUNCT _",
}
SENTENCES = [
    "me+cum et te+cum venit",
    "rumores senum atque valeat ,",
    "senum quoque venit",
    "rumores quoque valeat",
    ", quo+que te venit",
]


def format_conllu(sentences):
    lines = []
    for sentence in sentences:
        word_id = 1
        for token in sentence.split():
            spelling, _, words = token.rpartition("=")
            words = words.split("+")
            if len(words) > 1:
                form = spelling or "".join(words)
                lines.append(f"{word_id}-{word_id + len(words) - 1} {form}" + " _" * 8)
            for word in words:
                lemma, tag, features = WORDS.get(word, f"{word} NOUN Case=Nom").split()
                lines.append(f"{word_id} {word} {lemma} {tag} _ {features} _ _ _ _")
                word_id += 1
        lines.append("")
    return "\n".join(lines).replace(" ", "\t") + "\n"


@pytest.fixture(scope="session")
def write_treebank():
    def write_treebank(path, sentences):
        path.write_text(format_conllu(sentences), "utf-8")
        return path

    return write_treebank


@pytest.fixture(scope="session")
def latin_model(tiny_overrides, tiny_tagger_overrides, tmp_path_factory, write_treebank):
    """The directory of a model of made-up Latin, in which any noun may have -que."""
    directory, rng = tmp_path_factory.mktemp("latin"), random.Random(0)

    def generate_noun():
        return "".join(rng.choice("lmrst") + rng.choice("aio") for _ in range(3))

    paths = []
    for split, repeat_count in {"train": 25, "dev": 4}.items():
        sentences = SENTENCES * repeat_count
        sentences += [f"{generate_noun()} {generate_noun()}+que venit" for _ in sentences]
        paths.append(f"data.{split}='{write_treebank(directory / f'{split}.conllu', sentences)}'")
    overrides = [override for override in tiny_overrides if not override.startswith("data.")]
    return mouvance.train(
        *overrides,
        *tiny_tagger_overrides,
        *paths,
        "model=ctc",
        "chunk=1",
        "trainer.max_epochs=4",
        "logger=disabled",
        f"output_dir='{directory / 'run'}'",
    )


@pytest.fixture(autouse=True)
def use_temporary_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
