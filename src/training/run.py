"""One training or evaluation run: its directory, its settings and its Weights & Biases tracker."""

import glob
import json
import logging
import os
import re
import shlex
import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from ..data.files import open_output, shorten_paths
from ..errors import MouvanceError
from .offline_tables import save_table_file
from .settings import check_setting

logger = logging.getLogger(__name__)

# An absolute path as the value of an override, or as an element of that value.
_ABSOLUTE_PATH = re.compile(r"""(?<=[=\[,:'"])(?:/(?!/)|[A-Za-z]:[\\/])[^'",\]}]+""")
_RANK_VARIABLES = ("RANK", "LOCAL_RANK", "NODE_RANK", "SLURM_PROCID")


def get_override_key(override: str) -> str:
    """Return the key of a Hydra override, with dots in place of a group's slashes."""
    return override.partition("=")[0].lstrip("+~").replace("/", ".")


@dataclass
class LoggerSettings:
    mode: str
    project: str
    entity: str | None
    group: str | None
    tags: list[str]

    def __post_init__(self) -> None:
        is_valid = self.mode in ("offline", "online", "disabled")
        check_setting("logger.mode", self.mode, is_valid, "offline, online or disabled")


@dataclass
class Run:
    """The argument of a model's `train` method and of a task's `evaluate` method.

    Attributes:
        directory: The output directory.
        settings: The validated settings, with an attribute for each top-level key of the config.
        config: The same settings as nested dictionaries.
        command: The command line that repeats the run.
        job: "train" or "evaluate".
        identifier: The ID of the W&B run.
        overrides: The Hydra overrides as the user gave them.
        launchers: Lightning's launchers of DDP processes, which are stopped with this process.
        is_trial: Whether the run is a trial of a hyperparameter search.
    """

    directory: Path
    settings: Any
    config: dict[str, Any]
    command: str
    job: str
    identifier: str
    overrides: Sequence[str] = ()
    launchers: list[Any] = field(default_factory=list)
    is_trial: bool = False

    def reject_overrides(self, *settings: str, reason: str) -> None:
        """Reject overrides that would have no effect.

        Args:
            *settings: The keys of the settings, or of groups of settings.
            reason: Why they have no effect, as a clause for the error message.

        Raises:
            MouvanceError: If the user overrode one of `settings`.
        """
        for override in self.overrides:
            key = get_override_key(override)
            if any(key == name or key.startswith(f"{name}.") for name in settings):
                raise MouvanceError(f"{override} has no effect here, because {reason}; remove it")

    @property
    def public_command(self) -> str:
        """`command` with each absolute path shortened, for a file that may be published."""
        paths = _ABSOLUTE_PATH.findall("'".join(arguments := shlex.split(self.command)))
        short_paths = dict(zip(paths, shorten_paths(paths), strict=True))
        return shlex.join(
            _ABSOLUTE_PATH.sub(lambda match: short_paths[match[0]], argument)
            for argument in arguments
        )

    @property
    def is_main_process(self) -> bool:
        """Whether this is rank 0. The other processes of distributed training write no files."""
        return all(os.environ.get(name, "0") == "0" for name in _RANK_VARIABLES)

    def data[T](self, kind: type[T]) -> T:
        """Return the `data` settings, after checking their class.

        Args:
            kind: The class that the model or task reads, such as `LemmaCorpus`.

        Returns:
            The settings.

        Raises:
            MouvanceError: If `data=` selected a corpus of another class.
        """
        if not isinstance(data := self.settings.data, kind):
            actual = "none" if data is None else f"a {type(data).__name__}"
            raise MouvanceError(
                f"data= must select a {kind.__name__}, got {actual}; --help lists the choices"
            )
        return data

    @cached_property
    def tracker(self) -> Any:
        """The W&B run. It starts on first use, so that invalid input leaves no record."""
        settings: LoggerSettings = self.settings.logger
        is_online = settings.mode == "online"
        if not is_online:
            # By default W&B sends telemetry even offline, and writes to the home directory.
            os.environ["WANDB_ERROR_REPORTING"] = "false"
            for name in ("WANDB_CACHE_DIR", "WANDB_DATA_DIR"):
                os.environ[name] = str(self.directory.absolute() / "wandb/cache")
        import wandb

        try:
            return wandb.init(
                mode=settings.mode if self.is_main_process else "disabled",  # type: ignore[arg-type]
                project=settings.project,
                entity=settings.entity,
                group=settings.group,
                tags=settings.tags,
                job_type=self.job,
                id=self.identifier,
                resume="allow" if is_online else None,
                dir=self.directory.absolute(),  # W&B's service has its own working directory.
                config=self.config,
                settings=wandb.Settings(console="off", silent=not is_online),
            )
        except wandb.Error as error:
            raise MouvanceError(f"Weights & Biases: {error}") from error

    def log(self, values: Mapping[str, Any]) -> None:
        """Log metrics to W&B.

        Args:
            values: The value of each metric, by name.
        """
        self.tracker.log(dict(values))

    def log_table(self, name: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        """Log a table to W&B. Rows beyond W&B's limit are left out, with a warning.

        Args:
            name: The table's name.
            header: The column names.
            rows: The rows, each with one value per column.
        """
        if self.settings.logger.mode == "disabled":
            return
        import wandb

        data = [list(row) for row in rows]
        if len(data) > (max_row_count := wandb.Table.MAX_ROWS):
            logger.warning(
                f"The table {name} has {len(data):,} rows; only the first {max_row_count:,} are "
                "logged to W&B, which is its limit"
            )
            del data[max_row_count:]
        if self.tracker.offline:
            self.log({name: save_table_file(self.tracker, name, header, data)})
        else:
            self.log({name: wandb.Table(columns=list(header), data=data, allow_mixed_types=True)})

    def log_image(self, name: str, path: Path) -> None:
        """Log an image to W&B.

        Args:
            name: The image's name.
            path: The image file.
        """
        import wandb

        self.log({name: wandb.Image(str(path))})

    def log_model(self, directory: Path) -> None:
        """Log a model to W&B: as an artifact, or offline as files, which have no absolute path.

        Args:
            directory: The model directory.
        """
        if self.tracker.offline:
            copy = shutil.copytree(directory, Path(self.tracker.dir, "model"), dirs_exist_ok=True)
            self.tracker.save(Path(glob.escape(str(copy)), "*"), self.tracker.dir, policy="end")
        else:
            self.tracker.log_artifact(str(directory), name=f"model-{self.identifier}", type="model")

    def write_json(self, name: str, value: Any) -> None:
        """Write a JSON file in the run's directory, atomically.

        Args:
            name: The file name.
            value: The contents.
        """
        with open_output(self.directory / name, is_internal=True) as file:
            json.dump(value, file, ensure_ascii=False, indent=2)

    def finish_tracking(self, has_failed: bool) -> None:
        """End the W&B run, if it was started.

        Args:
            has_failed: Whether to mark the run as failed.
        """
        if "tracker" in vars(self):
            self.tracker.finish(exit_code=int(has_failed))
