"""Detecting Slurm jobs, and stopping or requeueing a run when it receives a signal."""

import hashlib
import logging
import os
import signal
import subprocess
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import FrameType

from ..errors import MouvanceError

logger = logging.getLogger(__name__)

MAX_TIMEOUT_REQUEUES = 20  # How many times submitit requeues a job that reaches its time limit.
_SIGNAL_EXIT_STATUS_BASE = 128  # By shell convention, signal N gives the exit status 128 + N.


def is_slurm_job() -> bool:
    return "SLURM_JOB_ID" in os.environ or "SLURM_NTASKS" in os.environ


def was_requeued() -> bool:
    return os.environ.get("SLURM_RESTART_COUNT", "0") != "0"


def get_run_name(overrides: Sequence[str]) -> str | None:
    """Return a directory name that is the same for all tasks and restarts of the Slurm job.

    The name includes a hash of `overrides`, because one job script may train several models.
    Return None outside Slurm.
    """
    if "SLURM_JOB_ID" not in os.environ:
        return None
    overrides_hash = hashlib.sha256("\0".join(overrides).encode()).hexdigest()[:8]
    return f"slurm-{os.environ['SLURM_JOB_ID']}-{overrides_hash}"


def get_task_count() -> int:
    """Return the number of copies of this command that srun started, or 1 if it started none."""
    environment = os.environ
    is_batch_step = environment.get("ENVIRONMENT") == "BATCH" and "SLURM_STEP_ID" not in environment
    is_interactive_shell = environment.get("SLURM_JOB_NAME") in ("bash", "interactive")
    if is_batch_step or is_interactive_shell or "SLURM_PROCID" not in environment:
        return 1
    return int(environment.get("SLURM_NTASKS", 1))


def check_task_count(device_count: int, node_count: int) -> None:
    """Raise MouvanceError unless srun started one task per device.

    A single task on a single node is also valid, because it launches the other processes itself.
    """
    task_count = get_task_count()
    if not is_slurm_job() or (task_count == 1 and node_count == 1):
        return
    tasks_per_node = os.environ.get("SLURM_NTASKS_PER_NODE")
    if task_count != device_count * node_count or tasks_per_node != str(device_count):
        raise MouvanceError(
            f"trainer.devices={device_count} and trainer.num_nodes={node_count} require srun "
            f"--nodes={node_count} --ntasks-per-node={device_count}, and Slurm has started "
            f"{task_count} in total, with --ntasks-per-node={tasks_per_node or 'unset'}"
        )


@contextmanager
def handle_stop_signals(run_directory: Path, is_main_process: bool) -> Iterator[None]:
    """Exit with a non-zero status on SIGTERM. In a Slurm job, also requeue and exit on SIGUSR1.

    A handler that is already installed, such as submitit's, is not replaced.
    """
    initial_checkpoint_time = _find_last_checkpoint_time(run_directory)

    def stop_run(signal_number: int, frame: FrameType | None) -> None:
        signal.signal(signal_number, signal.SIG_IGN)
        if is_main_process:
            hint = "No checkpoint has been saved."
            if _find_last_checkpoint_time(run_directory):
                hint = f"To resume from the last epoch, add: resume=true output_dir={run_directory}"
            logger.info(f"Stopped by {signal.Signals(signal_number).name}. {hint}")
        raise SystemExit(_SIGNAL_EXIT_STATUS_BASE + signal_number)

    def requeue_job(signal_number: int, frame: FrameType | None) -> None:
        if not is_main_process:
            return
        # Without this check, a job whose time limit is shorter than an epoch would requeue forever.
        if _find_last_checkpoint_time(run_directory) != initial_checkpoint_time:
            job_id = os.environ["SLURM_JOB_ID"]
            if subprocess.run(["scontrol", "requeue", job_id]).returncode == 0:
                logger.info(f"Requeued job {job_id}, which will resume from its last epoch")
                raise SystemExit(_SIGNAL_EXIT_STATUS_BASE + signal_number)
        stop_run(signal_number, frame)

    handlers = {signal.SIGTERM: stop_run}
    if "SLURM_JOB_ID" in os.environ:
        handlers[signal.SIGUSR1] = requeue_job
    is_main_thread = threading.current_thread() is threading.main_thread()
    handled_signals = [
        signal_number
        for signal_number in handlers
        if is_main_thread and signal.getsignal(signal_number) == signal.SIG_DFL
    ]
    for signal_number in handled_signals:
        signal.signal(signal_number, handlers[signal_number])
    try:
        yield
    finally:
        for signal_number in handled_signals:
            signal.signal(signal_number, signal.SIG_DFL)


def _find_last_checkpoint_time(run_directory: Path) -> int | None:
    """Return the modification time of the newest checkpoint of any of the run's networks."""
    paths = run_directory.glob("checkpoints/**/last.ckpt")
    return max(
        (path.stat().st_mtime_ns for path in paths if ".partial-" not in path.parent.name),
        default=None,
    )
