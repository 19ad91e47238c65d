"""The citations in the table of words."""

from mouvance import collate, word_table


def test_each_word_has_the_citation_of_its_own_witness(tmp_path):
    for name, number, text in (("A", 7, "the grey heron"), ("B", 8, "the heron")):
        body = f'<div n="1"><l n="{number}">{text}</l></div>'
        (tmp_path / f"{name}.xml").write_text(f"<TEI><text><body>{body}</body></text></TEI>")
    table = word_table(collate([tmp_path]))
    assert table.header == ["A", "B", "A_word", "B_word", "A_label", "B_label"]
    assert table["A_label"] == ["1.7", "1.7", "1.7"]
    assert table["B_label"] == ["1.8", None, "1.8"]


def test_witnesses_without_citations_have_no_label_columns():
    table = word_table(collate({"A": "the grey heron", "B": "the heron"}))
    assert table.header == ["A", "B", "A_word", "B_word"]
