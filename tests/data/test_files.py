import subprocess
import sys
import unicodedata

import pytest

from mouvance import MouvanceError
from mouvance.data.files import MAX_LINE_LENGTH, open_output, read_lines, replace_atomically
from mouvance.data.formats.xml import parse_xml


def test_read_lines_normalizes_bom_crlf_and_decomposed_accents(tmp_path):
    path = tmp_path / "a.txt"
    path.write_bytes(unicodedata.normalize("NFD", "\ufeffväinö\r\n\r\nšoari\r\n").encode())
    assert list(read_lines(path)) == ["väinö", "", "šoari"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le"])
def test_non_utf8_file_requires_an_explicit_encoding(tmp_path, encoding):
    path = tmp_path / "a.txt"
    path.write_text("väinö\n", encoding)
    with pytest.raises(MouvanceError, match=r"a\.txt.*--encoding"):
        list(read_lines(path))
    assert list(read_lines(path, encoding)) == ["väinö"]


def test_read_lines_rejects_a_line_over_the_length_limit(tmp_path):
    (tmp_path / "a.txt").write_text("a" * (MAX_LINE_LENGTH + 1))
    with pytest.raises(MouvanceError, match="line 1: over the limit"):
        list(read_lines(tmp_path / "a.txt"))


def test_write_error_preserves_the_existing_file_and_leaves_no_temporary_files(tmp_path):
    path = tmp_path / "out.tsv"
    path.write_text("earlier")
    with pytest.raises(MouvanceError, match=r"out\.tsv: No space"), open_output(path) as file:
        file.write("half")
        raise OSError(28, "No space left on device")
    assert [(entry.name, entry.read_text()) for entry in tmp_path.iterdir()] == [
        ("out.tsv", "earlier")
    ]


def test_process_exit_during_a_write_preserves_the_existing_file(tmp_path):
    path = tmp_path / "last.ckpt"
    path.write_text("earlier")
    script = (
        "import os, sys; from mouvance.data.files import replace_atomically\n"
        "with replace_atomically(sys.argv[1], is_internal=True) as path:\n"
        "    path.write_text('half'); os._exit(9)"
    )
    assert subprocess.run([sys.executable, "-c", script, path]).returncode == 9
    assert path.read_text() == "earlier"


def test_replacing_a_file_preserves_its_permissions(tmp_path):
    (tmp_path / "out.tsv").touch(0o600)
    with open_output(tmp_path / "out.tsv") as file:
        file.write("new")
    assert (tmp_path / "out.tsv").stat().st_mode & 0o777 == 0o600


def test_file_cannot_replace_a_directory(tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "thesis.txt").write_text("years of work")
    with (
        pytest.raises(MouvanceError, match="notes"),
        replace_atomically(tmp_path / "notes") as temporary_path,
    ):
        temporary_path.write_text("table")
    assert (tmp_path / "notes" / "thesis.txt").exists()


def test_xml_parser_does_not_resolve_external_entities(tmp_path):
    (tmp_path / "secret").write_text("hidden")
    (tmp_path / "a.xml").write_text(
        f'<!DOCTYPE a [<!ENTITY s SYSTEM "{(tmp_path / "secret").as_uri()}">]><a>&s;</a>'
    )
    assert "hidden" not in "".join(parse_xml(tmp_path / "a.xml").itertext())


@pytest.mark.parametrize(
    "text",
    [
        "<a>" * 5000 + "</a>" * 5000,
        '<!DOCTYPE a [<!ENTITY e0 "ha">'
        + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
        + "]><a>&e12;</a>",
    ],
    ids=["nesting", "entity expansion"],
)
def test_xml_over_parser_limits_is_rejected_in_bounded_time_and_memory(tmp_path, text):
    (tmp_path / "a.xml").write_text(text)
    script = (
        "import resource; resource.setrlimit(resource.RLIMIT_AS, (2**29, 2**29))\n"
        "resource.setrlimit(resource.RLIMIT_CPU, (5, 5))\n"
        "from mouvance.data.formats.xml import parse_xml; parse_xml('a.xml')"
    )
    result = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert b"MouvanceError: a.xml" in result.stderr
