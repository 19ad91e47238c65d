"""Sorted strings with integer IDs, stored as one array of bytes."""

from collections.abc import Collection, Iterable
from functools import cached_property
from itertools import count, repeat

import numpy as np
from numpy.typing import NDArray

from ...kernels.arrays import Indices

# With the error handler "surrogateescape", this is the byte 0xFF, which no UTF-8 text contains.
_SEPARATOR = "\udcff"


class StringTable:
    """The IDs ascend from 1 in code point order. ID 0 stands for every string that is absent."""

    def __init__(self, data: NDArray[np.uint8]) -> None:
        self.data = data

    @classmethod
    def from_strings(cls, strings: Iterable[str]) -> StringTable:
        text = _SEPARATOR.join(["", *sorted(dict.fromkeys(strings))])
        return cls(np.frombuffer(text.encode("utf-8", "surrogateescape"), np.uint8))

    @cached_property
    def strings(self) -> list[str]:
        """The string of each ID, which is "" for ID 0."""
        return self.data.tobytes().decode("utf-8", "surrogateescape").split(_SEPARATOR)

    @cached_property
    def ids(self) -> dict[str, int]:
        return dict(zip(self.strings[1:], count(1), strict=False))

    def find_ids(self, strings: Collection[str]) -> Indices:
        return np.fromiter(map(self.ids.get, strings, repeat(0)), np.int64, len(strings))

    def get_strings(self, ids: Indices) -> list[str]:
        return list(map(self.strings.__getitem__, ids.tolist()))
