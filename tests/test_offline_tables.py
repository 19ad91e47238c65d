"""An offline table is stored and referenced in the format that W&B itself writes."""

from pathlib import Path

import numpy as np
import wandb

from mouvance.training.offline_tables import save_table_file


def test_file_and_reference_match_those_of_a_wandb_table(tmp_path, monkeypatch):
    monkeypatch.setenv("WANDB_ERROR_REPORTING", "false")
    for name in ("WANDB_CACHE_DIR", "WANDB_DATA_DIR"):
        monkeypatch.setenv(name, str(tmp_path))
    header, rows = ["form", "count", "score"], [["šoaressa", np.int64(2), np.float32(0.5)]]
    rows += [["ia", 1, None], ["on", 0, float("nan")]]
    with wandb.init(mode="offline", dir=tmp_path) as wandb_run:
        reference = save_table_file(wandb_run, "examples", header, rows)
        wandb_run.log({"expected": wandb.Table(columns=header, data=rows), "examples": reference})
        expected, actual = dict(wandb_run.summary["expected"]), dict(wandb_run.summary["examples"])
        expected_table, actual_table = (
            Path(wandb_run.dir, value.pop("path")).read_text("utf-8")
            for value in (expected, actual)
        )
    assert actual_table == expected_table
    assert actual == {key: value for key, value in expected.items() if "artifact" not in key}
