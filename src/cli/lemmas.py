"""The commands `mouvance lemmatize` and `mouvance review`."""

import gc
import os
from pathlib import Path
from typing import Annotated

import typer

from .options import Encoding, Inputs
from .outputs import FILE_OR_DIRECTORY, copy_output

app = typer.Typer()
Model = Annotated[
    str | None,
    typer.Option(
        help="A released model's name, or a model directory. "
        "By default, the released model for the text's language."
    ),
]
Tokenized = Annotated[
    bool,
    typer.Option("--tokenized", help="Treat each line as a sentence, split at whitespace only."),
]
Corrections = Annotated[
    list[Path] | None,
    typer.Option(help="A review sheet whose decisions are applied. Can be repeated."),
]
Device = Annotated[
    str | None, typer.Option(help="The compute device: auto (default), cpu or cuda.")
]


@app.command()
def lemmatize(
    inputs: Inputs,
    output: Annotated[
        list[str] | None,  # A `Path` would drop the slash that ends the name of a new directory.
        typer.Option(
            "--output",
            "-o",
            metavar=FILE_OR_DIRECTORY,
            help="The output file, whose extension selects the format, or an output directory. "
            "Can be repeated. By default, standard output.",
        ),
    ] = None,
    model: Model = None,
    tokenized: Tokenized = False,
    format: Annotated[
        str | None,
        typer.Option(help="The output format: tsv (default), text, table, conllu, tei or vrt."),
    ] = None,
    confidence: Annotated[
        bool, typer.Option("--confidence", help="Add the probability that each lemma is correct.")
    ] = False,
    n_best: Annotated[
        int,
        typer.Option(
            min=1, help="The maximum number of lemmas per token, each with its confidence."
        ),
    ] = 1,
    overwrite: Annotated[
        bool,
        typer.Option("--overwrite", help="Replace the lemmas and tags that the input already has."),
    ] = False,
    corrections: Corrections = None,
    encoding: Encoding = "utf-8",
    device: Device = None,
) -> None:
    """Lemmatize every word of a text. TEI, CoNLL-U and VRT can keep their format and markup."""
    _configure_runtime(device)
    from ..annotation.pipeline import lemmatize_file

    lemmatize_file(
        inputs,
        output,
        model,
        tokenized=tokenized,
        format=format,
        confidence=confidence,
        n_best=n_best,
        overwrite=overwrite,
        corrections=corrections or (),
        encoding=encoding,
    )


@app.command()
def review(
    inputs: Inputs,
    output: Annotated[
        list[Path], typer.Option("--output", "-o", help="The .xlsx file to write. Can be repeated.")
    ],
    model: Model = None,
    most: Annotated[int, typer.Option(help="The maximum number of words to list.")] = 5000,
    tokenized: Tokenized = False,
    corrections: Corrections = None,
    encoding: Encoding = "utf-8",
    device: Device = None,
) -> None:
    """Write a workbook for checking a text's lemmas, lowest confidence first."""
    _configure_runtime(device)
    from ..annotation.review import check_review_path, review_lemmas

    for path in output:
        check_review_path(path)
    review_lemmas(
        inputs,
        output[0],
        model,
        most=most,
        tokenized=tokenized,
        corrections=corrections or (),
        encoding=encoding,
    )
    copy_output(output[0], output[1:])


def _configure_runtime(device: str | None) -> None:
    gc.disable()  # Cycle collection would take about 20% of the run time.
    # By default, oneDNN caches kernels for 1,024 batch shapes, which takes hundreds of megabytes.
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "16")
    if device:
        from ..kernels.device import set_device

        set_device(device)
