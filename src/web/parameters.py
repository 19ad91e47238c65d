"""Pydantic models of the query parameters that several views share, and their error messages.

Field names are the public URL parameters. `nro` is Runoregi's name for a poem id.
"""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from ..errors import MouvanceError
from ..index.query.filters import Filters
from ..index.query.names import resolve_poem_id
from ..index.store import Index
from ..index.terms import FACETS

MAX_INTEGER = 1_000_000_000
MAX_YEAR = 9999
MAX_TEXT_LENGTH = 500
FILTER_NAMES = ("place", "collector", "type", "year_from", "year_to", "notes", "duplicates")

ShortText = Annotated[str, StringConstraints(max_length=MAX_TEXT_LENGTH)]
NonNegativeInteger = Annotated[int, Field(ge=0, le=MAX_INTEGER)]
PositiveInteger = Annotated[int, Field(ge=1, le=MAX_INTEGER)]
Year = Annotated[int, Field(ge=0, le=MAX_YEAR)]
Fraction = Annotated[float, Field(ge=0, le=1)]
Clustering = Literal["default", "tight", "loose"]


class BaseParameters(BaseModel):
    """The parameters that every view accepts. A blank parameter counts as absent."""

    model_config = ConfigDict(str_strip_whitespace=True)

    format: Literal["html", "json", "csv", "tsv", "xlsx", "txt", "gexf"] = "html"
    table: ShortText = ""
    page: PositiveInteger | None = None


class FilterParameters(BaseParameters):
    place: list[ShortText] = []
    collector: list[ShortText] = []
    type: list[ShortText] = []
    year_from: Year | None = None
    year_to: Year | None = None
    notes: ShortText = ""
    duplicates: Literal["show", "hide"] = "show"

    @property
    def filters(self) -> Filters:
        places, collectors, types = (tuple(dict.fromkeys(getattr(self, facet))) for facet in FACETS)
        include_duplicates = self.duplicates == "show"
        return Filters(
            places, collectors, types, self.year_from, self.year_to, self.notes, include_duplicates
        )


class PoemIdParameters(BaseParameters):
    nro: list[str] = []

    def resolve_poem_id(self, index: Index) -> str:
        """Return the id of the poem that the last `nro` names by id or title."""
        return resolve_poem_id(index, require_parameter(self.nro, "nro", "a poem's id")[-1])


class PoemPairParameters(BaseParameters):
    nro1: ShortText = ""
    nro2: ShortText = ""

    def resolve_poem_ids(self, index: Index) -> list[str]:
        """Return the ids of the two poems that `nro1` and `nro2` name by id or title."""
        first_name = require_parameter(self.nro1, "nro1", "a poem's id")
        second_name = require_parameter(self.nro2, "nro2", "a poem's id")
        return [resolve_poem_id(index, first_name), resolve_poem_id(index, second_name)]


def require_parameter[T](value: T | None, name: str, description: str) -> T:
    """Return `value`, or raise MouvanceError if the parameter `name` is absent or empty."""
    if value is None or value in ("", []):
        raise MouvanceError(
            f"the parameter “{name}” ({description}) is required: add {name}=… to the URL"
        )
    return value


def describe_invalid_value(model: type[BaseParameters], name: str, value: object) -> str:
    """Return an error message for `value`, which `model` rejected for the parameter `name`."""
    schema = model.model_json_schema()["properties"][name]
    schema = schema.get("anyOf", [schema])[0]  # For an optional field, its non-null type.
    schema = schema.get("items", schema)  # For a list, the type of its items.
    if "maxLength" in schema:
        return (
            f"“{name}” must have at most {schema['maxLength']:,} characters, "
            f"got {len(str(value)):,}"
        )
    if "enum" in schema:
        expected = f"one of {', '.join(filter(None, schema['enum']))}"
    elif "maximum" in schema:
        noun = "a whole number" if schema["type"] == "integer" else "a number"
        expected = f"{noun} from {schema.get('minimum', 0)} to {schema['maximum']}"
    else:
        expected = f"a {schema['type']}"
    return f"“{name}” must be {expected}, got “{value}”"
