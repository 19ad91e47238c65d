"""The `Stemma` class, and `build_stemma`: a neighbour-joining tree with bootstrap support."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
from Bio.Phylo.BaseTree import Clade, Tree
from numpy.typing import NDArray

from ...console import track_progress
from ...data.tables import Table, iterate_records
from ...errors import MouvanceError
from ...kernels.arrays import Floats
from ..model import Collation
from .distances import DistanceModel, extract_characters
from .neighbour_joining import JoinedTree, join_neighbours
from .newick import format_newick

MAX_WITNESS_COUNT = 300  # Neighbour joining takes cubic time.
DEFAULT_REPLICATE_COUNT = 1_000
BOOTSTRAP_SEED = 0


@dataclass(frozen=True, eq=False, repr=False)
class Stemma:
    """A tree of witnesses. Every witness is a leaf, and contamination is not modelled.

    Attributes:
        witness_ids: The id of each witness in the tree. One that has a lacuna in every variation
            unit is left out.
        distances: For each two witnesses, the number of differences per word in which both are
            extant; shape [witness_count, witness_count].
        characters: Each witness's reading in each substantive variation unit, numbered from 0, or
            -1 where it is not cited; shape [witness_count, variation_unit_count].
        tree: The tree, as a `Bio.Phylo.BaseTree.Tree`. The `confidence` of an inner clade is the
            percentage of bootstrap replicates that have the branch above it.
        replicate_count: The number of bootstrap replicates.
    """

    witness_ids: list[str]
    distances: Floats
    characters: NDArray[np.int32]
    tree: Any
    replicate_count: int

    def __repr__(self) -> str:
        return (
            f"<Stemma of {len(self.witness_ids):,} witnesses, "
            f"from {self.variation_unit_count:,} variation units>"
        )

    def __iter__(self) -> Iterator[dict[str, Any]]:
        """Yield the rows of the distance table, so that `pandas.DataFrame(stemma)` works."""
        return iterate_records(self.to_table())

    @property
    def variation_unit_count(self) -> int:
        """The number of substantive variation units."""
        return self.characters.shape[1]

    def to_table(self) -> Table:
        """Convert the distances to a table.

        Returns:
            A table with a column `witness` and a column per witness, rounded to six decimals. If a
            witness is itself named `witness`, the first column is `witness_id`.
        """
        id_column = "witness"
        while id_column in self.witness_ids:
            id_column += "_id"
        rows = zip(self.witness_ids, self.distances.round(6).tolist(), strict=True)
        return Table(
            [id_column, *self.witness_ids], [[witness_id, *row] for witness_id, row in rows]
        )

    def to_newick(self) -> str:
        """Convert the tree to the Newick format.

        Returns:
            One line of Newick, with branch lengths to six decimals, and with bootstrap support as
            the labels of inner nodes.
        """
        return format_newick(self.tree)


def validate_witness_count(witness_count: int) -> None:
    if not 3 <= witness_count <= MAX_WITNESS_COUNT:
        raise MouvanceError(
            f"a stemma needs from 3 to {MAX_WITNESS_COUNT} witnesses, got {witness_count:,}"
        )


def build_stemma(
    collation: Collation, *, root: str | None = None, bootstrap: int = DEFAULT_REPLICATE_COUNT
) -> Stemma:
    """Build a tree of the witnesses from their variants, ignoring spelling and lacunae.

    Args:
        collation: A collation of 3 to 300 witnesses.
        root: The id of the witness at which the tree is rooted. By default it has no root.
        bootstrap: The number of bootstrap replicates. With 0, the tree has no support values.

    Returns:
        The distances between the witnesses, their characters, and their neighbour-joining tree.

    Raises:
        MouvanceError: If the number of witnesses is out of range, if `root` is not a witness, if
            `bootstrap` is negative, or if a witness shares too little text with the others.

    Example:
        >>> newick = build_stemma(collate(["A.txt", "B.txt", "C.txt"]), root="A").to_newick()
    """
    validate_witness_count(len(collation.witnesses))
    if bootstrap < 0:
        raise MouvanceError(f"bootstrap must be >= 0, got {bootstrap}")
    characters = extract_characters(collation)
    witness_ids = characters.witness_ids
    validate_witness_count(len(witness_ids))
    if root is not None and root not in witness_ids:
        raise MouvanceError(f"root={root!r} is not among the witnesses {', '.join(witness_ids)}")
    model = DistanceModel(characters)
    distances = model.compute_distances()
    # Sorting by id makes ties independent of the order of the inputs.
    order = sorted(range(len(witness_ids)), key=witness_ids.__getitem__)
    joined_tree = join_neighbours(distances[np.ix_(order, order)])
    split_counts = _count_bootstrap_splits(model, order, bootstrap)
    supports = [
        round(100 * split_counts[split] / bootstrap) if bootstrap else None
        for split in joined_tree.list_splits()
    ]
    tree = _build_tree(joined_tree, supports, sorted(witness_ids), root)
    return Stemma(witness_ids, distances, characters.states, tree, bootstrap)


def _count_bootstrap_splits(
    model: DistanceModel, witness_order: list[int], replicate_count: int
) -> Counter[int]:
    """Count, for each split, the replicates whose tree has it as a branch of positive length."""
    rng = np.random.default_rng(BOOTSTRAP_SEED)
    probabilities = np.full(model.block_count, 1 / model.block_count)
    cells = np.ix_(witness_order, witness_order)
    split_counts: Counter[int] = Counter()
    for _ in track_progress(range(replicate_count), "Bootstrapping"):
        block_weights = rng.multinomial(model.block_count, probabilities)
        tree = join_neighbours(model.compute_distances(block_weights)[cells])
        split_counts.update(compress(tree.list_splits(), tree.lengths))
    return split_counts


def _build_tree(
    joined_tree: JoinedTree, supports: list[int | None], names: list[str], root: str | None
) -> Tree:
    """Convert `joined_tree`, whose leaves have `names` and whose branches have `supports`."""
    branches_by_node: dict[int, dict[int, int]] = defaultdict(dict)  # Keyed by the other node.
    for node, parent in enumerate(joined_tree.parents.tolist()):
        branches_by_node[node][parent] = branches_by_node[parent][node] = node

    def build_children(node: int, parent: int | None) -> list[Clade]:
        children = []
        for child, branch in branches_by_node[node].items():
            if child != parent:
                clade = Clade(
                    float(joined_tree.lengths[branch]), clades=build_children(child, node)
                )
                if child < len(names):
                    clade.name = names[child]
                elif node >= len(names):  # Every tree has the branch to the root's witness.
                    clade.confidence = supports[branch]
                children.append(clade)
        return children

    if root is None:
        clades = build_children(joined_tree.find_central_node(), None)
        return Tree(Clade(clades=clades), rooted=False)
    clades = [Clade(0.0, root), *build_children(names.index(root), None)]
    return Tree(Clade(clades=clades), rooted=True)
