"""The variation units of a collation, and its tables of readings and of words."""

import pandas as pd

from mouvance.collation.aligner import collate
from mouvance.collation.apparatus.tables import reading_table, word_table
from mouvance.collation.apparatus.variation_units import find_places


def summarize_units(collation, **options):
    return [
        (unit.kind, *((reading.text, reading.witnesses) for reading in unit.readings))
        for unit in find_places(collation, **options)
    ]


def test_spelling_differences_are_separated_from_variants(make_witness, heron_texts):
    collation = collate([make_witness(*item) for item in heron_texts.items()])
    assert summarize_units(collation, spelling=False) == [
        ("variant", ("grey", (0, 2)), ("white", (1,))),
        ("variant", ("", (0, 1)), ("long", (2,))),
    ]
    assert summarize_units(collation)[1] == ("spelling", ("river", (0, 2)), ("ryuer,", (1,)))
    assert summarize_units(collation, base="B")[0] == ("variant", ("white", (1,)), ("grey", (0, 2)))
    frame = pd.DataFrame(reading_table(collation, "B", spelling=False))
    assert frame.loc[1].tolist() == [1, "variant", 2, "grey", "A, C", "1", 2]
    assert pd.DataFrame(word_table(collation))["C"][9] == "long"


def test_word_division_and_transposition_are_one_unit_each(make_witness):
    witnesses = [
        make_witness("A", "they came to lautrepart and saw the heron grey standing in water"),
        make_witness("B", "they came to lautre part and saw the grey heron standing in water"),
    ]
    assert summarize_units(collate(witnesses), base="A") == [
        ("spelling", ("lautrepart", (0,)), ("lautre part", (1,))),
        ("transposition", ("heron grey", (0,)), ("grey heron", (1,))),
    ]


def test_lacuna_move_and_long_omission_are_one_unit_each(edge_case_collation):
    units = find_places(edge_case_collation, base="A", spelling=False)
    assert [(unit.kind, unit.readings[-1].witnesses) for unit in units] == [
        ("lacuna", (3,)),
        ("moved", (1,)),
        ("omission", (2,)),
        ("lacuna", (2,)),
        ("variant", (3,)),
        ("variant", (2,)),
    ]
