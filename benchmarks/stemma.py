"""Compare the neighbour-joining tree of `besoin` with the known history of its copies.

    python benchmarks/stemma.py $MOUVANCE_DATA/prose/besoin

Each branch of a tree splits the witnesses into two sets. A witness with two exemplars has no single
position in a tree, so it is collated with the others but excluded from the splits.
"""

import re
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from mouvance.collation.aligner import collate
from mouvance.collation.stemma.tree import build_stemma
from mouvance.data.witnesses import read_witnesses

type Split = frozenset[str]  # The witness ids on the smaller side of a branch.


def collect_descendants(witness_id: str, edges: list[tuple[str, str]]) -> set[str]:
    """Return `witness_id` and all its direct and indirect copies. An edge is (exemplar, copy)."""
    copies = [copy for exemplar, copy in edges if exemplar == witness_id]
    return {witness_id}.union(*(collect_descendants(copy, edges) for copy in copies))


def compute_splits(clades: Iterable[set[str]], witness_ids: frozenset[str]) -> set[Split]:
    """Return the non-trivial splits of `witness_ids` that `clades` induce."""
    smaller_sides = (
        min(witness_ids & clade, witness_ids - clade, key=lambda side: (len(side), sorted(side)))
        for clade in clades
    )
    return {side for side in smaller_sides if len(side) > 1}


def are_incompatible(first: Split, second: Split, witness_ids: frozenset[str]) -> bool:
    """Return whether no tree can contain both splits."""
    return all((first & second, first - second, second - first, witness_ids - first - second))


def main(directory: Path) -> None:
    stemma = build_stemma(collate(read_witnesses(sorted(directory.glob("*.txt")))))
    edges = re.findall(r"(\w+) -> (\w+)", (directory / "gold/stemma.dot").read_text())
    exemplar_counts = Counter(copy for _, copy in edges)
    contaminated_ids = {copy for copy, count in exemplar_counts.items() if count > 1}
    scored_ids = frozenset(stemma.witness_ids) - contaminated_ids
    expected = compute_splits((collect_descendants(copy, edges) for _, copy in edges), scored_ids)
    predicted = compute_splits(
        ({leaf.name for leaf in clade.get_terminals()} for clade in stemma.tree.find_clades()),
        scored_ids,
    )
    conflicting = {
        split
        for split in predicted
        if any(are_incompatible(split, true_split, scored_ids) for true_split in expected)
    }
    for title, splits in {
        "True splits found": expected & predicted,
        "True splits missed": expected - predicted,
        "Splits that contradict the stemma": conflicting,
        "Splits that only resolve a fork of several copies": predicted - expected - conflicting,
    }.items():
        labels = sorted(" ".join(sorted(split)) for split in splits)
        print(f"{title}: {len(splits)}", *labels, sep=" | ")
    print("Left out as contaminated:", *sorted(contaminated_ids))
    print(stemma.to_newick(), end="")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
