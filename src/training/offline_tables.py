"""Tables in an offline W&B run.

Logging a `wandb.Table` creates an artifact, whose files the run references by absolute path, so
`wandb sync` would not find them on another machine. A table is saved as a run file instead, and
referenced in the same way as W&B references its own copy of a `wandb.Table`.
"""

import glob
import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..data.files import replace_atomically


def save_table_file(
    wandb_run: Any, name: str, header: Sequence[str], rows: Sequence[Sequence[Any]]
) -> dict[str, Any]:
    """Save a table as a file of `wandb_run`, and return the value to log for it."""
    table = {"columns": header, "data": rows}
    content = json.dumps(
        table, ensure_ascii=False, separators=(",", ":"), default=np.generic.item
    ).encode()
    digest = hashlib.sha256(content).hexdigest()
    relative_path = f"media/table/{name}_{wandb_run.step}_{digest[:20]}.table.json"
    path = Path(wandb_run.dir, relative_path)
    with replace_atomically(path, is_internal=True) as temporary_path:
        temporary_path.write_bytes(content)
    wandb_run.save(glob.escape(str(path)), wandb_run.dir, policy="end")
    return {
        "_type": "table-file",
        "path": relative_path,
        "sha256": digest,
        "size": len(content),
        "ncols": len(header),
        "nrows": len(rows),
        "log_mode": "IMMUTABLE",
    }
