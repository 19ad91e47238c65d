"""`task=alignment`, and the accuracy floor of the default method."""

import json

import pytest

from mouvance.align.pairwise import align_pair
from mouvance.data.witnesses import read_witnesses
from mouvance.errors import MouvanceError
from mouvance.eval.alignment.gold import derive_gold_from_labels, read_gold_links
from mouvance.training.jobs import evaluate


@pytest.fixture
def evaluate_default(tmp_path, monkeypatch):
    """Evaluate the default method with the given overrides, and return its metrics."""
    monkeypatch.chdir(tmp_path)
    base_overrides = (
        "task=alignment",
        "task.methods=[default]",
        "logger=disabled",
        "output_dir=out",
    )
    return lambda *overrides: evaluate(*base_overrides, *overrides)["default"]


def write_tei(path, lines):
    body = "".join(f'<l n="{label}">{text}</l>' for label, text in lines)
    path.write_text(f"<TEI><teiHeader/><text><body>{body}</body></text></TEI>")


def test_links_file_is_scored_without_unjudged_lines(evaluate_default, ferry_links, tmp_path):
    gold_links = ferry_links - {(1, 1), (2, 2)} | {(4, 8), (7, 8), (8, 8)}
    (tmp_path / "gold.csv").write_text("a,b\n" + "".join(f"{a},{b}\n" for a, b in gold_links))
    (tmp_path / "new.unjudged").write_text("1\n")
    scores = evaluate_default("task.witnesses=[new.txt,old.txt]", "task.links=gold.csv")
    assert (scores["precision"], scores["recall"]) == (7 / 8, 7 / 10)
    saved_metrics = json.loads((tmp_path / "out/metrics.json").read_text())
    assert saved_metrics["default"]["pairs"]["new--old"]["f1"] == pytest.approx(14 / 18)
    assert len(list(tmp_path.glob("out/plots/*.png"))) == 1


def test_tei_line_numbers_define_the_gold_links(evaluate_default, generate_verses, tmp_path):
    (tmp_path / "edition").mkdir()
    lines = list(enumerate(generate_verses(20), 1))
    for siglum, witness_lines in (("A", lines), ("B2", lines[12:] + lines[:9])):
        labelled_lines = [(f"{siglum}_{number}", text) for number, text in witness_lines]
        write_tei(tmp_path / f"edition/{siglum}.xml", labelled_lines)
    result = evaluate_default("task.folder=edition")["pairs"]["edition/A--B2"]
    assert (result["f1"], result["links"]) == (1.0, 17)


def test_invalid_gold_is_rejected(evaluate_default, ferry_links, tmp_path):
    with pytest.raises(MouvanceError, match="no numbered lines"):
        evaluate_default("task.witnesses=[new.txt,old.txt]")
    (tmp_path / "gold.tsv").write_text("1\t1\n2\t50\n")
    with pytest.raises(MouvanceError, match="line 2: old has no line 50"):
        evaluate_default("task.witnesses=[new.txt,old.txt]", "task.links=gold.tsv")
    write_tei(tmp_path / "a.xml", [(index % 4, "by stanza") for index in range(40)])
    with pytest.raises(MouvanceError, match="repeat"):
        derive_gold_from_labels("a", *read_witnesses([tmp_path / "a.xml"] * 2), "")


def test_default_method_reaches_the_f1_floor_on_dutch_witnesses(real_data):
    f1_scores = []
    for links_path in sorted(real_data.glob("witnesses/[cem]*/links/*--*.tsv")):
        sigla = links_path.stem.split("--")
        a, b = read_witnesses([links_path.parents[1] / f"{siglum}.txt" for siglum in sigla])
        gold = read_gold_links(links_path.stem, a, b, links_path, "utf-8")
        predicted_pairs = [(link.a, link.b) for link in align_pair(a, b).links]
        f1_scores.append(gold.score_links(predicted_pairs)["f1"])
    assert sum(f1_scores) / len(f1_scores) >= 0.965
    assert min(f1_scores) >= 0.92
