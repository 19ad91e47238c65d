"""Reading another program's PyTorch checkpoint without running any code that it names."""

import pickle
import zipfile
from collections import OrderedDict
from pathlib import Path
from typing import Any, BinaryIO

import torch
from torch import Tensor

from ....errors import MouvanceError

_STORAGE_DTYPES = {
    "FloatStorage": torch.float32,
    "HalfStorage": torch.float16,
    "DoubleStorage": torch.float64,
    "LongStorage": torch.int64,
    "IntStorage": torch.int32,
    "ByteStorage": torch.uint8,
    "BoolStorage": torch.bool,
}


def read_checkpoint(path: Path) -> Any:
    """Return the tensors and containers in `path`. Any other object has only its `state`."""
    try:
        if not zipfile.is_zipfile(path):
            with path.open("rb") as file:
                return _read_legacy_checkpoint(file)
        names = torch.serialization.get_unsafe_globals_in_checkpoint(path)
        with torch.serialization.safe_globals([(_get_stub(name), name) for name in names]):
            return torch.load(path, map_location="cpu", weights_only=True)
    except FileNotFoundError as error:
        raise MouvanceError(f"{path}: no such file") from error
    except Exception as error:  # A damaged pickle can fail in any way.
        raise MouvanceError(f"{path} is damaged, or is not an OpenNMT-py checkpoint") from error


class _Stub:
    """Replaces a class or function that the pickle names, and only stores its state."""

    def __init__(self, *arguments: Any) -> None:
        pass

    def __setstate__(self, state: Any) -> None:
        self.state = state


def _get_stub(name: str) -> Any:
    return (lambda *arguments: {}) if name.endswith("defaultdict") else _Stub


def _read_legacy_checkpoint(file: BinaryIO) -> Any:
    """Read the format from before PyTorch 1.6, which the weights-only loader rejects.

    It has five pickles: a magic number, a version, system information, the checkpoint and the
    storage keys. Each storage follows, as an 8-byte element count and the elements.
    """
    storages: dict[str, Tensor] = {}
    *_, checkpoint, keys = (_LegacyUnpickler(file, storages).load() for _ in range(5))
    if set(keys) != storages.keys():
        raise ValueError("the storage keys differ from those that the checkpoint references")
    for key in keys:
        element_count = int.from_bytes(file.read(8), "little")
        byte_count = file.readinto(storages[key].view(torch.uint8).numpy())  # type: ignore[attr-defined]
        if (element_count, byte_count) != (len(storages[key]), storages[key].nbytes):
            raise ValueError(f"storage {key} is truncated")
    return checkpoint


class _LegacyUnpickler(pickle.Unpickler):
    """Imports nothing. Tensors are views of `storages`, which the caller fills afterwards."""

    def __init__(self, file: BinaryIO, storages: dict[str, Tensor]) -> None:
        super().__init__(file)
        self.storages = storages

    def find_class(self, module: str, name: str) -> Any:
        if name == "_rebuild_tensor_v2":
            return lambda storage, offset, size, stride, *_: storage.as_strided(
                size, stride, offset
            )
        if name == "OrderedDict":
            return OrderedDict
        return _STORAGE_DTYPES.get(name) or _get_stub(name)

    def persistent_load(self, identifier: Any) -> Tensor:
        _, dtype, key, _, element_count, _ = identifier
        return self.storages.setdefault(key, torch.empty(element_count, dtype=dtype))
