"""The shared training loop: the run directory, W&B tracking, signals and Slurm."""

import os
import signal
from dataclasses import dataclass
from pathlib import Path

import pytest
import pytorch_lightning as pl
import torch

import mouvance
from mouvance import MouvanceError
from mouvance.training import loop, slurm


class IdentityRegression(pl.LightningModule):
    """Fits y = x in epochs of four steps. Raises the signal $SEND at the step $AT_STEP."""

    def __init__(self, settings):
        super().__init__()
        self.linear, self.settings = torch.nn.Linear(1, 1), settings

    def training_step(self, x):
        if (name := os.environ.get("SEND")) and self.global_step == int(os.environ["AT_STEP"]):
            signal.raise_signal(signal.Signals[name])
        return (self.linear(x) - x).square().mean()

    def validation_step(self, x):
        self.log("score", float(self.global_step))

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), self.settings.rate)

    def train_dataloader(self):
        return torch.utils.data.DataLoader(torch.ones(4, 1))

    val_dataloader = train_dataloader


@dataclass
class ToyModel:
    rate: float = 0.1

    def train(self, run):
        loop.begin(run)
        trainer = loop.fit(run, IdentityRegression(self), None, "score")
        (run.directory / "model").mkdir(exist_ok=True)
        (run.directory / "model/from.txt").write_text(Path(trainer.ckpt_path or "scratch").name)
        run.log_table("examples", ["form"], [["ia"]])
        run.log_model(run.directory / "model")


@pytest.fixture
def train_toy_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(loop, "ToyModel", ToyModel, raising=False)
    monkeypatch.setattr(loop, "plot_curves", lambda directory: None)
    monkeypatch.setattr(os, "environ", os.environ.copy())
    toy_overrides = ["~model", "+model={_target_:mouvance.training.loop.ToyModel,rate:0.1}"]
    limits = ["trainer.max_epochs=3", "trainer.precision=32-true", "logger=disabled"]
    return lambda *overrides: mouvance.train(*toy_overrides, *limits, *overrides)


def read_resume_source(model):
    return (model / "from.txt").read_text()


def test_model_directory_without_run_record_is_not_overwritten(train_toy_model):
    Path("out/model").mkdir(parents=True)
    with pytest.raises(MouvanceError, match=r"contains model but no run\.json"):
        train_toy_model("output_dir=out")
    assert [path.name for path in Path("out").iterdir()] == ["model"]


def test_divergence_raises_error_and_saves_nothing(train_toy_model):
    with pytest.raises(MouvanceError, match="diverged"):
        train_toy_model("model.rate=1e30", "output_dir=out")
    assert not [*Path("out").glob("model"), *Path("out").rglob("*.ckpt")]


def test_override_without_effect_is_rejected(train_toy_model):
    train_toy_model("output_dir=out")
    train_toy_model("output_dir=out", "resume=true", "seed=3435", "data=sample")
    for override in ("seed=1", "data=geste", "model.rate=1"):
        with pytest.raises(MouvanceError, match=f"{override} has no effect on a resumed run"):
            train_toy_model("output_dir=out", "resume=true", override)
    with pytest.raises(MouvanceError, match="chunk=2 has no effect"):
        train_toy_model("chunk=2")
    with pytest.raises(MouvanceError, match=r"dev_fraction=0\.2 has no effect"):
        train_toy_model("data=geste", "data.dev_fraction=0.2")


def test_sigterm_exits_with_143_and_logs_resume_command(train_toy_model, capsys):
    os.environ |= {"SEND": "SIGTERM", "AT_STEP": "6"}
    with pytest.raises(SystemExit, match="143"):
        train_toy_model("output_dir=out")
    assert "resume=true output_dir=out" in capsys.readouterr().err
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL


@pytest.mark.parametrize(
    ("step", "expected_commands"), [(6, [["scontrol", "requeue", "7"]]), (1, [])]
)
def test_job_is_requeued_only_after_new_checkpoint(
    train_toy_model, monkeypatch, step, expected_commands
):
    commands = []
    completed_process = slurm.subprocess.CompletedProcess([], 0)
    monkeypatch.setattr(
        slurm.subprocess, "run", lambda command: commands.append(command) or completed_process
    )
    os.environ |= {
        "SLURM_JOB_ID": "7",
        "SLURM_NTASKS": "1",
        "SEND": "SIGUSR1",
        "AT_STEP": f"{step}",
    }
    with pytest.raises(SystemExit, match="138"):
        train_toy_model()
    assert commands == expected_commands
    os.environ |= {"SLURM_RESTART_COUNT": "1", "SEND": ""}
    model = train_toy_model()
    assert read_resume_source(model) == ("last.ckpt" if expected_commands else "scratch")
    assert list(Path("outputs/train").iterdir()) == [model.parent]


def test_new_run_ignores_stale_hpc_checkpoint(train_toy_model):
    os.environ |= {"SLURM_JOB_ID": "7", "SLURM_NTASKS": "1"}
    train_toy_model("output_dir=out")
    Path("out/checkpoints/last.ckpt").rename("out/hpc_ckpt_1.ckpt")
    assert read_resume_source(train_toy_model("output_dir=out")) == "scratch"


def test_slurm_task_count_must_be_one_or_match_devices(train_toy_model):
    os.environ |= {"SLURM_JOB_ID": "7", "SLURM_NTASKS": "1", "SLURM_PROCID": "0"}
    assert not loop.select_cluster_environment()[0].creates_processes_externally
    os.environ |= {"SLURM_NTASKS": "4", "SLURM_NTASKS_PER_NODE": "4"}
    with pytest.raises(MouvanceError, match="--ntasks-per-node=2, and Slurm has started 4"):
        train_toy_model("trainer.devices=2")


def test_offline_run_stores_model_as_files_without_artifact(train_toy_model):
    train_toy_model("logger=offline", "output_dir=out")
    (run,) = Path("out/wandb").glob("offline-*")
    copy, (table,) = run / "files/model/from.txt", run.glob("files/media/table/*")
    assert copy.read_text() == "scratch" and not copy.is_symlink() and "ia" in table.read_text()
    record = next(run.glob("*.wandb")).read_bytes()
    assert b"model/from.txt" in record and b"staging" not in record


def test_run_with_step_limit_resumes_at_next_epoch(train_toy_model):
    train_toy_model("output_dir=out", "trainer.max_steps=4")
    train_toy_model("output_dir=out", "resume=true", "trainer.max_steps=10")
    checkpoint = torch.load("out/checkpoints/last.ckpt")
    assert (checkpoint["epoch"], checkpoint["global_step"]) == (2, 10)
