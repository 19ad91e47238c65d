"""Create the Jinja environment, with the globals and filters that all templates use."""

from functools import partial
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from jinja2.filters import do_truncate

from ..data.documents import Line
from ..index.query.concordance import ConcordanceLine
from ..index.query.filters import get_term_totals
from ..index.query.names import get_term_lookup, get_term_reference
from ..index.query.results import Occurrence
from ..index.query.words import describe_lemma_source
from ..index.store import Index
from ..index.terms import FACETS
from .excerpts import render_passage_line, render_search_hit
from .markup import render_line
from .parameters import FILTER_NAMES
from .synopsis import MAX_COLLATED_POEMS, MAX_COMPARED_POEMS
from .urls import build_url

MAX_LISTED_LINE_LENGTH = 100  # In characters. It shortens a paragraph in a list or a heading.


def create_template_environment(index: Index) -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    used_facets = {
        term.facet
        for term, poem_count in zip(index.terms, get_term_totals(index), strict=True)
        if poem_count
    }
    term_labels = {
        term_number: label
        for facet in FACETS
        for term_number, label in get_term_lookup(index, facet).labels.items()
    }
    environment.globals.update(
        build_url=build_url,
        render_line=render_line,
        render_passage_line=render_passage_line,
        render_search_hit=render_search_hit,
        lemma_source=describe_lemma_source(index) if index.has_lemmas else "",
        corpus_title=index.info["title"],
        used_facets=[facet for facet in ("type", "place", "collector") if facet in used_facets],
        FILTER_NAMES=FILTER_NAMES,
        MAX_COLLATED_POEMS=MAX_COLLATED_POEMS,
        MAX_COMPARED_POEMS=MAX_COMPARED_POEMS,
    )
    environment.filters.update(
        format_term=lambda term: term_labels[term.number],
        format_reference=partial(get_term_reference, index),
        shorten_line=partial(do_truncate, environment, length=MAX_LISTED_LINE_LENGTH, end=" …"),
        format_citation=format_citation,
        format_number=lambda value: f"{value:,}",
        format_percent=lambda fraction: f"{fraction:.0%}",
        format_count=lambda count, noun: f"{count:,} {noun}{'' if count == 1 else 's'}",
    )
    return environment


def format_citation(row: Line | Occurrence | ConcordanceLine) -> str:
    """Return a line's citation in the edition, followed by its position if that differs."""
    if row.label in ("", str(row.pos)):
        return f"line {row.pos}"
    return f"{row.label} (line {row.pos})"
