"""In CoNLL-U, `newdoc` decides the documents, and a dotted `sent_id` only in its absence."""

import pytest

from mouvance.data.formats.conllu import read_conllu


@pytest.mark.parametrize(
    ("comment", "expected"), [("# newdoc id = d\n", ["d", "d"]), ("", ["a.1", "a.2"])]
)
def test_newdoc_has_priority_over_sent_id(tmp_path, comment, expected):
    sentences = (f"# sent_id = a.{number}.1\n1\tli\tle\n\n" for number in (1, 2))
    (tmp_path / "a.conllu").write_text(comment + "".join(sentences))
    assert [sentence.document for sentence in read_conllu(tmp_path / "a.conllu")] == expected


def test_finnish_ood_has_one_document_per_newdoc(real_data):
    """218 of its `newdoc` comments have an id, and the one before thread50 has none."""
    (path,) = (real_data / "ud").rglob("fi_ood*.conllu")
    assert len({sentence.document for sentence in read_conllu(path)}) == 219
