"""Query results whose items are flat named tuples, so that `pd.DataFrame(result)` works."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...data.tables import Table
from .results import Results


class Records[T: tuple[Any, ...]](Results[T]):
    """A lazy sequence of named tuples of `record_type`, one for each of `numbers`."""

    def __init__(
        self, record_type: Any, numbers: np.ndarray, read_items: Callable[[slice], list[T]]
    ) -> None:
        super().__init__(numbers, read_items)
        self.header: tuple[str, ...] = record_type._fields

    def to_table(self) -> Table:
        return Table(self.header, iter(self))
