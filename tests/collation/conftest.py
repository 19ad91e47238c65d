import random

import pytest
from typer.testing import CliRunner

from mouvance.cli import build_app
from mouvance.collation.aligner import collate
from mouvance.data.documents import Line, Poem


@pytest.fixture
def heron_texts():
    """Three witnesses with one replaced word, one spelling variant and one addition."""
    return {
        "A": "The grey heron stands by the river\nand waits for morning",
        "B": "The white heron stands by the ryuer,\nand waits for morning",
        "C": "The grey heron stands by the river\nand waits long for morning",
    }


@pytest.fixture(scope="session")
def make_witness():
    def build_poem(witness_id, text):
        lines = [Line(number, line) for number, line in enumerate(text.splitlines(), 1)]
        return Poem(witness_id, lines)

    return build_poem


@pytest.fixture(scope="session")
def generate_rare_words():
    """Return a function that generates seeded random words, nearly all of them distinct."""
    syllables = [
        onset + rime for onset in "fhklmnprst" for rime in ("a", "e", "i", "o", "un", "ar")
    ]

    def generate_words(word_count, seed=0):
        rng = random.Random(seed)
        return ["".join(rng.sample(syllables, 3)) for _ in range(word_count)]

    return generate_words


@pytest.fixture(scope="module")
def edge_case_collation(make_witness, generate_rare_words):
    """A move, a long omission, a fragment, a lacuna, and the special characters of each format."""
    words = generate_rare_words(200)
    words[5:5] = ["<b>&amp;", "50%_{x}", "\\input{x}", "[a]", "=SUM(1)", "ſǫ", "~#$^"]
    words_by_witness = {
        "A": words,
        "1 b": [*words[:30], *words[60:120], *words[30:60], *words[120:]],
        "ç&": [*words[:70], *words[90:140], "…", *words[150:], "amen"],
        "D": [*words[100:160], "other", ",", *words[161:]],
    }
    witnesses = []
    for line_length, (witness_id, witness_words) in enumerate(words_by_witness.items(), 6):
        line_starts = range(0, len(witness_words), line_length)
        lines = (" ".join(witness_words[start : start + line_length]) for start in line_starts)
        witnesses.append(make_witness(witness_id, "\n".join(lines)))
    return collate(witnesses)


@pytest.fixture
def run_command(tmp_path, monkeypatch, heron_texts):
    """Return a function that runs `collate` or `stemma` on `heron_texts` and returns stdout."""
    monkeypatch.chdir(tmp_path)
    for witness_id, text in heron_texts.items():
        (tmp_path / f"{witness_id}.txt").write_text(text)

    def invoke_command(command, *options):
        arguments = [command, "A.txt", "B.txt", "C.txt", *options]
        result = CliRunner().invoke(build_app(), arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return invoke_command
