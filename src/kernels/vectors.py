"""Operations on dense vectors that need only NumPy."""

import numpy as np
from numpy.typing import NDArray


def normalize_rows(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    """Scale each row to length 1. A row of zeros stays unchanged."""
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-30)
