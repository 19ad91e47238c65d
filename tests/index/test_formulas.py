import random
from collections import defaultdict

import pandas as pd
import pytest

from mouvance.index.query.filters import Filters, list_poems
from mouvance.index.query.formulas import (
    compute_formulaic_fraction,
    find_formula_runs,
    find_formulas,
    formula_shares,
)
from mouvance.index.store import Index


def find_formulas_naively(index: Index, length, min_poems, filters):
    """Return each formula's occurrences, as (poem, index of the first verse)."""
    occurrences_by_run = defaultdict(list)
    for poem in list_poems(index, filters):
        clusters = index.get_line_clusters("default")[index.get_verse_slice(poem.number)].tolist()
        for start in range(len(clusters) - length + 1):
            occurrences_by_run[tuple(clusters[start : start + length])].append((poem, start))
    return [
        occurrences
        for occurrences in occurrences_by_run.values()
        if len({poem.duplicate_of or poem.id for poem, _ in occurrences}) >= min_poems
    ]


@pytest.mark.parametrize("filters", [Filters(), Filters(year_to=1880), Filters(year_from=3000)])
@pytest.mark.parametrize(("length", "min_poems"), [(1, 2), (1, 3), (2, 2), (4, 2), (20, 2)])
def test_formulas_and_fractions_match_a_naive_implementation(index, length, min_poems, filters):
    expected_rows, formulaic_verses = [], defaultdict(set)
    for occurrences in find_formulas_naively(index, length, min_poems, filters):
        years = [poem.year for poem, _ in occurrences if poem.year] or [0]
        places = {place.id for poem, _ in occurrences for place in poem.poem.places}
        poem_ids = {poem.id for poem, _ in occurrences}
        expected_rows.append((len(occurrences), len(poem_ids), len(places), min(years), max(years)))
        for poem, start in occurrences:
            formulaic_verses[poem.id] |= set(range(start, start + length))
    formulas = find_formulas(index, length, min_poems=min_poems, filters=filters)
    actual_rows = [tuple(value or 0 for value in row[1:6]) for row in formulas]
    assert sorted(actual_rows) == sorted(expected_rows)
    assert bool(expected_rows) == (length < 20 and not filters.year_from)
    for row in formulas:
        runs = find_formula_runs(index, row.poem_id, row.pos, length, filters=filters)
        assert (len(runs), " / ".join(runs.formula)) == (row.occurrences, row.formula)
    poem_rows = formula_shares(index, length, min_poems, filters=filters)
    assert {row.poem_id: row.formulaic for row in poem_rows} == {
        poem.id: len(formulaic_verses[poem.id]) for poem in list_poems(index, filters)
    }


def test_each_sort_order_is_descending(index):
    for sort in ("poems", "places", "occurrences"):
        column = pd.DataFrame(find_formulas(index, sort=sort))[sort]
        assert column.is_monotonic_decreasing
        assert column.nunique() > 1
    frame = pd.DataFrame(find_formulas(index, sort="years")).dropna()
    assert (frame.last_year - frame.first_year).is_monotonic_decreasing


def test_duplicate_poems_and_refrains_create_no_formula(make_index, generate_unrelated_verses):
    song = generate_unrelated_verses(random.Random(0), 11)
    refrain, common_verse, unique_verse = generate_unrelated_verses(random.Random(1), 3)
    index = make_index(
        {
            "a": [*song, common_verse],
            "copy": [*song, common_verse],
            "b": [refrain, common_verse, refrain, unique_verse],
        }
    )
    assert [(row.formula, row.poems) for row in find_formulas(index)] == [(common_verse, 3)]
    fractions = [compute_formulaic_fraction(index, poem_number) for poem_number in range(3)]
    assert fractions == [1 / 12, 1 / 12, 1 / 4]
