"""Fixtures that the tests of several packages share."""

import os
import random
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from mouvance.data.documents import Line, Poem

SYLLABLES = [
    onset + vowel + coda
    for onset in ("b", "d", "f", "h", "k", "l", "m", "n", "r", "s", "st", "tr", "")
    for vowel in "aeiou"
    for coda in ("", "", "n", "r", "l")
]

FERRY_MODERN_SPELLING = """\
The ferryman woke in the grey of the morning
And carried his lantern down to the shore
He heard from the island a woman calling
As she had been calling the evening before
He loosened the rope and he leaned on the water
The river ran heavy with snow from the hill
Now who is your father and whose is the daughter
That stands in the rushes so pale and so still
My father is miller to seven parishes
My mother is buried beneath the old thorn
And all that he gathers and all that he cherishes
Was promised away on the night I was born
"""
FERRY_OLD_SPELLING = """\
The feriman wok in the gray of the morninge
And caried hys lanterne doun to the schore
He herde from the ilond a womman callinge
My fader is millere to seuen parisshes
My moder is buryed bynethe the olde thorne
And al that he gadereth and al that he cherisshes
Was promysed awey on the nyght I was borne
God sende us good ale quoth the clerk
He losned the rope and he lened on the watir
The ryuer ran heuy with snowe from the hille
"""


@pytest.fixture(scope="session", autouse=True)
def isolate_state_directory(tmp_path_factory):
    """Keep the checksums of the tests' outputs out of the user's home directory."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture(scope="session")
def real_data():
    """The directory of the real corpora. A test that uses it is skipped if it is absent."""
    data_directory = Path(os.environ.get("MOUVANCE_DATA", ""))
    if not (data_directory / "skvr").is_dir():
        pytest.skip("requires the real corpora: set MOUVANCE_DATA")
    return data_directory.resolve()


@pytest.fixture
def require_pot():
    """Skip a test of the `paper` alignment on a Python version for which POT has no wheel."""
    if sys.version_info >= (3, 15) and not find_spec("ot"):
        pytest.skip("requires POT, which has no wheel for this Python version")


@pytest.fixture
def cli(tmp_path):
    """A function that runs `mouvance ARGUMENTS` in `tmp_path` and returns the completed process.

    It asserts that the command succeeds, or fails if `fails=True`, and prints no traceback.
    """

    def run_command(*arguments, stdin=None, fails=False):
        result = subprocess.run(
            [sys.executable, "-m", "mouvance", *map(str, arguments)],
            cwd=tmp_path,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
        )
        assert bool(result.returncode) == fails, result.stderr
        assert "Traceback" not in result.stderr, result.stderr
        return result

    return run_command


@pytest.fixture
def make_poem():
    """A function that builds a poem with one line for each text."""

    def build_poem(texts, name="poem"):
        return Poem(name, [Line(position, text) for position, text in enumerate(texts, 1)])

    return build_poem


@pytest.fixture
def generate_verses():
    """A function that generates verses from a fixed, synthetic vocabulary with Zipf frequencies."""

    def sample_verses(count, seed=0):
        vocabulary_rng = random.Random(0)
        # The most frequent words have one or two syllables, and the others two or three.
        syllable_counts = [1 + (rank > 20) + rank % 2 for rank in range(3000)]
        words = ["".join(vocabulary_rng.choices(SYLLABLES, k=k)) for k in syllable_counts]
        weights = [1 / (rank + 3) for rank in range(len(words))]
        rng = random.Random(seed)
        return [" ".join(rng.choices(words, weights, k=rng.randint(5, 7))) for _ in range(count)]

    return sample_verses


@pytest.fixture
def ferry_links(tmp_path):
    """The expected line links between the witnesses new.txt and old.txt, written to `tmp_path`."""
    (tmp_path / "new.txt").write_text(FERRY_MODERN_SPELLING, encoding="utf-8")
    (tmp_path / "old.txt").write_text(FERRY_OLD_SPELLING, encoding="utf-8")
    return {(1, 1), (2, 2), (3, 3), (5, 9), (6, 10), (9, 4), (10, 5), (11, 6), (12, 7)}
