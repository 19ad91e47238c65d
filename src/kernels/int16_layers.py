"""Linear and LSTM layers for CPU inference, with matrix products in 16-bit integers.

Each input row and each row of weights is scaled to the Euclidean length QUANTIZED_NORM, and
rounded. No element then overflows 16 bits, and by the Cauchy-Schwarz inequality no partial sum of
a dot product overflows 32 bits. The relative error is about 2e-4, like that of weights stored as
float16, and a row's result does not depend on the other rows of its batch.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from math import prod

import numpy as np
from numpy.typing import NDArray

from .int16_tiles import TILE_COLUMN_COUNT, TILE_ROW_COUNT, multiply_tile
from .jit import kernel

QUANTIZED_NORM = np.float32(32_000)
MIN_NORM = np.float32(1e-12)  # Keeps the scale of a zero vector finite.
BLOCK_ROW_COUNT = 8 * TILE_ROW_COUNT  # The rows that are multiplied while a panel is in the cache.
MIN_PRODUCTS_PER_THREAD = 30_000_000  # Fewer take less time than starting a thread.
TANH_SATURATION = np.float32(4.97)  # Where the approximation of tanh reaches 1.
_HALF = np.float32(0.5)

type Array = NDArray[np.float32]

float_kernel = kernel(fastmath={"reassoc", "contract", "nnan", "nsz"}, error_model="numpy")


class Int16Layer:
    """The affine map `inputs @ weight.T + bias`. Every array must be contiguous."""

    def __init__(self, weight: Array, bias: Array, thread_count: int) -> None:
        self._parameters = *_quantize_weight(weight), bias
        self._weight_shape, self._thread_count = weight.shape, thread_count

    def run_linear(self, inputs: Array) -> Array:
        """Map [row_count, input_size] to [row_count, output_size]."""
        outputs = np.empty((len(inputs), self._weight_shape[0]), np.float32)
        self._run_on_rows(_multiply_rows, inputs, outputs)
        return outputs

    def run_lstm(
        self, inputs: Array, hidden: Array, cell: Array, outputs: Array, is_backward: bool = False
    ) -> None:
        """Run one direction of an LSTM layer, and advance `hidden` and `cell` in place.

        The map takes an input and the hidden state, concatenated, to the gates in PyTorch's order.
        `outputs` is [batch, length, directions * hidden_size], with the backward direction last.
        """
        self._run_on_rows(partial(_advance_sequences, is_backward), inputs, hidden, cell, outputs)

    def _run_on_rows(self, function: Callable[..., None], *arrays: Array) -> None:
        """Divide the rows of `arrays`, the first of which has the inputs, among threads."""
        run_kernel = partial(function, *self._parameters)
        product_count = prod(arrays[0].shape[:-1]) * prod(self._weight_shape)
        thread_count = min(self._thread_count, product_count // MIN_PRODUCTS_PER_THREAD)
        if thread_count < 2:
            run_kernel(*arrays)
            return
        parts = [np.array_split(array, thread_count) for array in arrays]
        with ThreadPoolExecutor(thread_count) as pool:
            list(pool.map(run_kernel, *parts))


@float_kernel
def _quantize_rows(values: Array, rows: NDArray[np.int16], scales: Array) -> None:
    for i in range(len(values)):
        squared_norm = np.float32(0)
        for j in range(values.shape[1]):
            squared_norm += values[i, j] * values[i, j]
        factor = QUANTIZED_NORM / max(np.sqrt(squared_norm), MIN_NORM)
        scales[i] = 1 / factor
        for j in range(values.shape[1]):
            rows[i, j] = np.int32(np.rint(values[i, j] * factor))


@float_kernel
def _quantize_weight(weight: Array) -> tuple[NDArray[np.int32], Array]:
    """Return the panels, [panel_count, pair_count, TILE_COLUMN_COUNT], and each row's scale."""
    panel_count, pair_count = -(-len(weight) // TILE_COLUMN_COUNT), (weight.shape[1] + 1) // 2
    panels = np.empty((panel_count, pair_count, TILE_COLUMN_COUNT), np.int32)
    rows = np.zeros((TILE_COLUMN_COUNT, 2 * pair_count), np.int16)
    pairs, scales = rows.view(np.int32), np.empty(len(weight), np.float32)
    for panel in range(panel_count):
        start = panel * TILE_COLUMN_COUNT
        _quantize_rows(weight[start : start + TILE_COLUMN_COUNT], rows, scales[start:])
        for pair in range(pair_count):
            for column in range(TILE_COLUMN_COUNT):
                panels[panel, pair, column] = pairs[column, pair]
    return panels, scales


@float_kernel
def _multiply_rows(
    panels: NDArray[np.int32], scales: Array, bias: Array, inputs: Array, outputs: Array
) -> None:
    rows = np.zeros((BLOCK_ROW_COUNT, 2 * panels.shape[1]), np.int16)
    pairs, row_scales = rows.view(np.int32), np.empty(BLOCK_ROW_COUNT, np.float32)
    sums = np.empty((BLOCK_ROW_COUNT, len(panels) * TILE_COLUMN_COUNT), np.int32)
    for start in range(0, len(inputs), BLOCK_ROW_COUNT):
        block = inputs[start : start + BLOCK_ROW_COUNT]
        _quantize_rows(block, rows, row_scales)
        for index in range(len(panels)):
            panel = panels[index]
            for first_row in range(0, len(block), TILE_ROW_COUNT):
                multiply_tile(pairs, panel, sums, first_row, index * TILE_COLUMN_COUNT)
        for i in range(len(block)):
            output, row_scale = outputs[start + i], row_scales[i]
            for j in range(len(scales)):
                output[j] = np.float32(sums[i, j]) * row_scale * scales[j] + bias[j]


@float_kernel
def _advance_sequences(
    is_backward: bool,
    panels: NDArray[np.int32],
    scales: Array,
    bias: Array,
    inputs: Array,
    hidden: Array,
    cell: Array,
    outputs: Array,
) -> None:
    (_, length, input_size), size = inputs.shape, hidden.shape[1]
    rows = np.empty((BLOCK_ROW_COUNT, input_size + size), np.float32)
    gates = np.empty((BLOCK_ROW_COUNT, 4 * size), np.float32)
    for start in range(0, len(inputs), BLOCK_ROW_COUNT):
        row_count = min(BLOCK_ROW_COUNT, len(inputs) - start)
        for step in range(length - 1, -1, -1) if is_backward else range(length):
            for i in range(row_count):
                _copy_vector(inputs[start + i, step], rows[i])
                _copy_vector(hidden[start + i], rows[i, input_size:])
            _multiply_rows(panels, scales, bias, rows[:row_count], gates)
            for i in range(row_count):
                _apply_gates(gates[i].reshape(4, size), hidden[start + i], cell[start + i])
                _copy_vector(hidden[start + i], outputs[start + i, step, is_backward * size :])


@float_kernel
def _apply_gates(gates: Array, hidden: Array, cell: Array) -> None:
    """The rows of `gates` are the input gate, forget gate, new cell value and output gate."""
    for j in range(len(cell)):
        update = _compute_sigmoid(gates[0, j]) * _compute_tanh(gates[2, j])
        cell[j] = _compute_sigmoid(gates[1, j]) * cell[j] + update
    for j in range(len(cell)):
        hidden[j] = _compute_sigmoid(gates[3, j]) * _compute_tanh(cell[j])


@float_kernel
def _compute_tanh(x: np.float32) -> np.float32:
    """Lambert's continued fraction to seven terms, whose error is below 1e-4."""
    x = min(max(x, -TANH_SATURATION), TANH_SATURATION)
    square, constant = x * x, np.float32(135_135)
    numerator = constant + square * (np.float32(17_325) + square * (np.float32(378) + square))
    quadratic = np.float32(3150) + square * np.float32(28)
    return x * numerator / (constant + square * (np.float32(62_370) + square * quadratic))


@float_kernel
def _compute_sigmoid(x: np.float32) -> np.float32:
    return _HALF + _HALF * _compute_tanh(_HALF * x)


@float_kernel
def _copy_vector(source: Array, target: Array) -> None:
    """Numba's slice assignment is several times slower than this loop."""
    for i in range(len(source)):
        target[i] = source[i]
