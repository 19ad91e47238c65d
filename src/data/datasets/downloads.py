"""Downloading named datasets on first use, from a pinned commit and with a SHA-256 check."""

import atexit
import json
import logging
import os
import shutil
import tempfile
from fnmatch import fnmatch
from functools import cache
from pathlib import Path

from ...errors import MouvanceError

logger = logging.getLogger(__name__)

DATA_DIRECTORY_VARIABLE = "MOUVANCE_DATA"
DATASET_PREFIX = "dataset:"  # Marks a path in the settings as a pattern for named datasets.
BASE_URL = "https://raw.githubusercontent.com"
MAX_RETRY_COUNT = 3


@cache
def _load_registry() -> dict[str, tuple[str, str]]:
    """Map each file's path in the data directory to its path under `BASE_URL` and its checksum."""
    sources = json.loads(Path(__file__).with_name("downloads.json").read_text(encoding="utf-8"))
    return {
        source["local_directory"] + file_name: (
            f"{source['repository']}/{source['commit']}/{source['remote_directory']}{file_name}",
            checksum,
        )
        for source in sources
        for file_name, checksum in source["files"].items()
    }


def fetch_dataset_files(pattern: str) -> list[Path]:
    """Return the local paths of the dataset files that match `pattern`, such as `geste/tsv/*.tsv`.

    The files are read from `$MOUVANCE_DATA` if that is set, and otherwise downloaded and cached.
    """
    if data_directory := os.environ.get(DATA_DIRECTORY_VARIABLE):
        paths = sorted(Path(data_directory).glob(pattern))
        if not paths:
            raise MouvanceError(
                f"{DATA_DIRECTORY_VARIABLE}={data_directory} contains no file matching {pattern}"
            )
        return paths
    file_names = sorted(name for name in _load_registry() if fnmatch(name, pattern))
    if not file_names:
        raise MouvanceError(
            f"no downloadable file matches {pattern}; "
            f"set {DATA_DIRECTORY_VARIABLE} to a directory that contains it"
        )
    return [_download_file(file_name) for file_name in file_names]


def list_dataset_checksums(pattern: str) -> set[str]:
    """Return the pinned SHA-256 checksums of the dataset files that match `pattern`."""
    return {checksum for name, (_, checksum) in _load_registry().items() if fnmatch(name, pattern)}


def _download_file(file_name: str) -> Path:
    import pooch

    url_path, checksum = _load_registry()[file_name]
    url = f"{BASE_URL}/{url_path}"
    cache_directory = Path(pooch.os_cache("mouvance"))
    if not (cache_directory / file_name).exists():
        cache_directory = _ensure_writable_directory(cache_directory)
    if not (cache_directory / file_name).exists():
        logger.info(f"Downloading {file_name}")
    pooch.get_logger().setLevel("WARNING")
    downloader = pooch.Pooch(
        cache_directory,
        base_url="",
        registry={file_name: checksum},
        urls={file_name: url},
        retry_if_failed=MAX_RETRY_COUNT,
    )
    try:
        return Path(downloader.fetch(file_name))
    except (OSError, ValueError) as error:
        raise MouvanceError(
            f"could not download {file_name} from {url} ({_describe_download_error(error)}); "
            f"set {DATA_DIRECTORY_VARIABLE} to a directory that contains {file_name}"
        ) from error


@cache
def _ensure_writable_directory(directory: Path) -> Path:
    """Return `directory` if it is writable, and otherwise a temporary one removed at exit."""
    try:
        directory.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=directory).close()
    except OSError:
        logger.warning(
            f"{directory} is not writable, so downloads will not be cached; "
            "set XDG_CACHE_HOME to use another directory"
        )
        directory = Path(tempfile.mkdtemp(prefix="mouvance-"))
        atexit.register(shutil.rmtree, directory, ignore_errors=True)
    return directory


def _describe_download_error(error: Exception) -> str:
    if (response := getattr(error, "response", None)) is not None:
        return f"HTTP {response.status_code} {response.reason}"
    if isinstance(error, OSError):
        return error.strerror or type(error).__name__
    return "checksum mismatch"
