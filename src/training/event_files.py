"""Converting the records and CSV logs of runs to TensorBoard's event files."""

import html
import logging
import os
import re
import shutil
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.plugins.hparams.summary_v2 import hparams_pb
from tensorboard.plugins.text.summary_v2 import text_pb
from tensorboard.summary.writer.record_writer import RecordWriter

from ..errors import MouvanceError
from .curves import read_stage_curves
from .records import LAYER_ACCURACY, RECORD_FILE, read_card_scores
from .sweeps import (
    SEED,
    RecordedRun,
    add_differing_seeds,
    find_differing_settings,
    find_run_directories,
    format_labels,
    format_value,
)

logger = logging.getLogger(__name__)

MAX_NAME_BYTES = 240  # A run's name is a file name, which most file systems limit to 255 bytes.
_EVENT_FILE = "events.out.tfevents"
_UNSAFE_FILE_NAME_CHARACTER = re.compile(r'[\\/:*?"<>|\x00-\x1f]')


class EventExporter:
    """Keeps `log_directory` up to date with the runs in `directories`, which are only read."""

    def __init__(self, directories: Sequence[Path], log_directory: Path) -> None:
        self.directories = [directory.resolve() for directory in directories]
        self.log_directory = log_directory
        self._file_states: dict[str, list[tuple[int, int]]] = {}  # By run name.
        self._reported_errors: set[str] = set()

    def export_runs(self) -> int:
        """Write the events of each run that is new or has changed, and return the run count."""
        runs = list(self._read_runs())
        settings_by_run = add_differing_seeds(find_differing_settings(runs), runs)
        names = _build_run_names(runs, format_labels(settings_by_run))
        for name in self._file_states.keys() - set(names):
            shutil.rmtree(self.log_directory / name, ignore_errors=True)
            del self._file_states[name]
        for name, run, settings in zip(names, runs, settings_by_run, strict=True):
            try:
                if (state := _read_file_state(run.directory)) != self._file_states.get(name):
                    self._append_events(name, list(_build_events(name, run, settings)))
                    self._file_states[name] = state
            except (MouvanceError, OSError) as error:
                self._report_error(error)
        return len(runs)

    def _read_runs(self) -> Iterator[RecordedRun]:
        paths = (path for root in self.directories for path in find_run_directories(root))
        for path in dict.fromkeys(paths):
            try:
                yield RecordedRun.read(path)
            except MouvanceError as error:
                self._report_error(error)

    def _append_events(self, name: str, events: Sequence[Event]) -> None:
        (self.log_directory / name).mkdir(exist_ok=True)
        with (self.log_directory / name / _EVENT_FILE).open("ab") as file:
            writer = RecordWriter(file)
            for event in events:
                writer.write(event.SerializeToString())

    def _report_error(self, error: Exception) -> None:
        if str(error) not in self._reported_errors:
            self._reported_errors.add(str(error))
            logger.warning(f"Left out a run: {error}")


def _build_run_names(runs: Sequence[RecordedRun], labels: Sequence[str]) -> list[str]:
    """Return a distinct file name for each run, such as `0 chunk=1 seed=1`."""
    if not runs:
        return []
    root = os.path.commonpath([run.directory.parent for run in runs])
    names: dict[str, None] = {}
    for index, (run, label) in enumerate(zip(runs, labels, strict=True)):
        name = _UNSAFE_FILE_NAME_CHARACTER.sub("_", f"{run.directory.relative_to(root)} {label}")
        name = name.encode()[:MAX_NAME_BYTES].decode(errors="ignore").strip()
        names[f"{name} ({index})" if name in names else name] = None
    return list(names)


def _read_file_state(directory: Path) -> list[tuple[int, int]]:
    """Return the modification time and the size of each file from which events are built."""
    paths = [directory / RECORD_FILE, *directory.glob("model"), *directory.glob("logs/**/*.csv")]
    return [(status.st_mtime_ns, status.st_size) for status in map(Path.stat, sorted(paths))]


def _build_events(name: str, run: RecordedRun, settings: dict[str, Any]) -> Iterator[Event]:
    now = time.time()  # The logs have no times.
    yield Event(wall_time=now, file_version="brain.Event:2")
    # On this event, TensorBoard discards what it has already read of the run.
    yield Event(wall_time=now, step=0, session_log=SessionLog(status=SessionLog.START))
    hyperparameters = {
        key: value if isinstance(value, int | float) else format_value(value)
        for key, value in (settings | {SEED: run.settings[SEED]}).items()
    }
    yield Event(wall_time=now, summary=hparams_pb(hyperparameters, trial_id=name))
    lines = [run.command, "", *(f"{k}: {format_value(v)}" for k, v in run.settings.items())]
    text = html.escape("\n".join(lines))
    yield Event(wall_time=now, summary=text_pb("settings", f"<pre>{text}</pre>"))
    curves = {
        f"{stage or 'network'}/{metric}": curve
        for stage, stage_curves in read_stage_curves(run.directory).items()
        for metric, curve in stage_curves.items()
    }
    for metric, score in read_card_scores(run.directory).items():
        # HParams shows the metrics that come first in alphabetical order.
        curves[f"{'final' if LAYER_ACCURACY.fullmatch(metric) else 'scores'}/{metric}"] = {0: score}
    for tag, curve in curves.items():
        for step, value in sorted(curve.items()):
            summary = Summary(value=[Summary.Value(tag=tag, simple_value=value)])
            yield Event(wall_time=now, step=step, summary=summary)
