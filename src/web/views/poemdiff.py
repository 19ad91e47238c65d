"""`/poemdiff`: two poems side by side, with their differences and scores."""

from collections.abc import Sequence

import numpy as np
from fastapi.responses import Response

from ...index.query.poems import compare_poems, compute_shared_verse_mask
from ...index.query.results import fetch_poem_infos
from ...kernels.chains import find_max_weight_chain
from ..parameters import PoemPairParameters
from ..registry import register_view
from ..request import ViewRequest
from ..synopsis import CELLS_PER_PAGE, align_poems, build_synopsis_table, render_rows


@register_view("/poemdiff")
def show_poem_diff(request: ViewRequest, params: PoemPairParameters) -> Response:
    index = request.index
    poem_ids = params.resolve_poem_ids(index)
    poems = fetch_poem_infos(index, map(index.get_poem_number, poem_ids))
    rows, scores = align_poems(index, *poem_ids), compare_poems(index, *poem_ids)
    shared_count = int(compute_shared_verse_mask(index, poems[0].number, poems[1].number).sum())
    position_pairs = [
        (row[0].pos, row[1].pos) for row in rows if row[0] and row[1] and not row.positional_columns
    ]
    positional_count = sum(bool(row.positional_columns) for row in rows)
    if request.is_data_request:
        # Workbooks are read by people and get titles. Other formats keep fixed column names.
        poem_names = [poem.title for poem in poems] if params.format == "xlsx" else []
        return request.send_table(
            {"alignment": lambda: build_synopsis_table(rows, poem_names)},
            poem_id_1=poem_ids[0],
            poem_id_2=poem_ids[1],
            **scores._asdict(),
            shared=shared_count,
            paired=len(position_pairs) + positional_count,
            by_position=positional_count,
        )
    page = request.paginate_items(rows, CELLS_PER_PAGE // 2)
    return request.render_template(
        "poemdiff",
        poems=poems,
        scores=scores,
        shared_count=shared_count,
        pair_count=len(position_pairs) + positional_count,
        positional_count=positional_count,
        moved_positions=_find_moved_positions(position_pairs),
        page=page,
        rows=render_rows(page.items),
    )


def _find_moved_positions(position_pairs: Sequence[tuple[int, int]]) -> set[int]:
    """Return the left positions of the pairs outside the longest order-preserving subsequence."""
    pair_array = np.array(sorted(position_pairs), np.int64).reshape(-1, 2)
    left_positions, right_positions = pair_array.T.copy()
    in_order_indices = find_max_weight_chain(
        left_positions, right_positions, np.ones(len(pair_array))
    )
    return set(np.delete(left_positions, in_order_indices).tolist())
