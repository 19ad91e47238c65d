"""Shared by the commands that query an index: arguments, filter options and result output."""

import inspect
import logging
from annotationlib import Format
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..data.overwriting.check import check_output_path
from .outputs import get_output_paths, get_table_paths

if TYPE_CHECKING:
    from ..index.query.filters import Filters
    from ..index.query.passage_results import Passages
    from ..index.query.records import Records
    from ..index.query.results import Occurrences
    from ..index.store import Index

logger = logging.getLogger(__name__)

IndexFile = Annotated[
    Path, typer.Argument(metavar="INDEX", help="An index file that `mouvance index` built.")
]
ClusteringOption = Annotated[
    str, typer.Option(help="The clustering to use: tight, default or loose.")
]

# The type, default and help text of the option for each field of `Filters`.
_FILTER_OPTIONS = {
    "place": (str, "", "Only poems from this place or region, by name or id."),
    "collector": (str, "", "Only poems of this collector, by name or id."),
    "type": (str, "", "Only poems of this type or group of types, by name or id."),
    "year_from": (int | None, None, "Only poems from this year or later."),
    "year_to": (int | None, None, "Only poems from this year or earlier."),
    "notes": (str, "", "Only poems whose metadata or notes contain these words."),
    "duplicates": (bool, True, "Whether to include the later near-duplicates of a poem."),
}


def add_filter_options(command: Callable[..., None]) -> Callable[..., None]:
    """Replace the parameter `filters` of `command` with an option for each field of `Filters`."""

    @wraps(command)
    def run_with_filters(**options: Any) -> None:
        from ..index.query.filters import Filters

        filters = Filters(**{name: options.pop(name) for name in _FILTER_OPTIONS})
        command(filters=filters, **options)

    # FORWARDREF is needed because `Filters` is imported only for type checking.
    signature = inspect.signature(command, annotation_format=Format.FORWARDREF)
    parameters = [
        parameter for parameter in signature.parameters.values() if parameter.name != "filters"
    ]
    parameters += (
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=default,
            annotation=Annotated[value_type, typer.Option(help=help_text)],
        )
        for name, (value_type, default, help_text) in _FILTER_OPTIONS.items()
    )
    run_with_filters.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run_with_filters.__annotations__ = {
        parameter.name: parameter.annotation for parameter in parameters
    }
    return run_with_filters


@contextmanager
def open_index(
    index_path: Path, output: list[Path] | None, filters: Filters | None = None, *other_inputs: str
) -> Iterator[Index]:
    """Validate `output`, open the index, and warn about ambiguous names in `filters`."""
    from ..index.store import Index

    for path in get_table_paths(output):
        check_output_path(path, other_inputs)
    with Index(index_path) as index:
        for message in filters.describe_ambiguities(index) if filters else ():
            logger.warning(message)
        yield index


def write_results(
    index: Index,
    results: Occurrences | Passages | Records[Any],
    output: list[Path] | None,
    label: str,
) -> None:
    """Write `results` as a table, and log their count after `label`."""
    from ..index.query.export import write_table_safely

    for path in get_output_paths(output):
        write_table_safely(index, results.to_table(), path)
    logger.info(f"{label}: {len(results):,}")
