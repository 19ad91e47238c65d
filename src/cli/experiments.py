"""The commands for experiments. `train`, `evaluate` and `suite` pass their arguments to Hydra."""

import runpy
import sys
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()

# Click must leave all arguments, including --help, for Hydra to parse.
_PASS_THROUGH = {"allow_extra_args": True, "ignore_unknown_options": True, "help_option_names": []}


@app.command("train", context_settings=_PASS_THROUGH)
def train_model(context: typer.Context) -> None:
    """Train a model, for example: mouvance train model=brnn chunk=3 data=geste"""
    sys.argv[1:] = context.args
    # Run it as the main module, which Lightning launches again for each additional device.
    runpy.run_module("mouvance.training.main", run_name="__main__", alter_sys=True)


@app.command("evaluate", context_settings=_PASS_THROUGH)
def evaluate_task(context: typer.Context) -> None:
    """Evaluate models and methods, for example: mouvance evaluate task=lemmas"""
    from ..training.main import launch_evaluation

    sys.argv[1:] = context.args
    launch_evaluation()


@app.command("suite", context_settings=_PASS_THROUGH)
def run_treebank_suite(context: typer.Context) -> None:
    """Train and score a lemmatizer on each of several treebanks, beside published scores."""
    from ..training.main import launch_suite

    sys.argv[1:] = context.args
    launch_suite()


@app.command("dashboard")
def show_dashboard(
    directories: Annotated[
        list[Path] | None,
        typer.Argument(help="Directories of runs, sweeps or suites. The default is outputs."),
    ] = None,
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="The port to listen on; 0 selects a free port.")
    ] = 6006,
    host: Annotated[
        str,
        typer.Option(
            help="The address to listen on. Any address other than loopback lets other "
            "machines read the runs."
        ),
    ] = "127.0.0.1",
) -> None:
    """Show training runs in TensorBoard, with their curves overlaid and their settings."""
    from ..training.dashboard import serve_dashboard

    serve_dashboard(*directories or [], port=port, host=host)


@app.command()
def check_gpu() -> None:
    """Compare the results and run times of every GPU computation with the CPU's."""
    from ..eval.gpu import run_gpu_checks

    results = list(run_gpu_checks())
    for result in results:
        status = "ok" if result.has_passed else "FAILED"
        timing = " (CPU {:.1f} s, GPU {:.1f} s)".format(*result.seconds) if result.seconds else ""
        print(f"{status:6}  {result.name}: {result.message}{timing}")
    if not all(result.has_passed for result in results):
        raise typer.Exit(1)
