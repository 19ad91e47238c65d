"""Reading an editor's table of rules, with or without a header."""

import logging
import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ...align.corrections import Paths
from ...data.files import StrPath, read_lines
from ...data.formats.delimited import parse_delimited_rows
from ...data.formats.table_reading import (
    MAX_HEADER_LINE_NUMBER,
    WORKBOOK_EXTENSIONS,
    read_table,
    read_workbook_rows,
)
from ...errors import MouvanceError

logger = logging.getLogger(__name__)

# The accepted names of each field's column, as `_normalize_name` returns them.
_COLUMN_PATTERNS = {
    "form": "form|reading|word|text|token|from|original|orig|source|written|as written|find|old"
    "|spelling|variant|rdg|raw|(?:form|reading|word) ?[a1]|diplomatic|manuscript reading",
    "regular_form": "(?:regular|normal|standard)(?:i[sz](?:ed?|ation))?(?: to| as)?|reg|norm|to|as"
    "|target|lemma|lem|replace(?:ment| with| by)?|new|same as|read as|equals|equivalent"
    "|(?:form|reading|word) ?[b2]",
    "place": "place|citation|cite|location|locus|reference|ref|where|at|passage|label|position|pos"
    "|book|poem|chapter|section|paragraph|stanza|verse|line",
    "scope": "scope",
    "witness": "witness(?:es)?|wit|sigl(?:um|a)|manuscripts?|mss?",
    "kind": "kind|type|decision|action|rule|class|category|relation",
    "note": "notes?|comments?|remarks?|reason|description|id|count",
}
_NAME_SUFFIX = re.compile(r" (?:form|reading|word|spelling|text|number|id)$")
_SPELLING_KIND = re.compile(
    r"|spelling.*|orthograph.*|regulari[sz].*|normali[sz].*|same|equal|ignore|itacism|abbreviation"
    r"|accents?|punctuation|nomen sacrum|word division|accidental|insignificant"
)
_VARIANT_KIND = re.compile(r"(?:real )?variant|substantive.*|significant|distinct|different|keep")
_GLOBAL_SCOPE = re.compile(r"|\*|-|all|any|always|everywhere|throughout|global(?:ly)?|passim")
_LOCAL_SCOPE = re.compile(r"local|here|once|place|one place")
_ARROW = re.compile(r"(?<=[^\s=-])\s*(?:[-=]+>|→|[>=])\s*(?=\S)")
_COLUMN_GAP = re.compile(" {2,}")
_TRAILING_COMMENT = re.compile(r"(?:^|\s+)#.*")

type _NumberedRows = list[tuple[int, list[str]]]
type _Fields = Mapping[str, list[str]]  # The cells of one rule, by key of `_COLUMN_PATTERNS`.


class Rule(NamedTuple):
    """One row of a table of rules.

    Attributes:
        form: The word or words as written. Alternatives are separated by commas.
        regular_form: The word or words with which `form` is compared.
        is_spelling: Whether the two differ only in spelling. Otherwise they are variants.
        citation: The lines in which the rule applies, or "" for all.
        witness_ids: The witnesses in which `form` is looked for, or () for all.
        location: The rule's file and line, for messages.
    """

    form: str
    regular_form: str
    is_spelling: bool
    citation: str
    witness_ids: tuple[str, ...]
    location: str


def read_rules(
    paths: Paths, witness_aliases: Mapping[str, Sequence[str]], encoding: str = "utf-8"
) -> tuple[Rule, ...]:
    """Return the rules of all files. `witness_aliases` has the witness ids that a name means."""
    rules: dict[object, Rule] = {}
    for path in [paths] if isinstance(paths, str | os.PathLike) else paths:
        records = list(_read_fields(path, witness_aliases, encoding))
        if not records:
            logger.warning(f"{path} contains no rules")
        for line_number, fields in records:
            rule = _build_rule(fields, witness_aliases, f"{path}, line {line_number}")
            forms = frozenset((rule.form, rule.regular_form))
            earlier_rule = rules.setdefault((forms, rule.citation, rule.witness_ids), rule)
            if earlier_rule.is_spelling != rule.is_spelling:
                raise MouvanceError(
                    f"{rule.location}: this rule contradicts the one in {earlier_rule.location}"
                )
    return tuple(rules.values())


def _read_fields(
    path: StrPath, witness_names: Collection[str], encoding: str
) -> Iterator[tuple[int, _Fields]]:
    rows = _read_rows(path, encoding)
    for row_index, (_, cells) in enumerate(rows[:MAX_HEADER_LINE_NUMBER]):
        names = [" ".join(cell.lower().split()) for cell in cells if cell]
        if {"witness_a", "word_a", "decision"} <= set(names):
            raise MouvanceError(f"{path} is a corrections file; pass it to --corrections")
        if column_fields := _parse_header(path, names):
            for line_number, title_cells in rows[:row_index]:
                if sum(map(bool, title_cells)) > 1:
                    logger.warning(
                        f"{path}, line {line_number}: skipped, as it is above the header"
                    )
            for line_number, record in read_table(path, names, encoding):
                if not _is_comment(list(record.values())):
                    yield line_number, _group_cells(column_fields, [record[name] for name in names])
            return
    rows = [(number, _split_typed_cells(cells)) for number, cells in rows]
    column_fields = _infer_fields([cells for _, cells in rows], witness_names)
    if rows and not {"form", "regular_form"} <= set(column_fields):
        raise MouvanceError(
            f"{path}: expected the columns form and regular_form, or two columns of words"
        )
    if "" in column_fields:
        raise MouvanceError(
            f"{path}: the meaning of column {column_fields.index('') + 1} is ambiguous; add a "
            "header with the names form, regular_form, place, witness, kind or note"
        )
    for line_number, cells in rows:
        yield line_number, _group_cells(column_fields, cells)


def _read_rows(path: StrPath, encoding: str) -> _NumberedRows:
    """Return the stripped cells of the rows that are neither blank nor comments."""
    if Path(path).suffix.lower() in WORKBOOK_EXTENSIONS:
        rows = list(enumerate(read_workbook_rows(path), 1))
    else:
        lines = list(read_lines(path, encoding))
        rows = list(parse_delimited_rows(path, lines, _select_delimiter(lines))) if lines else []
    stripped_rows = ((number, [cell.strip() for cell in cells]) for number, cells in rows)
    return [
        (number, cells) for number, cells in stripped_rows if any(cells) and not _is_comment(cells)
    ]


def _select_delimiter(lines: list[str]) -> str:
    """Return the column delimiter. In lines such as `a, b -> c`, a comma separates alternatives."""
    lines = [line for line in lines if _TRAILING_COMMENT.sub("", line).strip()]
    if any("\t" in line for line in lines) or all(map(_ARROW.search, lines)):
        return "\t"
    return max("\t;,", key=lambda delimiter: sum(delimiter in line for line in lines))


def _split_typed_cells(cells: list[str]) -> list[str]:
    """Drop a trailing comment, and split `cells` at arrows and at spaces in place of tabs."""
    text = "\t".join([_ARROW.sub("\t", cells[0], count=1), *cells[1:]])
    text = _TRAILING_COMMENT.sub("", text)
    if len(cells) == 1:
        text = _COLUMN_GAP.sub("\t", text)
    return text.split() if "\t" not in text and len(text.split()) == 2 else text.split("\t")


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith("#")


def _normalize_name(name: str) -> str:
    return _NAME_SUFFIX.sub("", re.sub(r"[\W_]+", " ", name).strip())


def _parse_header(path: StrPath, names: list[str]) -> list[str]:
    """Return the field of each of `names`, or [] if they are not a header."""
    fields: list[str] = []
    for name in map(_normalize_name, names):
        matches = (key for key, pattern in _COLUMN_PATTERNS.items() if re.fullmatch(pattern, name))
        field = next(matches, "")
        # Of two columns such as `reading` and `spelling`, the second is the regular form.
        fields.append("regular_form" if field == "form" and "form" in fields else field)
    # A rule such as `to, too, spelling` resembles a header with an unknown column.
    is_rule = "" in fields and not {"spelling", "variant"}.isdisjoint(names[2:])
    if "form" not in fields or "regular_form" not in fields or is_rule:
        return []
    if fields.count("regular_form") > 1:
        raise MouvanceError(
            f"{path}: more than two of the columns {', '.join(names)} hold forms; keep one named "
            "form and one named regular_form"
        )
    if unknown_names := [name for name, field in zip(names, fields, strict=True) if not field]:
        logger.warning(
            f"{path}: ignored the columns {', '.join(unknown_names)}; the known columns are form, "
            "regular_form, place, witness, kind and note"
        )
    return fields


def _infer_fields(rows: list[list[str]], witness_names: Collection[str]) -> list[str]:
    """Return the field of each column of a table without a header, or "" if it is ambiguous."""
    columns = [
        [cells[index] for cells in rows if index < len(cells) and cells[index]]
        for index in range(max(map(len, rows), default=0))
    ]
    has_only_forms = sum(map(bool, columns)) <= 2
    form_fields = iter(("form", "regular_form"))

    def infer_field(cells: list[str]) -> str:
        values = [cell.lower() for cell in cells]
        if not cells:
            return "note"
        if has_only_forms:
            return next(form_fields)
        if all(_SPELLING_KIND.fullmatch(one) or _VARIANT_KIND.fullmatch(one) for one in values):
            return "kind"
        if all(
            set(_split_witness_names(cell, witness_names)) <= set(witness_names) for cell in cells
        ):
            return "witness"
        if all(re.search(r"\d", one) or _GLOBAL_SCOPE.fullmatch(one) for one in values):
            return "place"
        return next(form_fields, "")

    return list(map(infer_field, columns))


def _group_cells(column_fields: list[str], cells: list[str]) -> _Fields:
    fields: dict[str, list[str]] = {field: [] for field in ("", *_COLUMN_PATTERNS)}
    for field, cell in zip(column_fields, cells, strict=False):
        fields[field] += [cell.strip()] if cell.strip() else []
    return fields


def _split_witness_names(cell: str, witness_names: Collection[str]) -> list[str]:
    """Split `cell` at commas and semicolons, and at spaces that are not part of a known name."""
    parts = [cell] if cell in witness_names else map(str.strip, re.split("[,;]", cell))
    return [name for part in parts for name in ([part] if part in witness_names else part.split())]


def _build_rule(
    fields: _Fields, witness_aliases: Mapping[str, Sequence[str]], location: str
) -> Rule:
    for field in ("form", "regular_form"):
        if not fields[field]:
            raise MouvanceError(f"{location}: {field} is empty; a rule needs two forms")
    kind = " ".join(fields["kind"]).lower()
    is_spelling = not _VARIANT_KIND.fullmatch(kind)
    if is_spelling and not _SPELLING_KIND.fullmatch(kind):
        raise MouvanceError(f"{location}: kind must be spelling or variant, got {kind!r}")
    places = [cell for cell in fields["place"] if not _GLOBAL_SCOPE.fullmatch(cell.lower())]
    scope = "".join(fields["scope"])
    if _LOCAL_SCOPE.fullmatch(scope.lower()):
        if not places:
            raise MouvanceError(f"{location}: scope is {scope!r}, but place is empty")
    elif scope:
        places = [] if _GLOBAL_SCOPE.fullmatch(scope.lower()) else places or [scope]
    witness_ids = [
        witness_id
        for cell in fields["witness"]
        if cell in witness_aliases or not _GLOBAL_SCOPE.fullmatch(cell.lower())
        for name in _split_witness_names(cell, witness_aliases)
        for witness_id in witness_aliases.get(name, [name])
    ]
    forms = fields["form"][0], fields["regular_form"][0]
    return Rule(*forms, is_spelling, ".".join(places), tuple(witness_ids), location)
