"""Maps metadata columns to roles (title, year, place, ...), and merges tables into the poems."""

import logging
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import PureWindowsPath

import numpy as np

from ..data.catalogue import MetadataTable
from ..data.documents import Poem
from ..errors import MouvanceError

logger = logging.getLogger(__name__)

# The column names that are recognized for each role, by priority. LOC and COL are SKVR's tags.
DEFAULT_COLUMNS_BY_ROLE = {
    "title": "title otsikko pealkiri",
    "year": "year date vuosi aasta",
    "place": "place_id place place_name parish parish_name loc location locality municipality "
    "town village paikka pitäjä kihelkond",
    "region": "region region_name county county_name province district maakunta maakond",
    "collector": "collector_id collector collector_name col recorder collected_by kerääjä koguja",
    "type": "type_id type types type_name poem_type genre tyyppi runotyyppi tüüp",
}
_YEAR = re.compile(r"(?<!\d)(?!9999)\d{4}(?!\d)|^\d{3}(?=$|-\d\d-)")
_UNKNOWN_DATES = ("", "9999")
# What may follow a poem's number in SKVR: a full stop, and the asterisk of a note.
_NUMBER_SUFFIX = re.compile(r"(?:[. *]|\[\[\W*?\]\])+$")
_MAX_EXAMPLES = 5


class ColumnRoles:
    """The metadata columns that have each role. A poem uses the first in which it has a value.

    `overrides` maps a role to its only column, or to an empty string for no column.
    `preferred_columns` take priority over the other columns of their role.
    """

    def __init__(
        self,
        poems: Sequence[Poem],
        overrides: Mapping[str, str] | None = None,
        preferred_columns: Collection[str] = (),
    ) -> None:
        self._all_columns = list({column: None for poem in poems for column in poem.metadata})
        self.columns_by_role: dict[str, list[str]] = {}
        overrides = {_normalize_name(role): name for role, name in (overrides or {}).items()}
        if unknown_roles := overrides.keys() - DEFAULT_COLUMNS_BY_ROLE.keys():
            raise MouvanceError(
                f"a column's role must be one of {', '.join(DEFAULT_COLUMNS_BY_ROLE)}, "
                f"got “{min(unknown_roles)}”"
            )
        reserved_names = set(map(_normalize_name, overrides.values()))
        for role, default_names in DEFAULT_COLUMNS_BY_ROLE.items():
            if role in overrides:
                names = [_normalize_name(overrides[role])]
            else:
                names = [name for name in default_names.split() if name not in reserved_names]
            columns = [
                column
                for name in names
                for column in self._all_columns
                if _normalize_name(column) == name
            ]
            if overrides.get(role) and not columns:
                raise MouvanceError(
                    f"the poems have no column “{overrides[role]}” to use as {role}; "
                    f"they have {', '.join(self._all_columns) or 'no metadata'}"
                )
            columns.sort(key=lambda column: column not in preferred_columns)
            self.columns_by_role[role] = columns

    def get_value(self, poem: Poem, role: str) -> str:
        """Return the poem's first non-empty value for `role`, ignoring the role's id column."""
        for column in self.columns_by_role[role]:
            if column != f"{role}_id" and (value := poem.metadata.get(column)):
                return value
        return ""

    def get_names(self, poem: Poem, role: str) -> list[str]:
        return _split_values(self.get_value(poem, role))

    def get_ids(self, poem: Poem, role: str) -> list[str]:
        """Return the poem's catalogue ids, or none if it has a name in a higher-priority column."""
        for column in self.columns_by_role[role]:
            if value := poem.metadata.get(column):
                return _split_values(value) if column == f"{role}_id" else []
        return []

    def build_titles(self, poems: Sequence[Poem]) -> list[str]:
        """Return a title for each poem. A title that several poems have is prefixed with the id."""
        titles = [
            " ".join(self.get_value(poem, "title").split()) or _format_citation(poem)
            for poem in poems
        ]
        title_counts = Counter(titles)
        return [
            title if title_counts[title] == 1 else f"{poem.id}: {title}"
            for title, poem in zip(titles, poems, strict=True)
        ]

    def parse_years(self, poems: Sequence[Poem]) -> np.ndarray:
        """Return each poem's year, or 0 if it is unknown."""
        dates = [self.get_value(poem, "year") for poem in poems]
        year_by_date = {
            date: int(match[0]) if (match := _YEAR.search(date)) else 0 for date in set(dates)
        }
        unparsed = [date for date in dates if not year_by_date[date] and date not in _UNKNOWN_DATES]
        if unparsed:
            logger.warning(
                f"Poems left undated because their date contains no year: {len(unparsed):,} "
                f"({_format_examples(unparsed)})"
            )
        return np.array([year_by_date[date] for date in dates], np.int32)

    def log_assignments(self) -> None:
        assignments = [
            f"{' or '.join(columns)} as {role}"
            for role, columns in self.columns_by_role.items()
            if columns
        ]
        if assignments:
            logger.info(f"Using the columns {', '.join(assignments)}")
        assigned = {column for columns in self.columns_by_role.values() for column in columns}
        if unassigned := [column for column in self._all_columns if column not in assigned]:
            logger.info(f"Columns with no role (assign one with --column): {', '.join(unassigned)}")


def merge_metadata(poems: Sequence[Poem], table: MetadataTable) -> list[Poem]:
    """Return the poems with the cells of their rows, which replace fields of the same name."""
    poem_number_by_key = _match_rows_to_poems(poems, list(table.rows))
    if not poem_number_by_key:
        message = (
            f"{table.name} matches none of the poems: "
            f"it has {_format_examples(list(table.rows)) or 'no rows'}, "
            f"and the poems' ids are {_format_examples([poem.id for poem in poems])}"
        )
        if table.is_explicit:
            raise MouvanceError(message)
        logger.warning(f"Ignored a metadata table. {message}")
        return list(poems)

    merged_poems = list(poems)
    for key, poem_number in poem_number_by_key.items():
        row, poem = table.rows[key], merged_poems[poem_number]
        retained = {name: value for name, value in poem.metadata.items() if name.lower() not in row}
        merged_poems[poem_number] = replace(poem, metadata=retained | row)

    if unmatched_keys := [key for key in table.rows if key not in poem_number_by_key]:
        logger.warning(
            f"Rows of {table.name} that match no poem: {len(unmatched_keys):,} "
            f"({_format_examples(unmatched_keys)})"
        )
    matched_poems = set(poem_number_by_key.values())
    unmatched_ids = [poem.id for number, poem in enumerate(poems) if number not in matched_poems]
    if unmatched_ids:
        logger.warning(
            f"Poems with no row in {table.name}: {len(unmatched_ids):,} "
            f"({_format_examples(unmatched_ids)})"
        )
    return merged_poems


def _match_rows_to_poems(poems: Sequence[Poem], keys: list[str]) -> dict[str, int]:
    """Map row keys to poem numbers, omitting the keys that identify no single poem.

    A key is a poem's id. Otherwise it is compared case-insensitively with ids and file names.
    """
    number_by_id = {poem.id: number for number, poem in enumerate(poems)}
    numbers_by_alias: dict[str, list[int]] = {}
    if not number_by_id.keys() >= set(keys):
        for number, poem in enumerate(poems):
            source = PureWindowsPath(poem.source)
            for alias in {poem.id, poem.id + source.suffix, source.name, source.stem}:
                numbers_by_alias.setdefault(alias.casefold(), []).append(number)
    number_by_key = {}
    for key in keys:
        if key in number_by_id:
            number_by_key[key] = number_by_id[key]
            continue
        path = PureWindowsPath(key.casefold())
        candidates = numbers_by_alias.get(path.as_posix()) or numbers_by_alias.get(path.name, [])
        if len(set(candidates)) == 1:
            number_by_key[key] = candidates[0]
    return number_by_key


def _format_citation(poem: Poem) -> str:
    """Return the citation of an untitled poem, such as `SKVR I2 828` or `Kalevala 20`."""
    fields = {key.upper(): value for key, value in poem.metadata.items()}
    work = fields.get("TEOS") or ("SKVR" if poem.id.startswith("skvr") else "")
    if work and "ID" in fields:
        volume, number = fields.get("OSA"), _NUMBER_SUFFIX.sub("", fields["ID"])
        return " ".join(filter(None, (work, volume, number)))
    return poem.id


def _normalize_name(name: str) -> str:
    return "_".join(name.casefold().split())


def _split_values(cell: str) -> list[str]:
    return [value for part in cell.split(";") if (value := " ".join(part.split()))]


def _format_examples(values: Sequence[str]) -> str:
    distinct_values = list(dict.fromkeys(values))
    examples = ", ".join(f"“{value}”" for value in distinct_values[:_MAX_EXAMPLES])
    return f"{examples}, …" if len(distinct_values) > _MAX_EXAMPLES else examples
