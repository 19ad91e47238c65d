"""Downloading a model's files from the Hugging Face Hub into the Hub's cache."""

import re
from pathlib import Path

from ...errors import MouvanceError

_HUB_NAME_PATTERN = re.compile(r"(?P<owner>\w[\w.-]*)/\w[\w.-]*(@[\w./-]+)?", re.ASCII)


def is_hub_name(model: str) -> bool:
    """Return whether `model` has the form OWNER/NAME[@REVISION] and OWNER is not a local path."""
    match = _HUB_NAME_PATTERN.fullmatch(model)
    return match is not None and not Path(match["owner"]).exists()


def download_file(hub_name: str, file_name: str, commit: str | None = None) -> Path:
    """Download one file, and return its path in a cache directory that is named after its commit.

    `commit` overrides the revision in `hub_name`.
    """
    import huggingface_hub

    repository, _, revision = hub_name.partition("@")
    try:
        path = huggingface_hub.hf_hub_download(
            repository, file_name, revision=commit or revision or None
        )
    except Exception as error:  # The library's errors and its HTTP client's have no common base.
        response = getattr(error.__cause__ or error, "response", None)
        status_code = getattr(response, "status_code", None)
        cause = f"HTTP {status_code}" if status_code else str(error).partition("\n")[0]
        raise MouvanceError(
            f"{hub_name} is not a local directory, and its {file_name} could not be downloaded "
            f"from the Hugging Face Hub ({cause})"
        ) from error
    return Path(path)
