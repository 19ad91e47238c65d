"""The commands `models`, `package` and `import-opennmt`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from ..errors import MouvanceError
from .outputs import DIRECTORY

logger = logging.getLogger(__name__)

app = typer.Typer()

OutputDirectories = Annotated[
    list[Path],
    typer.Option(
        "--output", "-o", metavar=DIRECTORY, help="The model directory to write. Can be repeated."
    ),
]


@app.command("models")
def print_models() -> None:
    """List the released models and their scores."""
    from ..models.store.release import list_models

    for name, (kind, card) in list_models().items():
        print(f"{name} ({kind.replace('_', ' ')}, {card.licence})")
        for measure, score in card.scores.items():
            print(f"  {score:6.4g}  {measure}")


@app.command("package")
def package_for_release(
    model: Annotated[str, typer.Argument(help="A model directory or a training run's directory.")],
    output_directories: OutputDirectories,
    licence: Annotated[
        str | None, typer.Option(help="The licence for the model card, such as 'CC BY 4.0'.")
    ] = None,
    description: Annotated[
        str | None, typer.Option(help="A description of the model's purpose, for the model card.")
    ] = None,
    score_arguments: Annotated[
        list[str] | None,
        typer.Option("--score", help="A score for the model card, as MEASURE=VALUE. Repeatable."),
    ] = None,
) -> None:
    """Package a model for release on the Hugging Face Hub or in W&B."""
    from ..models.store.release import package_model

    scores = dict(map(_parse_score, score_arguments or []))
    for directory in dict.fromkeys(output_directories):
        package_model(model, directory, licence=licence, description=description, scores=scores)
        logger.info(f"Wrote {directory}")


@app.command("import-opennmt")
def convert_opennmt_checkpoint(
    checkpoint: Annotated[Path, typer.Argument(help="A .pt file of OpenNMT-py 1, 2 or 3.")],
    output_directories: OutputDirectories,
    chunk: Annotated[
        int, typer.Option(min=1, max=5, help="The number of words per line in its training data.")
    ] = 3,
) -> None:
    """Convert an OpenNMT-py lemmatizer, without executing any code from the checkpoint."""
    from ..models.lemmatizer.opennmt.converter import import_opennmt
    from ..models.store.directory import check_overwrite_allowed

    for directory in output_directories:
        check_overwrite_allowed(directory)
    for directory in dict.fromkeys(output_directories):
        import_opennmt(checkpoint, directory, chunk)
        logger.info(f"Wrote {directory}")


def _parse_score(argument: str) -> tuple[str, float]:
    try:
        measure, value = argument.rsplit("=", 1)
        return measure, float(value)
    except ValueError as error:
        raise MouvanceError(
            f"--score must be MEASURE=VALUE, such as 'test accuracy=91.5', got {argument!r}"
        ) from error
