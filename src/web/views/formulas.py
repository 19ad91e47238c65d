"""`/formulas` and `/formula`: recurring runs of verses, and the occurrences of one run."""

from typing import Annotated, Literal

from fastapi.responses import Response
from pydantic import Field

from ...index.query.formulas import (
    MAX_FORMULA_LENGTH,
    find_formula_runs,
    find_formulas,
    formula_shares,
)
from ...index.query.results import fetch_poem_infos
from ..overview import Overview
from ..parameters import (
    MAX_INTEGER,
    Clustering,
    FilterParameters,
    NonNegativeInteger,
    PoemIdParameters,
    require_parameter,
)
from ..registry import register_view
from ..request import ViewRequest


class VerseRunParameters(FilterParameters):
    length: Annotated[int, Field(ge=1, le=MAX_FORMULA_LENGTH)] = 1
    clustering: Clustering = "default"


class FormulaListParameters(VerseRunParameters):
    sort: Literal["poems", "places", "years", "occurrences"] = "poems"
    min_poems: Annotated[int, Field(ge=2, le=MAX_INTEGER)] = 2
    show: Literal["formulas", "shares"] = "formulas"


class FormulaParameters(VerseRunParameters, PoemIdParameters):
    pos: NonNegativeInteger | None = None


@register_view("/formulas")
def show_formula_list(request: ViewRequest, params: FormulaListParameters) -> Response:
    """List the formulas or, with show=shares, each poem's fraction of formulaic verses."""
    criteria = params.min_poems, params.clustering, params.filters
    results = (
        formula_shares(request.index, params.length, *criteria)
        if params.show == "shares"
        else find_formulas(request.index, params.length, params.sort, *criteria)
    )
    if request.is_data_request:
        return request.send_table({params.show: results.to_table}, total=len(results))
    page = request.paginate_items(results)
    return request.render_template("formulas", page=page, MAX_FORMULA_LENGTH=MAX_FORMULA_LENGTH)


@register_view("/formula")
def show_formula(request: ViewRequest, params: FormulaParameters) -> Response:
    index = request.index
    position = require_parameter(params.pos, "pos", "a line number")
    poem_id = params.resolve_poem_id(index)
    runs = find_formula_runs(
        index, poem_id, position, params.length, params.clustering, params.filters
    )
    overview = Overview(request, runs.poems)
    if request.is_data_request:
        tables = {"occurrences": runs.to_table, **overview.table_factories}
        return request.send_table(
            tables, formula=runs.formula, total=len(runs), poems=overview.poem_count
        )
    page = request.paginate_items(range(len(runs)))
    poems = fetch_poem_infos(index, runs.poems[page.item_slice])
    return request.render_template(
        "formula",
        formula=runs.formula,
        page=page,
        occurrences=zip(poems, runs.fetch_verses(page.item_slice), strict=True),
        overview=overview,
    )
