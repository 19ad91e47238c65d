"""Rewriting, bootstrap support, rooting and the character matrix of a stemma."""

import json
import shutil
import subprocess
from io import StringIO
from pathlib import Path

import numpy as np
import pytest
from Bio import AlignIO, Phylo
from Bio.Nexus.Nexus import Nexus
from Bio.Phylo.TreeConstruction import DistanceMatrix, DistanceTreeConstructor

from mouvance.collation.aligner import collate
from mouvance.collation.stemma.exports import write_stemma
from mouvance.collation.stemma.neighbour_joining import join_neighbours
from mouvance.collation.stemma.tree import build_stemma
from mouvance.errors import MouvanceError

INPUTS = Path(__file__).parents[1] / "inputs/collating"


@pytest.fixture(scope="module")
def family_collation(generate_rare_words):
    """Five witnesses, of which two share ten variants and two others share one."""
    words, replacements = generate_rare_words(300), generate_rare_words(300, seed=1)
    family_errors = set(range(5, 200, 20))
    errors = {
        "ms_A": family_errors | {10},
        "witness": family_errors | {30},
        "C": {50, 250},
        "D d": {70, 250},
        "E": {90},
    }
    return collate(
        {
            name: " ".join(replacements[i] if i in indices else words[i] for i in range(300))
            for name, indices in errors.items()
        }
    )


def get_supports(tree):
    return {
        frozenset(leaf.name for leaf in clade.get_terminals()): clade.confidence
        for clade in tree.get_nonterminals()
    }


def test_rewriting_counts_by_its_extent_and_an_omission_once():
    stemma = build_stemma(collate([INPUTS / "rewritten"]))
    distances = dict(zip(stemma.witness_ids, stemma.distances[0], strict=True))
    assert distances == pytest.approx({"A": 0, "B": 0.05, "Cut": 1 / 101, "New": 2 / 3})


def test_numerals_are_differences():
    texts = {"A": "he had iii sons", "B": "he had ii sons", "C": "he had iij sons"}
    assert build_stemma(collate(texts)).distances[0].tolist() == [0, 0.25, 0]


def test_neighbour_joining_matches_biopython():
    rng = np.random.default_rng(0)
    for leaf_count in (3, 4, 9, 20):
        points = rng.random((leaf_count, 30))
        distances = np.linalg.norm(points[:, None] - points, axis=2)
        triangle = [row[: index + 1] for index, row in enumerate(distances.tolist())]
        names = [str(leaf) for leaf in range(leaf_count)]
        expected = {}
        for clade in DistanceTreeConstructor().nj(DistanceMatrix(names, triangle)).find_clades():
            leaves = sum(1 << int(leaf.name) for leaf in clade.get_terminals())
            if split := leaves ^ (2**leaf_count - 1) if leaves & 1 else leaves:
                expected[split] = clade.branch_length
        tree = join_neighbours(distances)
        assert dict(zip(tree.list_splits(), tree.lengths, strict=True)) == pytest.approx(expected)


def test_support_grows_with_the_evidence_and_survives_rooting(family_collation):
    stemma = build_stemma(family_collation, root="E")
    tree = Phylo.read(StringIO(stemma.to_newick()), "newick")
    assert tree.root[0].name == "E" and tree.root[0].branch_length == 0
    supports = get_supports(tree)
    assert supports[frozenset({"ms_A", "witness"})] == 100
    # A replicate of 16 units contains a given unit with the probability 1 - (15/16)^16.
    assert supports[frozenset({"C", "D d"})] == pytest.approx(64, abs=5)
    assert tree.distance("E", "C") == pytest.approx(3 / 300, abs=1e-5)
    supports = get_supports(build_stemma(family_collation, root="ms_A").tree)
    assert supports[frozenset({"C", "D d", "E"})] == 100
    assert set(get_supports(build_stemma(family_collation, bootstrap=0).tree).values()) == {None}


def test_identical_witnesses_give_no_support():
    stemma = build_stemma(collate(dict.fromkeys("ABCDE", "the same words")))
    assert set(get_supports(stemma.tree).values()) == {0, None}
    with pytest.raises(MouvanceError, match="no substantive variants"):
        write_stemma("a.phy", stemma)


@pytest.mark.parametrize(
    ("options", "message"), [({"root": "Z"}, "root='Z'"), ({"bootstrap": -1}, "got -1")]
)
def test_invalid_arguments_are_rejected(family_collation, options, message):
    with pytest.raises(MouvanceError, match=message):
        build_stemma(family_collation, **options)


def test_names_are_the_same_in_every_format(family_collation, tmp_path):
    stemma = build_stemma(family_collation)
    for extension in ("nwk", "nex", "json", "phy"):
        write_stemma(tmp_path / f"a.{extension}", stemma)
    assert "'ms_A':" in (tmp_path / "a.nwk").read_text()
    assert Nexus(str(tmp_path / "a.nex")).taxlabels == stemma.witness_ids
    records = AlignIO.read(tmp_path / "a.phy", "phylip-relaxed")
    assert [record.id for record in records] == ["ms_A", "witness", "C", "D_d", "E"]
    record = json.loads((tmp_path / "a.json").read_text())[0]
    assert record["witness_id"] == "ms_A" and record["witness"] == round(2 / 300, 6)


# IQ-TREE reads NEXUS with only two states as binary data, for which MK is named JC2.
@pytest.mark.parametrize(("file_name", "model"), [("a.phy", "MK+ASC"), ("a.nex", "JC2+ASC")])
def test_iqtree_reads_the_character_matrix(family_collation, tmp_path, file_name, model):
    if not (program := shutil.which("iqtree2") or shutil.which("iqtree3")):
        pytest.skip("needs IQ-TREE")
    write_stemma(tmp_path / file_name, build_stemma(family_collation))
    command = [program, "-s", file_name, "-st", "MORPH", "-m", model, "-nt", "1", "-fast"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    tree = Phylo.read(tmp_path / f"{file_name}.treefile", "newick")
    tree.root_with_outgroup("E")
    assert frozenset({"ms_A", "witness"}) in get_supports(tree)


@pytest.mark.parametrize("root", [None, "E"])
def test_image_shows_support(family_collation, tmp_path, root):
    write_stemma(tmp_path / "a.svg", build_stemma(family_collation, root=root))
    assert "<!-- 100 -->" in (tmp_path / "a.svg").read_text()


def test_command_roots_the_tree(run_command):
    assert run_command("stemma", "--root", "B.txt", "--bootstrap", "0").startswith("(B:0.000000,(")


@pytest.mark.parametrize("file_name", ["witdetail-lacuna.xml", "uncited-witness.xml"])
def test_witness_without_readings_gets_no_branch(file_name):
    stemma = build_stemma(collate([INPUTS / file_name]))
    assert stemma.witness_ids == ["A", "B", "C"] and "G" not in stemma.to_newick()


def test_hands_are_witnesses():
    stemma = build_stemma(collate([INPUTS / "hands"]))
    assert stemma.witness_ids == ["A*", "Ac", "B*", "Bc"]
    assert stemma.characters.tolist() == [[0], [1], [0], [1]]
