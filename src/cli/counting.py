"""The commands `concordance`, `frequencies` and `formulas`."""

import logging
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import MouvanceError
from .options import Output
from .querying import ClusteringOption, IndexFile, add_filter_options, open_index, write_results

if TYPE_CHECKING:
    from ..index.query.filters import Filters
    from ..index.store import Index

logger = logging.getLogger(__name__)

app = typer.Typer()


@app.command("concordance")
@add_filter_options
def write_concordance(
    filters: Filters,
    index_path: IndexFile,
    lemma: Annotated[str, typer.Argument(metavar="LEMMA", help="A lemma, or one of its forms.")],
    sort: Annotated[
        str, typer.Option(help="The sort order: corpus, left, right, form or year.")
    ] = "corpus",
    form: Annotated[str, typer.Option(help="List only this form of the lemma.")] = "",
    context: Annotated[int, typer.Option(help="The number of verses to add on each side.")] = 1,
    output: Output = None,
) -> None:
    """List every occurrence of a lemma, with the text on both sides."""
    from ..index.query.concordance import concordance
    from ..index.query.words import find_form_lemmas

    with open_index(index_path, output, filters) as index:
        lines = concordance(index, lemma, sort, form, context, filters)
        write_results(index, lines, output, f"Words with the lemma {lines.lemma}")
        form_lemmas = find_form_lemmas(index, lemma).values()
        if other_lemmas := [other for other in form_lemmas if other != lines.lemma]:
            logger.info(f"The word {lemma} is also a form of: {', '.join(other_lemmas)}")
        _log_lemma_source(index)


@app.command("frequencies")
@add_filter_options
def write_frequencies(
    filters: Filters,
    index_path: IndexFile,
    lemma: Annotated[
        str, typer.Argument(metavar="LEMMA", help="Count only the forms of this lemma.")
    ] = "",
    forms: Annotated[bool, typer.Option("--forms", help="Count forms instead of lemmas.")] = False,
    prefix: Annotated[str, typer.Option(help="List only the lemmas with this prefix.")] = "",
    output: Output = None,
) -> None:
    """List the lemmas, or their forms, by descending frequency."""
    from ..index.query.concordance import concordance
    from ..index.query.lemmas import form_frequencies, lemma_frequencies

    if prefix and lemma:
        raise MouvanceError("--prefix filters the list of lemmas, and cannot be used with LEMMA")
    if prefix and forms:
        raise MouvanceError("--prefix filters the list of lemmas, and cannot be used with --forms")
    with open_index(index_path, output, filters) as index:
        if lemma:
            lines = concordance(index, lemma, filters=filters)
            write_results(index, lines.forms, output, f"Forms of the lemma {lines.lemma}")
        elif forms:
            write_results(index, form_frequencies(index, filters), output, "Forms")
        else:
            write_results(index, lemma_frequencies(index, prefix, filters), output, "Lemmas")
        _log_lemma_source(index)


@app.command("formulas")
@add_filter_options
def write_formulas(
    filters: Filters,
    index_path: IndexFile,
    length: Annotated[int, typer.Option(help="The number of consecutive verses in a formula.")] = 1,
    sort: Annotated[
        str, typer.Option(help="The sort key: poems, places, years or occurrences.")
    ] = "poems",
    min_poems: Annotated[
        int, typer.Option(help="The minimum number of poems that contain a formula.")
    ] = 2,
    list_fractions: Annotated[
        bool,
        typer.Option("--shares", help="List each poem's fraction of formulaic verses instead."),
    ] = False,
    clustering: ClusteringOption = "default",
    output: Output = None,
) -> None:
    """List the verses, or runs of verses, that recur in several poems."""
    from ..index.query.formulas import find_formulas, formula_shares

    if list_fractions and sort != "poems":
        raise MouvanceError(
            f"--sort {sort} cannot be used with --shares, which sorts poems by their fraction of "
            "formulaic verses"
        )
    with open_index(index_path, output, filters) as index:
        if list_fractions:
            poems = formula_shares(index, length, min_poems, clustering, filters)
            write_results(index, poems, output, "Poems")
        else:
            formulas = find_formulas(index, length, sort, min_poems, clustering, filters)
            write_results(index, formulas, output, "Formulas found")


def _log_lemma_source(index: Index) -> None:
    from ..index.query.words import describe_lemma_source

    logger.info(describe_lemma_source(index))
