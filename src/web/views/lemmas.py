"""`/lemma` and `/lemmas`: one lemma's forms and concordance, and the lemma frequency list."""

from functools import partial
from typing import Annotated, Literal

from fastapi.responses import Response
from pydantic import Field

from ...data.tables import Table
from ...index.query.concordance import MAX_CONTEXT, concordance
from ...index.query.lemmas import form_frequencies, lemma_frequencies
from ...index.query.related_lemmas import RelatedLemma, find_related_lemmas
from ...index.query.words import find_form_lemmas
from ..overview import Overview
from ..parameters import FilterParameters, ShortText, require_parameter
from ..registry import register_view
from ..request import ViewRequest

LEMMAS_PER_PAGE = 100
CONCORDANCE_LINES_PER_PAGE = 100


class LemmaParameters(FilterParameters):
    lemma: ShortText = ""
    form: ShortText = ""
    sort: Literal["corpus", "left", "right", "form", "year"] = "corpus"
    context: Annotated[int, Field(ge=0, le=MAX_CONTEXT)] = 1


class LemmaListParameters(FilterParameters):
    q: ShortText = ""


@register_view("/lemma")
def show_lemma(request: ViewRequest, params: LemmaParameters) -> Response:
    index = request.index
    word = require_parameter(params.lemma, "lemma", "a lemma or one of its forms")
    lines = concordance(index, word, params.sort, params.form, params.context, params.filters)
    lines_of_all_forms = concordance(index, word, filters=params.filters) if params.form else lines
    overview = Overview(request, lines.poems)
    find_related = partial(find_related_lemmas, index, lines.lemma, params.filters)
    if request.is_data_request:
        tables = {
            "concordance": lines.to_table,
            "forms": lines_of_all_forms.forms.to_table,
            "related": lambda: Table(RelatedLemma._fields, find_related()),
            **overview.table_factories,
        }
        return request.send_table(
            tables,
            lemma=lines.lemma,
            guessed_by=index.info["lemmatizer"],
            total=len(lines),
            poems=overview.poem_count,
        )
    word_lemmas = find_form_lemmas(index, word).values()
    return request.render_template(
        "lemma",
        lemma=lines.lemma,
        other_lemmas=[lemma for lemma in word_lemmas if lemma != lines.lemma],
        related_lemmas=find_related(),
        forms=lines_of_all_forms.forms,
        page=request.paginate_items(lines, CONCORDANCE_LINES_PER_PAGE),
        overview=overview,
    )


@register_view("/lemmas")
def show_lemma_list(request: ViewRequest, params: LemmaListParameters) -> Response:
    index = request.index
    frequencies = lemma_frequencies(index, params.q, params.filters)
    if request.is_data_request:
        tables = {
            "lemmas": frequencies.to_table,
            "forms": lambda: form_frequencies(index, params.filters).to_table(),
        }
        return request.send_table(
            tables, guessed_by=index.info["lemmatizer"], total=len(frequencies)
        )
    return request.render_template(
        "lemmas",
        page=request.paginate_items(frequencies, LEMMAS_PER_PAGE),
        query_lemmas=list(find_form_lemmas(index, params.q).values()),
    )
