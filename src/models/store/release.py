"""Listing the released models, and packaging any model for release."""

from pathlib import Path

from ...data.files import StrPath, open_output
from ...data.overwriting.checksums import compute_checksum
from .card import Card
from .directory import (
    CHECKSUMS_FILE,
    check_overwrite_allowed,
    find_released_models,
    load_model,
    read_config,
)


def list_models() -> dict[str, tuple[str, Card]]:
    """List the models that ship with the package.

    Returns:
        Each model's kind and card, keyed by the model's name.

    Raises:
        MouvanceError: If a released model's config.json is corrupt.

    Example:
        >>> kind, card = mouvance.list_models()["verse-encoder"]
        >>> kind, card.data
        ('verse_encoder', 'skvr')
    """
    configs = {name: read_config(directory) for name, directory in find_released_models().items()}
    return {name: (config["kind"], Card(**config["card"])) for name, config in configs.items()}


def package_model(
    model: StrPath,
    output_directory: StrPath,
    *,
    licence: str | None = None,
    description: str | None = None,
    scores: dict[str, float] | None = None,
) -> None:
    """Verify a model and copy it, with its card and a SHA256SUMS file, for upload to a model hub.

    Args:
        model: A model directory, a training run's directory, a released model's name or a Hub name.
        output_directory: The directory to write. It may already contain the same model.
        licence: Replaces the licence on the card.
        description: Replaces the description on the card.
        scores: Replace the development scores on the card, for example with test scores.

    Raises:
        MouvanceError: If `model` cannot be loaded, or if `output_directory` contains another model
            or unrelated files.

    Example:
        >>> mouvance.package_model("old-french", "release", scores={"Test accuracy": 91.0})
    """
    check_overwrite_allowed(output_directory, model)
    stored_model = load_model(model)
    card = stored_model.card
    card.licence = licence or card.licence
    card.description = description or card.description
    card.scores = scores or card.scores
    stored_model.save(output_directory)
    _write_checksums(Path(output_directory))


def _write_checksums(model_directory: Path) -> None:
    """Write the checksum of every file in the format that `sha256sum --check` reads."""
    paths = sorted(model_directory.iterdir())
    with open_output(model_directory / CHECKSUMS_FILE) as checksums_file:
        for path in paths:
            checksums_file.write(f"{compute_checksum(path)}  {path.name}\n")
