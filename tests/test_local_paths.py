"""Every command writes each of several outputs, and none of them names a local directory."""

import base64
import gzip
import re
import shutil
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest
import typer.main
from typer.testing import CliRunner

from mouvance.cli import build_app

TESTS = Path(__file__).parent
PRIVATE_NAME = "private-directory"
VERSES = "savu {} palaa\ntuli niemen tutkaimessa\npieni on sodan savuksi\n"
WITNESSES = "{0}/old/text.txt {0}/new/text.txt"
# Each command's arguments, and the extensions of its outputs.
COMMANDS = [
    ("lemmatize {0}/old {0}/new/text.txt --model {0}/model", "tsv txt csv xlsx json conllu"),
    ("lemmatize {0}/edition.xml --model {0}/model", "xml parquet"),
    (f"review {WITNESSES} --model {{0}}/model", "xlsx 2.xlsx"),
    ("package {0}/model", "first second"),
    ("import-opennmt {0}/model.pt", "first second"),
    (f"neighbours {WITNESSES}", "tsv json"),
    (f"cluster {WITNESSES} --method paper", "tsv xlsx"),
    ("explain savu sauu --method rules", "tsv csv"),
    (f"align {WITNESSES}", "tsv json xml html xlsx"),
    (f"align {WITNESSES} {{0}}/edition.xml", "tsv html"),
    (f"collate {WITNESSES} --base {{0}}/old/text.txt", "tsv json xml tex html xlsx"),
    (f"stemma {WITNESSES} {{0}}/edition.xml", "nwk nex svg json"),
    (f"index {WITNESSES} --method paper", "db 2.db"),
    ("export {0}/corpus.db poems", "tsv json"),
    ("export {0}/corpus.db metadata", "tsv json"),
    ("network {0}/corpus.db", "gexf 2.gexf"),
    ("search {0}/corpus.db savu", "tsv json"),
    ("variants {0}/corpus.db old/text 1", "tsv json"),
    ("similar {0}/corpus.db old/text", "tsv json"),
    ("passages {0}/corpus.db {0}/old/text.txt", "tsv json"),
    ("concordance {0}/corpus.db savu", "tsv json"),
    ("frequencies {0}/corpus.db", "tsv json"),
    ("formulas {0}/corpus.db", "tsv json"),
]


def run_command(arguments):
    result = CliRunner().invoke(build_app(), arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output


@pytest.fixture(scope="module")
def input_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("inputs") / PRIVATE_NAME
    shutil.copytree(TESTS / "lemmas/format_1", directory / "model")
    shutil.copy(TESTS / "lemmas/opennmt/version2.pt", directory / "model.pt")
    for name, word in {"old": "soarella", "new": "saarella"}.items():
        (directory / name).mkdir()
        (directory / name / "text.txt").write_text(VERSES.format(word))
    lines = "".join(f"<l>{verse}</l>" for verse in VERSES.format("maalla").splitlines())
    (directory / "edition.xml").write_text(f"<TEI><text><body>{lines}</body></text></TEI>")
    command = f"index {WITNESSES} --method paper --lemmas {{0}}/model -o {{0}}/corpus.db"
    run_command(command.format(directory).split())
    return directory


def read_all_content(path):
    """Return the bytes of a file or directory, with archives and embedded data decompressed."""
    if path.is_dir():
        return b"".join(map(read_all_content, path.iterdir()))
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            return b"".join(map(archive.read, archive.namelist()))
    content = path.read_bytes()
    for encoded_data in re.findall(rb"H4sI[\w+/]+=*", content):  # Base64 of gzip's signature.
        with suppress(ValueError, OSError, EOFError):
            content += gzip.decompress(base64.b64decode(encoded_data))
    return content


def test_every_command_with_an_output_file_is_covered():
    names = {
        name
        for name, command in typer.main.get_command(build_app()).commands.items()
        if any("--output" in parameter.opts for parameter in command.params)
    }
    assert names == {command.split()[0] for command, _ in COMMANDS}


@pytest.mark.parametrize(("command", "extensions"), COMMANDS)
def test_all_outputs_are_written_without_local_paths(
    command, extensions, input_directory, tmp_path
):
    paths = [tmp_path / PRIVATE_NAME / f"out.{extension}" for extension in extensions.split()]
    run_command([*command.format(input_directory).split(), *(f"--output={p}" for p in paths)])
    assert not [path.name for path in paths if PRIVATE_NAME.encode() in read_all_content(path)]


def test_index_with_lemmas_has_no_local_path(input_directory):
    assert PRIVATE_NAME.encode() not in read_all_content(input_directory / "corpus.db")
