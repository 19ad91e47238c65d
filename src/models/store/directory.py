"""Saving, locating and loading model directories.

A model directory contains safetensors weights, JSON files, compressed arrays and a model card.
Loading a model never unpickles anything.
"""

import hashlib
import json
import os
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cache
from io import BytesIO
from itertools import starmap
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from ...data.files import StrPath, replace_atomically
from ...errors import MouvanceError
from . import hub
from .card import Card
from .validation import check_stored_keys

FORMAT_VERSION = 3
CONFIG_FILE = "config.json"
WEIGHTS_FILE = "model.safetensors"
CARD_FILE = "README.md"
CHECKSUMS_FILE = "SHA256SUMS"
ARRAYS_SUFFIX = ".npz"


class ArrayDocument(dict[str, NDArray[Any]]):
    """A document of named arrays, which is stored compressed instead of as JSON."""


@dataclass
class StoredModel:
    """The contents of a model directory, for a model of any kind.

    Attributes:
        kind: The type of model, such as `lemmatizer` or `verse_encoder`.
        settings: JSON-serializable hyperparameters, which are stored in config.json.
        tensors: Named arrays, which are stored in model.safetensors.
        card: The model card.
        documents: JSON-serializable values, each of which is stored as NAME.json. A lemmatizer's
            lexicon is a dictionary of arrays, which is stored as NAME.npz.
        format_version: The format of these contents. A loaded model keeps its stored format.
    """

    kind: str
    settings: dict[str, Any]
    tensors: dict[str, NDArray[Any]]
    card: Card
    documents: Mapping[str, Any] = field(default_factory=dict)
    format_version: int = FORMAT_VERSION

    def save(self, directory: StrPath) -> None:
        """Write the model atomically, replacing any model that is already in `directory`.

        Args:
            directory: The model directory to write.

        Raises:
            MouvanceError: If `directory` contains files that do not belong to a model, or if a
                tensor contains NaN.
        """
        model_directory = Path(directory)
        if any(model_directory.glob("*")) and not _contains_only_model_files(model_directory):
            raise MouvanceError(
                f"{directory} contains files that do not belong to a model; refusing to overwrite "
                "it. Use a new or empty directory."
            )
        for name, tensor in self.tensors.items():
            if np.isnan(tensor).any():
                raise MouvanceError(f"tensor {name!r} contains NaN, so {directory} was not written")
        contents = dict(starmap(_encode_document, self.documents.items()))
        # safetensors writes an array's buffer as it is, which would transpose one in Fortran order.
        tensors = {name: np.asarray(tensor, order="C") for name, tensor in self.tensors.items()}
        contents[WEIGHTS_FILE] = safetensors.numpy.save(tensors)
        config = {
            "format_version": self.format_version,
            "kind": self.kind,
            "settings": self.settings,
            "card": vars(self.card),
            "sha256": {name: hashlib.sha256(data).hexdigest() for name, data in contents.items()},
        }
        contents[CONFIG_FILE] = _encode_json(config, indent=2)
        contents[CARD_FILE] = self.card.to_markdown(self.kind).encode()
        with replace_atomically(model_directory) as temporary_directory:
            temporary_directory.mkdir()
            for name, data in contents.items():
                (temporary_directory / name).write_bytes(data)


def load_model(model: StrPath, kind: str | None = None) -> StoredModel:
    """Read a model's files and verify their checksums.

    Args:
        model: A model directory, a training run's directory, a released model's name, or
            `OWNER/NAME[@REVISION]` on the Hugging Face Hub.
        kind: The kind that the model must have, or None to accept any kind.

    Returns:
        The model's settings, tensors, card and documents.

    Raises:
        MouvanceError: If the model is not found, has another kind, has a missing or corrupt file,
            or is in a newer format than this version supports.

    Example:
        >>> mouvance.load_model("verse-encoder").card.licence
        'CC BY 4.0'
    """
    model_directory = find_model(model)
    config = read_config(model_directory)
    if kind is not None and kind != config["kind"]:
        raise MouvanceError(
            f"{model_directory} contains a model of kind {config['kind']!r}, expected {kind!r}"
        )
    contents = {
        name: _read_verified_file(model_directory / name, checksum)
        for name, checksum in config["sha256"].items()
    }
    tensors = safetensors.numpy.load(contents.pop(WEIGHTS_FILE))
    documents = {Path(name).stem: _decode_document(name, data) for name, data in contents.items()}
    card = Card(**config["card"])
    return StoredModel(
        config["kind"], config["settings"], tensors, card, documents, config["format_version"]
    )


def read_stored_array(model_directory: Path, document_name: str, name: str) -> NDArray[Any]:
    """Return one array of an `ArrayDocument`, without reading the rest of the model."""
    path = model_directory / f"{document_name}{ARRAYS_SUFFIX}"
    try:
        with np.load(path) as arrays:
            return arrays[name]
    except (OSError, EOFError, ValueError, KeyError, BadZipFile, zlib.error) as error:
        raise _make_corrupt_file_error(path) from error


def find_released_models() -> dict[str, Path]:
    """Return the directory of each model that ships with the package, keyed by its name."""
    from importlib.resources import files

    config_paths = Path(str(files("mouvance.checkpoints"))).glob(f"*/{CONFIG_FILE}")
    return {path.parent.name: path.parent for path in sorted(config_paths)}


def find_model(model: StrPath) -> Path:
    """Resolve a model directory, run directory, Hub name or released name to a model directory."""
    for directory in (Path(model), Path(model) / "model"):
        if (directory / WEIGHTS_FILE).exists() or (directory / CONFIG_FILE).exists():
            return directory
    if hub.is_hub_name(os.fspath(model)):
        return _download_model(os.fspath(model))
    released_directories = find_released_models()
    if str(model) not in released_directories:
        raise MouvanceError(
            f"{model} is neither a model directory nor the name of a released model "
            f"({', '.join(released_directories)})"
        )
    return released_directories[str(model)]


def check_overwrite_allowed(directory: StrPath, new_model: StrPath | None = None) -> None:
    """Raise MouvanceError if `directory` contains a model, unless it is a copy of `new_model`."""
    if not (Path(directory) / WEIGHTS_FILE).exists():
        return
    existing_checksums = read_config(Path(directory))["sha256"]
    if new_model is None or existing_checksums != read_config(find_model(new_model))["sha256"]:
        raise MouvanceError(
            f"{directory} already contains another model; refusing to overwrite it. Use a new "
            "directory, or delete that model."
        )


def read_config(model_directory: Path) -> dict[str, Any]:
    """Return the `kind`, `settings`, `card` and `sha256` entries of a model's config.json."""
    config_path = model_directory / CONFIG_FILE
    try:
        config = json.loads(config_path.read_bytes())
        if config["format_version"] > FORMAT_VERSION:
            raise MouvanceError(
                f"{model_directory} is in model format {config['format_version']}, but this "
                f"version supports formats up to {FORMAT_VERSION}: upgrade mouvance"
            )
        file_names = config["sha256"]
        # A name with a directory part could refer to a file outside the model directory.
        if WEIGHTS_FILE not in file_names or any(Path(name).name != name for name in file_names):
            raise _make_corrupt_file_error(config_path)
        card_keys = [card_field.name for card_field in fields(Card)]
        check_stored_keys(model_directory, "card field", config["card"], card_keys)
        return {
            key: config[key] for key in ("format_version", "kind", "settings", "card", "sha256")
        }
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise _make_corrupt_file_error(config_path) from error


@cache
def _download_model(hub_name: str) -> Path:
    """Download a model from the Hub, and return its directory in the Hub's cache.

    The config is checked first, so that the weights of another library's model are not downloaded.
    """
    config_path = hub.download_file(hub_name, CONFIG_FILE)
    if b"format_version" not in config_path.read_bytes():
        raise MouvanceError(
            f"{hub_name} on the Hugging Face Hub is not a mouvance model: its {CONFIG_FILE} has "
            "no format_version"
        )
    snapshot_directory = config_path.parent
    for file_name in read_config(snapshot_directory)["sha256"]:
        hub.download_file(hub_name, file_name, commit=snapshot_directory.name)
    return snapshot_directory


def _contains_only_model_files(directory: Path) -> bool:
    if not (directory / WEIGHTS_FILE).exists():
        return False
    model_file_names = {CONFIG_FILE, CARD_FILE, CHECKSUMS_FILE, *read_config(directory)["sha256"]}
    return all(path.name in model_file_names for path in directory.iterdir())


def _read_verified_file(path: Path, expected_checksum: str) -> bytes:
    data = path.read_bytes() if path.is_file() else b""
    if hashlib.sha256(data).hexdigest() != expected_checksum:
        raise _make_corrupt_file_error(path)
    return data


def _make_corrupt_file_error(path: Path) -> MouvanceError:
    return MouvanceError(f"{path} is missing, truncated or corrupt: copy the model again")


def _encode_document(name: str, document: Any) -> tuple[str, bytes]:
    """Return the document's file name and contents."""
    if not isinstance(document, ArrayDocument):
        return f"{name}.json", _encode_json(document)
    buffer = BytesIO()
    np.savez_compressed(buffer, allow_pickle=False, **document)
    return f"{name}{ARRAYS_SUFFIX}", buffer.getvalue()


def _decode_document(file_name: str, data: bytes) -> Any:
    if file_name.endswith(ARRAYS_SUFFIX):
        return ArrayDocument(np.load(BytesIO(data)))
    return json.loads(data)


def _encode_json(value: Any, indent: int | None = None) -> bytes:
    separators = None if indent else (",", ":")
    return json.dumps(value, ensure_ascii=False, indent=indent, separators=separators).encode()
