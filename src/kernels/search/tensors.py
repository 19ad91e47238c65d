"""Exact cosine search with PyTorch, which keeps the vectors, the pairs and their top k on a device.

Matrix products of unit rows, in half precision on a GPU, select candidate pairs at a slightly lower
threshold. The candidates are rescored in double precision, so that all back ends agree on cosines
that are close to alpha. Only the final pairs are copied to the host.
"""

from typing import Any, NamedTuple

import numpy as np
import torch
from scipy.sparse import coo_array, issparse
from torch import Tensor

from ...console import track_progress
from ..device import choose_device
from ..pairs import Pairs
from .collectors import PairCollector
from .dense import PairCallback, Vectors
from .ranking import compute_sort_key, split_into_batches

# The elements in one block of the similarity matrix, and at most in one block of dense rows.
BLOCK_SIZES = {"cpu": 1 << 23, "cuda": 1 << 28}
_TARGETS_PER_QUERY = 8  # The aspect ratio of a block of the similarity matrix.
_RESCORING_BLOCK_FRACTION = 1 / 8
# How far below alpha the threshold for candidates is. It covers every precision that a PyTorch
# setting can select for products, of which bfloat16 has the fewest bits, 8.
_TOLERANCE = 1e-2
_MAX_CHUNK_SIZE = 1 << 24  # In pairs. Smaller chunks are merged, since each costs kernel launches.


class _RowBlock(NamedTuple):
    rows: Tensor  # [row_count, dim]
    norms: Tensor  # float64 [row_count]
    unit_rows: Tensor  # [row_count, dim], in the precision of the products.


class _DeviceMatrix:
    """A matrix on a device. A sparse one stays sparse, except for the block that is in use."""

    def __init__(self, vectors: Any, device: str) -> None:
        self.row_count, self.dim = vectors.shape
        self.row_starts = vectors.indptr if issparse(vectors) else None
        if self.row_starts is not None:
            entries = coo_array(vectors)
            self.coordinates = [torch.tensor(axis, device=device) for axis in entries.coords]
            vectors = entries.data
        self.values = torch.from_numpy(np.require(vectors, requirements=["C", "W"])).to(device)

    def select_block(self, start: int, row_count: int) -> _RowBlock:
        stop = min(start + row_count, self.row_count)
        if self.row_starts is None:
            rows = self.values[start:stop]
        else:
            entries = slice(self.row_starts[start], self.row_starts[stop])
            row_indices, column_indices = (axis[entries] for axis in self.coordinates)
            rows = self.values.new_zeros(stop - start, self.dim)
            rows.index_put_((row_indices - start, column_indices), self.values[entries], True)
        norms = torch.linalg.vector_norm(rows, dim=1, dtype=torch.float64).clamp(min=1e-30)
        unit_rows = rows / norms[:, None].float()
        return _RowBlock(rows, norms, unit_rows.half() if rows.is_cuda else unit_rows.float())


def search_torch(
    queries: Vectors, corpus: Vectors | None, alpha: float, report_pairs: PairCallback
) -> None:
    """Report every pair with a cosine above `alpha`, as tensors on the device."""
    device, is_self_search = choose_device(), corpus is None
    query_matrix = _DeviceMatrix(queries, device)
    target_matrix = query_matrix if is_self_search else _DeviceMatrix(corpus, device)
    block_size = BLOCK_SIZES[device]
    max_row_count = max(1, block_size // query_matrix.dim)
    queries_per_block = min(max_row_count, round((block_size / _TARGETS_PER_QUERY) ** 0.5))
    targets_per_block = min(max_row_count, block_size // queries_per_block)
    candidates_per_batch = max(1, int(max_row_count * _RESCORING_BLOCK_FRACTION))
    target_starts = range(0, target_matrix.row_count, targets_per_block)
    for target_start in track_progress(target_starts, "Searching"):
        targets = target_matrix.select_block(target_start, targets_per_block)
        # A self-search computes only the upper triangle of the similarity matrix.
        query_stop = target_start + len(targets.rows) if is_self_search else query_matrix.row_count
        for query_start in range(0, query_stop, queries_per_block):
            block = query_matrix.select_block(query_start, queries_per_block)
            candidate_mask = block.unit_rows @ targets.unit_rows.T > alpha - _TOLERANCE
            if is_self_search and query_start + queries_per_block > target_start:
                candidate_mask.triu_(query_start - target_start + 1)
            for candidates in torch.nonzero(candidate_mask).split(candidates_per_batch):
                first, second = candidates.unbind(1)
                dot_products = (block.rows[first].double() * targets.rows[second]).sum(1)
                cosines = (dot_products / (block.norms[first] * targets.norms[second])).float()
                columns = (first + query_start).int(), (second + target_start).int(), cosines
                report_pairs(_select_pairs(columns, cosines > float(np.float32(alpha))))


class TensorCollector(PairCollector):
    """Collect and prune the pairs of `search_torch` on their device."""

    def __init__(self, verse_count: int, k: int, is_self_search: bool) -> None:
        super().__init__(verse_count, k, is_self_search)
        self._device = choose_device()
        self._chunks: list[Any] = []

    def __len__(self) -> int:
        return len(self._chunks)

    def __getitem__(self, chunk_index: int) -> Pairs:
        return Pairs(*(column.cpu().numpy() for column in self._chunks[chunk_index]))

    def _append_pairs(self, pairs: Pairs) -> None:
        chunks = self._chunks
        chunks.append(pairs)
        self.pair_count += pairs.size
        # Merging chunks of similar sizes copies each pair a logarithmic number of times.
        while len(chunks) > 1 and chunks[-2].size <= min(2 * chunks[-1].size, _MAX_CHUNK_SIZE):
            chunks[-2:] = [Pairs._make(map(torch.cat, zip(*chunks[-2:], strict=True)))]

    def _count_degrees(self) -> np.ndarray:
        degrees = torch.zeros(self.verse_count, dtype=torch.int64, device=self._device)
        for chunk in self._chunks:
            for verses in chunk[: 1 + self.is_self_search]:
                degrees += torch.bincount(verses, minlength=self.verse_count)
        return degrees.cpu().numpy()

    def _find_kth_keys(self, verses: np.ndarray, degrees: np.ndarray) -> np.ndarray:
        batches = split_into_batches(degrees)
        return np.concatenate([self._rank_batch(verses[each], degrees[each]) for each in batches])

    def _rank_batch(self, verses: np.ndarray, degrees: np.ndarray) -> np.ndarray:
        is_selected = torch.zeros(self.verse_count, dtype=torch.bool, device=self._device)
        is_selected[torch.tensor(verses, device=self._device)] = True
        selections = [
            _select_pairs(pairs, is_selected[pairs[0]])
            for chunk in self._chunks
            for pairs in self._list_directions(chunk)
        ]
        first, second, similarity = map(torch.cat, zip(*selections, strict=True))
        keys, order = _compute_sort_keys(similarity, second).sort()
        keys = keys[first[order].argsort(stable=True)]  # Ascending within each verse.
        return keys[torch.tensor(np.cumsum(degrees) - self.k, device=self._device)].cpu().numpy()

    def _filter_pairs(self, min_keys: np.ndarray) -> None:
        thresholds = torch.tensor(min_keys, device=self._device)
        chunks, self._chunks, self.pair_count = self._chunks, [], 0
        while chunks:
            chunk = chunks.pop()
            keep_masks = [
                _compute_sort_keys(similarity, second) >= thresholds[first]
                for first, second, similarity in self._list_directions(chunk)
            ]
            self._append_pairs(_select_pairs(chunk, keep_masks[0] | keep_masks[-1]))

    def _list_directions(self, chunk: Any) -> list[tuple[Tensor, Tensor, Tensor]]:
        """Return the pairs once for each verse that ranks them, with that verse first."""
        first, second, similarity = chunk
        return [chunk, (second, first, similarity)] if self.is_self_search else [chunk]


def _compute_sort_keys(similarity: Tensor, neighbours: Tensor) -> Tensor:
    return compute_sort_key(similarity.view(torch.int32).long(), neighbours)


def _select_pairs(columns: tuple[Any, ...], keep_mask: Tensor) -> Pairs:
    indices = torch.nonzero(keep_mask)[:, 0]  # Once, because a mask index synchronizes the device.
    return Pairs(*(column[indices] for column in columns))
