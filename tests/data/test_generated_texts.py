"""Plain-text outputs, which only their checksums distinguish from a user's texts."""

from mouvance import read_poems
from mouvance.data.files import open_output


def write_output(path, text):
    with open_output(path) as file:
        file.write(text)


def list_poem_ids(directory):
    return [poem.id for poem in read_poems(directory)]


def test_text_output_among_sources_is_skipped(tmp_path, caplog):
    (tmp_path / "A.txt").write_text("herran sanat\n")
    write_output(tmp_path / "out.txt", "herra sana\n")
    assert list_poem_ids(tmp_path) == ["A"]
    assert "own output files: out.txt" in caplog.text


def test_source_that_replaced_an_output_is_read(tmp_path):
    write_output(tmp_path / "B.txt", "herra sana\n")
    for name in "AB":
        (tmp_path / f"{name}.txt").write_text("herran sanat\n")
    assert list_poem_ids(tmp_path) == ["A", "B"]


def test_directory_of_text_outputs_is_read_even_if_one_is_edited(tmp_path):
    for name in "AB":
        write_output(tmp_path / f"{name}.txt", "herra sana\n")
    (tmp_path / "B.txt").write_text("herra sanoa\n")
    assert list_poem_ids(tmp_path) == ["A", "B"]


def test_standard_output_device_is_standard_output(capsys):
    write_output("/dev/stdout", "herra\n")
    assert capsys.readouterr().out == "herra\n"
