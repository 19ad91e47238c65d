"""The commands that build an index, search it and export its tables."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..data.files import read_lines
from ..errors import MouvanceError
from .options import Encoding, Inputs, Output
from .outputs import INDEX, copy_output, get_output_paths
from .querying import ClusteringOption, IndexFile, add_filter_options, open_index, write_results

if TYPE_CHECKING:
    from ..index.query.filters import Filters

logger = logging.getLogger(__name__)

app = typer.Typer()

PoemName = Annotated[str, typer.Argument(metavar="POEM_ID", help="A poem's id or title.")]


@app.command("index")
def index_corpus(
    inputs: Inputs,
    output: Annotated[
        list[Path],
        typer.Option(
            "--output", "-o", metavar=INDEX, help="The index file to write. Can be repeated."
        ),
    ],
    method: Annotated[
        str, typer.Option(help="default, or paper for the method of the verse paper.")
    ] = "default",
    title: Annotated[str, typer.Option(help="The corpus's name in the browser.")] = "",
    lemmas: Annotated[
        str | None,
        typer.Option(metavar="MODEL", help="Lemmatize with this model: a name or a directory."),
    ] = None,
    overwrite: Annotated[
        bool,
        typer.Option("--overwrite", help="With --lemmas, replace the lemmas that the input has."),
    ] = False,
    metadata: Annotated[
        list[Path] | None,
        typer.Option(help="A table with a row for each poem, keyed by its id or file name."),
    ] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ROLE=NAME",
            help="Use the column NAME as the title, year, place, region, collector or type.",
        ),
    ] = None,
    tables: Annotated[
        list[Path] | None,
        typer.Option(help="An additional directory with places, collectors, types or polygons."),
    ] = None,
    encoding: Encoding = "utf-8",
    seed: Annotated[int, typer.Option(min=0, help="The random seed of the clustering.")] = 0,
) -> None:
    """Build an index of a corpus: one file with verse clusters, similar poems and search."""
    from ..index.build.indexing import build_index

    counts = build_index(
        inputs,
        output[0],
        method,
        title=title,
        lemmas=lemmas,
        overwrite=overwrite,
        metadata=metadata or (),
        columns=dict(map(_parse_column_option, column or ())),
        tables=tables or (),
        encoding=encoding,
        seed=seed,
    )
    copy_output(output[0], output[1:])
    summaries = [f"{counts['verses']:,} verses in {counts['clusters']:,} clusters"]
    if counts["prose_lines"]:
        summaries.append(f"{counts['prose_lines']:,} prose lines")
    if "lemmas" in counts:
        summaries.append(f"{counts['words']:,} words of {counts['lemmas']:,} lemmas")
    logger.info(
        f"Indexed {counts['poems']:,} poems: {', '.join(summaries)}. "
        f"Open {output[0]} with `mouvance serve`."
    )


@app.command("export")
def export_index_table(
    index_path: IndexFile,
    table_name: Annotated[
        str, typer.Argument(metavar="TABLE", help="The table's name. Omit it to list the names.")
    ] = "",
    output: Output = None,
) -> None:
    """Export a table of an index, such as poems, verses, clusters or similar-poems."""
    from ..index.query.export import export_table, list_table_names

    with open_index(index_path, output) as index:
        if table_name:
            for path in get_output_paths(output):
                export_table(index, table_name, path)
        else:
            print(*list_table_names(index), sep="\n")


@app.command("network")
@add_filter_options
def write_network(
    filters: Filters,
    index_path: IndexFile,
    threshold: Annotated[float, typer.Option(help="The minimum `sim` of an edge.")] = 0.2,
    output: Annotated[
        list[Path] | None,
        typer.Option(
            "--output",
            "-o",
            help="The .gexf file to write. Can be repeated. The default is standard output.",
        ),
    ] = None,
) -> None:
    """Write the network of similar poems as GEXF, for Gephi."""
    from ..index.query.gexf import export_network

    with open_index(index_path, None, filters) as index:
        for path in get_output_paths(output):
            poem_count, edge_count = export_network(index, path, threshold, filters)
    logger.info(f"Poems: {poem_count:,}. Edges with a sim of at least {threshold}: {edge_count:,}")


@app.command("search")
@add_filter_options
def search_index(
    filters: Filters,
    index_path: IndexFile,
    words: Annotated[
        list[str], typer.Argument(metavar="WORD...", help='A word, a prefix* or "a phrase".')
    ],
    exact: Annotated[bool, typer.Option("--exact", help="Match only these spellings.")] = False,
    lemmas: Annotated[
        bool, typer.Option("--lemmas", help="Match any form of these lemmas.")
    ] = False,
    output: Output = None,
) -> None:
    """Find the verses and prose that contain these words, in any spelling."""
    from ..data.tokens import has_letter, tokenize
    from ..index.query.lemmas import search_lemmas
    from ..index.query.search import search_verses
    from ..index.query.words import resolve_lemmas

    if exact and lemmas:
        raise MouvanceError("--exact and --lemmas cannot be used together")
    query = " ".join(words)
    with open_index(index_path, output, filters) as index:
        if not lemmas:
            write_results(
                index, search_verses(index, query, exact, filters), output, "Verses found"
            )
            return
        write_results(index, search_lemmas(index, query, filters), output, "Verses found")
        for word in filter(has_letter, tokenize(query)):
            if word_lemmas := resolve_lemmas(index, word).values():
                logger.info(f"{word} was resolved to the lemma {' or '.join(word_lemmas)}")
            else:
                logger.warning(f"The index has no lemma or word form {word}")


@app.command("variants")
@add_filter_options
def write_variants(
    filters: Filters,
    index_path: IndexFile,
    poem_name: PoemName,
    pos: Annotated[int, typer.Argument(metavar="POS", help="The verse's position in the poem.")],
    clustering: ClusteringOption = "default",
    output: Output = None,
) -> None:
    """List the verses that are in the same cluster as one verse of a poem."""
    from ..index.query.clusters import verse_cluster
    from ..index.query.names import resolve_poem_id

    with open_index(index_path, output, filters) as index:
        verses = verse_cluster(index, resolve_poem_id(index, poem_name), pos, clustering, filters)
        write_results(index, verses, output, "Verses found")


@app.command("similar")
def write_similar_poems(index_path: IndexFile, poem_name: PoemName, output: Output = None) -> None:
    """List the poems that are similar to one poem, the most similar first."""
    from ..index.query.export import write_table_safely
    from ..index.query.names import resolve_poem_id
    from ..index.query.poems import build_similar_table, similar_poems

    with open_index(index_path, output) as index:
        poem_id = resolve_poem_id(index, poem_name)
        poems = similar_poems(index, poem_id)
        for path in get_output_paths(output):
            write_table_safely(index, build_similar_table(poem_id, poems), path)


@app.command("passages")
@add_filter_options
def write_passages(
    filters: Filters,
    index_path: IndexFile,
    source: Annotated[
        str, typer.Argument(metavar="POEM_ID|FILE", help="A poem's id, or a file of lines.")
    ],
    start: Annotated[
        int | None, typer.Argument(metavar="START", help="The first position in the poem.")
    ] = None,
    end: Annotated[
        int | None, typer.Argument(metavar="END", help="The last position, inclusive.")
    ] = None,
    dist: Annotated[
        int | None,
        typer.Option(
            help="The maximum number of other verses between two matches. "
            "By default 1, or 3 for a file."
        ),
    ] = None,
    hitfact: Annotated[
        float | None,
        typer.Option(
            help="The minimum fraction of the query's verses in a passage. "
            "By default 0.5, or 0.2 for a file."
        ),
    ] = None,
    context: Annotated[int, typer.Option(help="The number of verses to add on each side.")] = 2,
    clustering: ClusteringOption = "default",
    encoding: Encoding = "utf-8",
    output: Output = None,
) -> None:
    """Find the passages similar to a poem's lines from START to END, or to the lines of a file."""
    from ..index.query.names import resolve_poem_id
    from ..index.query.passages import Span, find_passages

    with open_index(index_path, output, filters, source) as index:
        query: Span | str
        if start is not None:
            query = Span(resolve_poem_id(index, source), start, start if end is None else end)
        elif source == "-" or Path(source).exists():
            query = "\n".join(read_lines(source, encoding))
        else:
            raise MouvanceError(f"{source}: no such file. If it is a poem's id, add START and END.")
        passages = find_passages(index, query, dist, hitfact, context, clustering, filters)
        for line in passages.unknown:
            logger.warning(f"No verse or prose of the corpus is equivalent to: {line}")
        write_results(index, passages, output, "Passages found")
        if passages.best_missed:
            logger.info(
                f"--hitfact {passages.next_hitfact} would add the passages that match "
                f"{passages.best_missed} of the {passages.distinct} verses."
            )


def _parse_column_option(value: str) -> tuple[str, str]:
    role, separator, name = value.partition("=")
    if not separator:
        raise MouvanceError(f"--column must be ROLE=NAME, as in place=village, got “{value}”")
    return role, name
