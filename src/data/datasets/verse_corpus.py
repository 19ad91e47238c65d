"""The settings of a corpus of poems."""

from dataclasses import dataclass

from ..corpus import read_poems
from ..documents import Poem
from ..files import StrPath
from .downloads import DATASET_PREFIX, fetch_dataset_files


@dataclass
class VerseCorpus:
    """The `data` settings of a model that trains on unlabelled verses.

    Attributes:
        name: The name of the corpus in reports and model cards.
        licence: The licence of the corpus.
        credit: The attribution for model cards.
        inputs: Files, directories, and dataset patterns such as `dataset:skvr/skvr_*.xml`.
        encoding: The encoding of text files that have no byte-order mark.
    """

    name: str
    licence: str
    credit: str
    inputs: list[str]
    encoding: str

    def load_poems(self) -> list[Poem]:
        """Read the corpus, downloading named datasets if necessary.

        Returns:
            The poems of all `inputs`.

        Raises:
            MouvanceError: If an input cannot be downloaded or read, or has no verse.
        """
        paths: list[StrPath] = []
        for source in self.inputs:
            if source.startswith(DATASET_PREFIX):
                paths += fetch_dataset_files(source.removeprefix(DATASET_PREFIX))
            else:
                paths.append(source)
        return read_poems(paths, self.encoding)
