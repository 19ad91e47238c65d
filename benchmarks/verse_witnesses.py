"""Score the clustering of manuscript lines against their editors' links.

    python benchmarks/verse_witnesses.py DIRECTORY...

Each directory holds one poem: X.txt for each witness, and links/X--Y.tsv. All the poem's witnesses
are clustered together with default settings, and two lines in one cluster are a predicted link.
"""

import sys
from collections import defaultdict
from pathlib import Path

from mouvance.data.corpus import read_poems
from mouvance.eval.alignment.gold import read_gold_links
from mouvance.verses.clustering import cluster_poems


def count_links(poem_directory: Path, method: str) -> tuple[int, int, int]:
    """Return the numbers of correct, predicted and expected links."""
    paths = [path for path in sorted(poem_directory.glob("*.txt")) if path.stem != "SOURCE"]
    witnesses = {witness.id: witness for witness in read_poems(paths)}
    labels = iter(cluster_poems(witnesses.values(), method, levels=["default"]).verse_clusters())
    # The line positions by siglum and cluster label.
    positions: dict[str, dict[int, list[int]]] = {siglum: defaultdict(list) for siglum in witnesses}
    for siglum, witness in witnesses.items():
        for line in witness.verses:
            if label := next(labels):
                positions[siglum][label].append(line.pos)
    correct_count = predicted_count = expected_count = 0
    for path in sorted(poem_directory.glob("links/*--*.tsv")):
        siglum_a, siglum_b = path.stem.split("--")
        gold = read_gold_links(path.stem, witnesses[siglum_a], witnesses[siglum_b], path, "utf-8")
        predicted_links = gold.select_judged(
            {
                (position_a, position_b)
                for label, positions_a in positions[siglum_a].items()
                for position_a in positions_a
                for position_b in positions[siglum_b][label]
            }
        )
        correct_count += len(predicted_links & gold.links)
        predicted_count += len(predicted_links)
        expected_count += len(gold.select_judged(gold.links))
    return correct_count, predicted_count, expected_count


def main(poem_directories: list[Path]) -> None:
    print("poem\tmethod\tprecision\trecall\tF")
    for poem_directory in poem_directories:
        for method in ("paper", "rules", "default"):
            correct_count, predicted_count, expected_count = count_links(poem_directory, method)
            precision, recall = correct_count / predicted_count, correct_count / expected_count
            f_score = 2 * correct_count / (predicted_count + expected_count)
            percentages = (f"{100 * score:.1f}" for score in (precision, recall, f_score))
            print(poem_directory.name, method, *percentages, sep="\t")


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]])
