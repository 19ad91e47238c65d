"""Distances between witnesses, their tree, and the `stemma` command."""

from io import StringIO

import pandas as pd
import pytest
from Bio import Phylo

from mouvance.collation.aligner import collate
from mouvance.collation.stemma.tree import build_stemma
from mouvance.data.witnesses import read_witnesses
from mouvance.errors import MouvanceError


def test_distances_count_only_substantive_variants(make_witness, generate_rare_words):
    words, replacements = generate_rare_words(300), generate_rare_words(300, seed=1)

    def make_copy(witness_id, replaced_indices, extent=slice(None)):
        copied_words = [
            replacements[index] if index in replaced_indices else word
            for index, word in enumerate(words)
        ]
        return make_witness(witness_id, " ".join(copied_words[extent]))

    shared_errors = set(range(5, 300, 20))
    poems = [
        make_copy("a's (1)", {50}),
        make_copy("Inner1", {70}),
        make_copy("C", shared_errors | {10}),
        make_copy("start", shared_errors, slice(140)),
        make_copy("end", set(), slice(160, None)),
    ]
    poems.append(make_witness("respelled", poems[0].lines[0].text.replace("k", "c").title()))
    stemma = build_stemma(collate(poems))
    assert stemma.distances[0, 5] == 0 and stemma.distances[0, 1] == pytest.approx(2 / 300)
    assert stemma.distances[0, 4] == 0 < stemma.distances[3, 4] < 1
    tree = Phylo.read(StringIO(stemma.to_newick()), "newick")
    assert {leaf.name for leaf in tree.get_terminals()} == {poem.id for poem in poems}
    assert tree.distance("C", "start") < tree.distance("C", "Inner1") / 3
    assert build_stemma(collate(poems[::-1])).to_newick() == stemma.to_newick()
    assert pd.DataFrame(stemma).shape == (6, 7)


def test_long_omission_counts_as_one_difference(make_witness, generate_rare_words):
    words = generate_rare_words(200)
    texts = {"A": words, "B": words, "C": words[:50] + words[150:]}
    poems = [make_witness(witness_id, " ".join(text)) for witness_id, text in texts.items()]
    assert build_stemma(collate(poems)).distances[0, 2] == pytest.approx(1 / 100, rel=0.02)


def test_command_writes_newick_nexus_image_and_table(run_command, tmp_path):
    newick = run_command("stemma", "-o", "-", "-o", "a.nex", "-o", "a.svg", "-o", "a.tsv")
    assert Phylo.read(StringIO(newick), "newick").count_terminals() == 3
    assert "MATRIX\n'A' 0.000000 0.090909 " in (tmp_path / "a.nex").read_text()
    assert "no root" in (tmp_path / "a.svg").read_text()
    assert (tmp_path / "a.tsv").read_text().startswith("witness\tA\tB\tC\nA\t0.0\t")


@pytest.mark.parametrize(
    ("options", "message"),
    [(["-o", "a.docx"], "extension"), (["--poem", "A", "--poem", "B"], "from 3")],
)
def test_command_rejects_invalid_options(run_command, options, message):
    with pytest.raises(MouvanceError, match=message):
        run_command("stemma", *options)


def test_tree_recovers_known_families_of_besoin(real_data):
    poems = read_witnesses(sorted((real_data / "prose/besoin").glob("*.txt")))
    uncontaminated_ids = {poem.id for poem in poems} - {"F"}  # F was copied from two exemplars.
    clades = [
        {leaf.name for leaf in clade.get_terminals()} & uncontaminated_ids
        for clade in build_stemma(collate(poems)).tree.find_clades()
    ]
    for family in ({"T1", "T2"}, {"C", "M", "S", "D"}, {"U", "V", "B", "L"}, {"B", "L"}):
        assert family in clades or uncontaminated_ids - family in clades
