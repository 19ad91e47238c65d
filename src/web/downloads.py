"""Send a table as a response: streamed as JSON, CSV or TSV, or whole as an Excel workbook."""

import io
import json
import tempfile
from collections.abc import Iterator, Sequence
from itertools import batched
from pathlib import Path
from typing import Any, override

from fastapi.concurrency import run_in_threadpool
from fastapi.responses import Response, StreamingResponse
from starlette.types import Receive, Scope, Send

from ..data.tables import Table, write_delimited, write_table
from ..errors import MouvanceError
from ..index.query.results import BATCH_SIZE

MEDIA_TYPES = {
    "json": "application/json",
    "csv": "text/csv",
    "tsv": "text/tab-separated-values",
    "txt": "text/plain",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


def build_download_response(
    table: Table, file_stem: str, file_format: str, summary: dict[str, Any]
) -> Response:
    """Return `table` in `file_format`. Only JSON includes `summary`, as keys beside `rows`."""
    if file_format not in MEDIA_TYPES:
        raise MouvanceError(
            f"format={file_format} is available only for a network of poems, at /poemnet"
        )
    media_type = MEDIA_TYPES[file_format]
    if file_format == "json":
        return StreamingResponse(_stream_json(table, summary), media_type=media_type)
    headers = {"Content-Disposition": f'attachment; filename="{file_stem}.{file_format}"'}
    if file_format == "xlsx":
        return _WorkbookResponse(table, headers)
    chunks = _stream_delimited(table, "," if file_format == "csv" else "\t")
    return StreamingResponse(chunks, headers=headers, media_type=media_type)


def _stream_delimited(table: Table, delimiter: str) -> Iterator[str]:
    def format_rows(rows: Sequence[Sequence[Any]]) -> str:
        buffer = io.StringIO()
        write_delimited(buffer, rows[0], rows[1:], delimiter)
        return buffer.getvalue()

    yield format_rows([table.header])
    yield from map(format_rows, batched(table.rows, BATCH_SIZE, strict=False))


def _stream_json(table: Table, summary: dict[str, Any]) -> Iterator[str]:
    yield json.dumps(summary | {"rows": []}, ensure_ascii=False).removesuffix("]}")
    for batch_index, batch in enumerate(batched(table.rows, BATCH_SIZE, strict=False)):
        records = [dict(zip(table.header, row, strict=True)) for row in batch]
        separator = ", " if batch_index else ""
        yield separator + json.dumps(records, ensure_ascii=False)[1:-1]
    yield "]}"


class _WorkbookResponse(Response):
    """Builds its body when it is sent, so that a long table does not hold up other requests."""

    def __init__(self, table: Table, headers: dict[str, str]) -> None:
        super().__init__()
        self._table, self._download_headers = table, headers

    @override
    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        content = await run_in_threadpool(_build_workbook, self._table)
        response = Response(content, 200, self._download_headers, MEDIA_TYPES["xlsx"])
        await response(scope, receive, send)


def _build_workbook(table: Table) -> bytes:
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / "table.xlsx"
        try:
            write_table(path, table.header, table.rows)
        except MouvanceError as error:
            raise MouvanceError(str(error).removeprefix(f"{path}: ")) from error
        return path.read_bytes()
