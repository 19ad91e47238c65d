"""The `mouvance align` command."""

import logging
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..align.methods import ItealSettings, PaperSettings
from ..errors import MouvanceError
from .align_formats import Format, import_writer, infer_format, validate_format
from .align_vectors import load_or_train_vectors
from .collate import collate_with_corrections, log_collation_summary
from .options import Encoding, Output
from .outputs import get_output_paths
from .witnesses import (
    PoemIdsOption,
    WitnessesArgument,
    log_input_summary,
    read_input_witnesses,
    reconstruct_arguments,
)

if TYPE_CHECKING:
    from ..align.alignment import Alignment
    from ..collation.model import Collation

logger = logging.getLogger(__name__)

app = typer.Typer()

MAX_LISTED_ALIGNMENTS = 10  # With more, the summary gives only totals.

Method = StrEnum("Method", "default paper iteal")


_METHOD_BY_OPTION = {
    **dict.fromkeys(("corpus", "vectors", "save_vectors", "alpha", "beta", "neighbours"), "paper"),
    **dict.fromkeys(("similarity", "coverage", "ngram", "broken"), "iteal"),
}


def _make_option(*names: str, help: str) -> Any:
    return typer.Option(*names, help=help, show_default=False)


@app.command("align")
def run_align(
    context: typer.Context,
    inputs: WitnessesArgument,
    output: Output = None,
    method: Annotated[
        Method, typer.Option(help="The default method, or one of the two published methods.")
    ] = Method.default,
    output_format: Annotated[
        Format | None,
        _make_option(
            "--format", help="The output format. By default, the extension of -o decides."
        ),
    ] = None,
    echoes: Annotated[
        bool,
        _make_option("--echoes", help="Also report similar lines that are not linked (formulas)."),
    ] = False,
    corrections: Annotated[
        list[Path] | None, _make_option(help="A table of links to force and to forbid. Repeatable.")
    ] = None,
    poem: PoemIdsOption = None,
    compare: Annotated[
        list[Method] | None,
        _make_option(help="An additional method to include in the HTML page. Repeatable."),
    ] = None,
    corpus: Annotated[
        list[Path] | None,
        _make_option(help="paper: additional text to train the word vectors on. Repeatable."),
    ] = None,
    vectors: Annotated[
        Path | None, _make_option(help="paper: load the word vectors from this directory.")
    ] = None,
    save_vectors: Annotated[
        Path | None, _make_option(help="paper: save the trained word vectors in this directory.")
    ] = None,
    alpha: Annotated[
        float, typer.Option(help="paper: the parameter α of the threshold.")
    ] = PaperSettings.alpha,
    beta: Annotated[
        float, typer.Option(help="paper: the parameter β of the threshold.")
    ] = PaperSettings.beta,
    neighbours: Annotated[
        int, typer.Option(help="paper: the number of candidates for each line.")
    ] = PaperSettings.neighbours,
    similarity: Annotated[
        float, typer.Option(help="iteal: the minimum similarity of two matching words.")
    ] = ItealSettings.similarity,
    coverage: Annotated[
        float, typer.Option(help="iteal: the minimum fraction of two lines' words that match.")
    ] = ItealSettings.coverage,
    ngram: Annotated[
        int, typer.Option(help="iteal: the minimum number of consecutive matching words.")
    ] = ItealSettings.ngram,
    broken: Annotated[
        bool, typer.Option(help="iteal: allow one other word between consecutive matching words.")
    ] = ItealSettings.broken,
    encoding: Encoding = "utf-8",
) -> None:
    """Align witnesses line by line. Two give a table of links, and more give a synoptic table."""
    from ..align.corrections import read_corrections
    from ..memory import disable_gc

    settings_by_method: dict[str, PaperSettings | ItealSettings] = {
        "paper": PaperSettings(alpha, beta, neighbours),
        "iteal": ItealSettings(similarity, coverage, ngram, broken),
    }
    method_names = list(dict.fromkeys(map(str, [method, *(compare or [])])))
    _reject_unused_options(context, method_names)
    poems = read_input_witnesses(inputs, encoding, poem)
    formats = {
        path: output_format or infer_format(path, len(poems)) for path in get_output_paths(output)
    }
    for path, path_format in formats.items():
        validate_format(path_format, path, echoes)
    page_paths = [path for path in formats if formats[path] is Format.html]
    if len(method_names) > 1 and not page_paths:
        raise MouvanceError(
            f"--compare requires HTML output, got the format {', '.join(formats.values())}; "
            "use -o alignment.html"
        )
    if page_paths and len(poems) > 2:
        if echoes or method_names != ["default"]:
            raise MouvanceError(
                "--method, --compare and --echoes apply only to the HTML page of two witnesses, "
                f"got {len(poems)} witnesses, whose page compares words instead of lines"
            )
        if corrections and len(page_paths) < len(formats):
            raise MouvanceError(
                f"--corrections are word corrections for the page of {len(poems)} witnesses, but "
                "line corrections for the other outputs; write the page in a separate command"
            )
        collation = collate_with_corrections(poems, corrections, encoding)
        _write_collation_pages(context, page_paths, collation)
        formats = {path: formats[path] for path in formats if path not in page_paths}
        page_paths = []
        if not formats:
            return
    if page_paths:
        from ..web.versions.page import check_page_size

        check_page_size(poems)
    corrections_by_pair = read_corrections(corrections, poems, encoding) if corrections else None
    word_vectors = None
    if "paper" in method_names:
        word_vectors = load_or_train_vectors(
            poems, corpus or [], vectors, save_vectors, encoding, _get_command_line(context)
        )

    from ..align.pairwise import align_witnesses

    with disable_gc():
        alignments = []
        for method_name in method_names:
            alignments += align_witnesses(
                poems,
                settings_by_method.get(method_name, method_name),
                echoes=echoes or (bool(page_paths) and method_name == "default"),
                corrections=corrections_by_pair,
                vectors=word_vectors,
            )
        # Only a page shows the compared methods, and echoes that were not requested.
        main_alignments = [
            alignment if echoes else replace(alignment, echoes=[])
            for alignment in alignments
            if alignment.method == alignments[0].method
        ]
        for path, path_format in formats.items():
            if path_format is Format.html:
                from ..web.versions.page import write_versions

                write_versions(path, alignments, echoes, _get_command_line(context))
            else:
                import_writer(path_format)(path, poems, main_alignments)
    log_input_summary(poems, [len(witness.reading_lines) for witness in poems], "lines")
    _log_summary(alignments)


def _reject_unused_options(context: typer.Context, method_names: list[str]) -> None:
    """Raise an error if an option is set for a method that is not among `method_names`."""
    for parameter in context.command.params:
        required_method = _METHOD_BY_OPTION.get(parameter.name or "")
        if required_method is None or required_method in method_names:
            continue
        if context.params[parameter.name or ""] not in (parameter.default, ()):
            option = "/".join(parameter.opts + parameter.secondary_opts)
            raise MouvanceError(
                f"{option} requires --method {required_method}, got --method {method_names[0]}"
            )


def _get_command_line(context: typer.Context) -> list[str]:
    return ["mouvance", "align", *reconstruct_arguments(context)]


def _write_collation_pages(
    context: typer.Context, paths: list[Path | None], collation: Collation
) -> None:
    from ..web.collation.page import write_collation_page

    for path in paths:
        write_collation_page(path, collation, command=_get_command_line(context))
    log_collation_summary(collation)


def _log_summary(alignments: list[Alignment]) -> None:
    correction_count = sum(
        len(alignment.corrections.forced) + len(alignment.corrections.forbidden)
        for alignment in alignments
        if alignment.method == alignments[0].method
    )
    if correction_count:
        logger.info(f"Corrections applied: {correction_count:,}")
    if len(alignments) > MAX_LISTED_ALIGNMENTS:
        link_count = sum(len(alignment.links) for alignment in alignments)
        logger.info(f"{link_count:,} links in {len(alignments):,} pairs")
        return
    for alignment in alignments:
        coverage_a, coverage_b = (
            f"{len({link[side] for link in alignment.links}):,} of the "
            f"{len(poem.reading_lines):,} lines of {poem.id}"
            for side, poem in enumerate((alignment.a, alignment.b))
        )
        logger.info(
            f"{len(alignment.links):,} links ({alignment.method}) join {coverage_a} to {coverage_b}"
        )
