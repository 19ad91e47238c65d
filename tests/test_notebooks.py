"""Public functions accept lists and pandas objects, and their results convert to DataFrames."""

import pandas as pd

import mouvance

VERSES = ["Savu saarella palaa", "savu saarella palaavi", "?", "tuli niemen tutkamessa"]


def test_verse_results_convert_to_dataframes():
    frame = pd.DataFrame({"poem_id": ["a", "a", "b", "b"], "text": VERSES})
    for clustering in (mouvance.cluster_poems(frame), mouvance.cluster_verses(frame["text"])):
        assert pd.DataFrame(clustering)["cluster"].tolist() == [1, 1, 0, 2]
    pairs = pd.DataFrame(mouvance.find_neighbours(frame["text"]))
    assert pairs["text_2"].tolist() == ["savu saarella palaavi"]
    words = pd.DataFrame(mouvance.explain(*VERSES[:2])).set_index(["verse", "word"])
    assert words["partner"][1, "palaa"] == "palaavi"


def test_witnesses_can_be_lists_strings_dataframes_or_files(tmp_path):
    lines_a, lines_b = VERSES[::3], VERSES[1::2]
    (tmp_path / "a.txt").write_text("\n".join(lines_a))
    frame = pd.DataFrame({"poem_id": ["a", "a", "b", "b"], "text": lines_a + lines_b})
    alignments = [
        mouvance.align_pair(lines_a, pd.Series(lines_b)),
        mouvance.align_pair(tmp_path / "a.txt", lines_b),
        *mouvance.align_witnesses(frame),
    ]
    for alignment in alignments:
        assert [link[:2] for link in alignment.links] == [(1, 1), (2, 2)]
    for witnesses in (frame, {"a": lines_a, "b": " ".join(lines_b)}):
        assert pd.DataFrame(mouvance.collate(witnesses))["b"][2] == "palaavi"


def test_find_passages_accepts_series_of_lines(tmp_path):
    mouvance.build_index({"a": VERSES}, tmp_path / "a.db")
    with mouvance.Index(tmp_path / "a.db") as index:
        passages = pd.DataFrame(mouvance.find_passages(index, pd.Series(VERSES[:2])))
    assert passages["poem_id"].tolist() == ["a"]
