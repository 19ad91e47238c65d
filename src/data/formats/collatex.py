"""CollateX's JSON: its input format for witnesses, and its output format for alignment tables."""

import json
from collections.abc import Iterable, Sequence
from typing import Any
from unicodedata import normalize

from ...errors import MouvanceError
from ..documents import NORMALIZED, VERSE, Line, Mark, Poem
from ..files import StrPath, open_output


def parse_collatex_witnesses(witnesses: Any, source: str) -> list[Poem]:
    """Convert the `witnesses` value of CollateX's input to poems."""
    try:
        return [
            Poem(str(witness["id"]), _parse_witness_lines(witness), source) for witness in witnesses
        ]
    except (KeyError, TypeError, AttributeError) as error:
        raise MouvanceError(
            f"{source}: expected CollateX's witnesses, each with an id and content or tokens"
        ) from error


def _parse_witness_lines(witness: dict[str, Any]) -> list[Line]:
    """Return a witness's lines. Each explicit token is one line, so that it remains one word."""
    if "tokens" not in witness:
        texts = map(str.strip, normalize("NFC", witness["content"]).splitlines())
        return [Line(pos, text) for pos, text in enumerate(texts, 1) if text]
    lines = []
    for pos, token in enumerate(witness["tokens"], 1):
        text = normalize("NFC", token["t"]).strip()
        normalized = normalize("NFC", str(token.get("n", text))).strip()
        lines.append(Line(pos, text, VERSE, "", (Mark(0, len(text), NORMALIZED, normalized),)))
    return lines


def write_collatex_table(
    path: StrPath | None,
    witness_ids: Sequence[str],
    columns: Iterable[Iterable[list[dict[str, Any]] | None]],
) -> None:
    """Write an alignment table as CollateX for Python does.

    `columns` has one column per witness. A cell is a list of tokens, or None for a gap.
    """
    with open_output(path) as file:
        file.write('{"table": [')
        for index, (witness_id, column) in enumerate(zip(witness_ids, columns, strict=True)):
            cells = [cell and [token | {"_sigil": witness_id} for token in cell] for cell in column]
            file.write(", " * (index > 0) + json.dumps(cells, ensure_ascii=False))
        file.write(f'], "witnesses": {json.dumps(witness_ids, ensure_ascii=False)}}}\n')
