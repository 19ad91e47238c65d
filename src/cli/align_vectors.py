"""The word vectors of `mouvance align --method paper`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import MouvanceError

if TYPE_CHECKING:
    from ..data.documents import Poem
    from ..models.fasttext import WordVectors


def load_or_train_vectors(
    poems: list[Poem],
    corpus_paths: list[Path],
    load_directory: Path | None,
    save_directory: Path | None,
    encoding: str,
    command: list[str],
) -> WordVectors:
    from ..align.lines.published.paper import train_paper_vectors
    from ..data.corpus import read_poems
    from ..models.fasttext import KIND, WordVectors
    from ..models.store.card import Card
    from ..models.store.directory import WEIGHTS_FILE, check_overwrite_allowed, read_config

    if load_directory:
        if corpus_paths or save_directory:
            raise MouvanceError(
                f"--vectors {load_directory} loads trained vectors, so it cannot be combined with "
                "--corpus or --save-vectors"
            )
        return WordVectors.load(load_directory)
    if (
        save_directory
        and (save_directory / WEIGHTS_FILE).exists()
        and read_config(save_directory)["kind"] != KIND
    ):
        check_overwrite_allowed(save_directory)
    witness_lines = [poem.lines for poem in poems]
    additional_poems = [
        poem for poem in read_poems(corpus_paths, encoding) if poem.lines not in witness_lines
    ]
    vectors = train_paper_vectors([*poems, *additional_poems])
    if save_directory:
        sources = ", ".join([*(poem.id for poem in poems), *(path.name for path in corpus_paths)])
        vectors.save(save_directory, Card(sources, "unknown", shlex.join(command)))
    return vectors
