"""Every command and writer protects the user's files, and leaves nothing behind when it fails."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import openpyxl
import pytest
import typer.main
from typer.testing import CliRunner

import mouvance
from mouvance import MouvanceError
from mouvance.cli import build_app
from mouvance.cli.outputs import CheckedCommand
from mouvance.data.files import open_output, shorten_paths
from mouvance.data.tables import write_table

TESTS = Path(__file__).parent
MODEL = TESTS / "lemmas/format_1"
REVIEW_DIRECTORY = TESTS / "lemmas/review_format_1"
# Files that a user would not want to lose, with the reason that the error gives.
USER_FILES = {
    "song.txt": ("the grey heron", "a text"),
    "notes.md": ("# Notes\nA is older.\n", "a text"),
    "edition.xml": ('<?xml version="1.0"?>\n<TEI><text><l>heron</l></text></TEI>', "a document"),
    "tagged.xml": ('<TEI><text><w lemma="heron">heron</w></text></TEI>', "a text"),
    "thesis.tex": ("% Draft\n\\documentclass{book}\n", "a document"),
    "home.html": ("<!doctype html><title>Home</title>", "a document"),
    "metadata.csv": ("poem_id,year\nA,1835\n", "a table"),
    "witnesses.json": ('{"witnesses": []}', "a text"),
    "gold.conllu": ("1\trois\troi\t_\t_\t_\t0\troot\t_\t_\n\n", "a text"),
    "moves.tsv": ("witness_a\tword_a\tdecision\nA\t2\tapart\n", "a corrections or rules file"),
    "links.csv": ("Decision;Line_A;Line_B\nforce;1;1\n", "a corrections or rules file"),
    "rules.tsv": ("form\tregular_form\ngray\tgrey\n", "a corrections or rules file"),
    "corpus.tsv": ("SQLite format 3\0", "an index"),
    "run.json": ('{"format_version": 3}', "training run"),
}


@pytest.fixture(autouse=True)
def write_witnesses(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("texts").mkdir()
    for name, word in {"A": "grey", "B": "gray", "C": "white"}.items():
        Path(f"texts/{name}.txt").write_text(f"the {word} heron\nstands by the river\n")


def run_command(command_line):
    result = CliRunner().invoke(build_app(), command_line.split(), catch_exceptions=False)
    assert result.exit_code == 0, result.output


def assert_refused(path, reason, write):
    content = Path(path).read_bytes()
    with pytest.raises(MouvanceError, match=f"{reason}.*refusing to overwrite"):
        write()
    assert Path(path).read_bytes() == content
    assert not list(Path(path).parent.glob(".partial-*"))


def write_text(path, text="new\ntext\n"):
    with open_output(path) as file:
        file.write(text)


def test_every_command_is_checked_and_takes_several_outputs():
    for command in typer.main.get_command(build_app()).commands.values():
        assert isinstance(command, CheckedCommand)
        assert all(option.multiple for option in command.params if "--output" in option.opts)


@pytest.mark.parametrize(
    ("name", "text", "reason"), [(name, *item) for name, item in USER_FILES.items()]
)
def test_writer_does_not_replace_a_file_of_the_user(name, text, reason):
    Path(name).write_text(text)
    assert_refused(name, reason, lambda: write_text(name))


def test_corrections_in_utf_16_are_recognized():
    text, reason = USER_FILES["moves.tsv"]
    Path("a.tsv").write_text(text, "utf-16")
    assert_refused("a.tsv", reason, lambda: write_text("a.tsv"))


@pytest.mark.parametrize("name", ["review.xlsx", "review.csv"])
def test_review_sheet_is_not_replaced(name):
    shutil.copy(REVIEW_DIRECTORY / name, name)
    assert_refused(name, "a review sheet", lambda: run_command(f"lemmatize texts -o {name}"))


def test_workbook_of_the_user_is_not_replaced():
    openpyxl.Workbook().save("a.xlsx")
    assert_refused("a.xlsx", "a document", lambda: write_table("a.xlsx", ["a"], []))


@pytest.mark.parametrize("name", ["config.json", "lexicon.json", "model.safetensors"])
def test_model_file_is_not_replaced(name):
    shutil.copytree(MODEL, "mine")
    assert_refused(f"mine/{name}", "a model", lambda: write_text(f"mine/{name}"))


def test_write_protected_output_is_not_replaced_even_by_root():
    run_command("align texts -o a.tsv")
    Path("a.tsv").chmod(0o444)
    assert_refused("a.tsv", "write-protected", lambda: run_command("align texts -o a.tsv"))
    assert_refused("a.tsv", "write-protected", lambda: write_text("a.tsv"))


@pytest.mark.parametrize("name", ["C.txt", "README.md", "catalogue.tsv"])
def test_file_in_an_input_directory_is_not_replaced(name):
    Path("texts", name).write_text("one line")
    command = f"collate texts --poem A --poem B -o texts/{name}"
    assert_refused(f"texts/{name}", "one of the inputs", lambda: run_command(command))


def test_earlier_output_is_not_replaced_while_it_is_a_source():
    write_text("texts/D.txt")
    command = "collate texts --poem A --poem B -o texts/D.txt"
    assert_refused("texts/D.txt", "one of the inputs", lambda: run_command(command))


def test_links_to_an_input_are_not_replaced():
    os.link("texts/A.txt", "hard.tsv")
    Path("symbolic.tsv").symlink_to("texts/A.txt")
    for name in ("hard.tsv", "symbolic.tsv"):
        with pytest.raises(MouvanceError, match="one of the inputs"):
            run_command(f"align texts/A.txt texts/B.txt -o {name}")


def test_outputs_are_checked_before_any_is_written():
    command = "collate texts/A.txt texts/B.txt -o a.tsv -o texts/C.txt"
    assert_refused("texts/C.txt", "a text", lambda: run_command(command))
    assert not Path("a.tsv").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [("- -o a.txt < a.txt", "as standard input"), ("a.txt >> a.txt", "redirected to the input")],
)
def test_redirected_file_is_not_replaced(arguments, message):
    write_text("a.txt", "herra\n")
    command = f"{sys.executable} -m mouvance lemmatize {arguments}"
    result = subprocess.run(command, shell=True, capture_output=True, text=True)
    assert result.returncode == 1 and message in result.stderr
    assert Path("a.txt").read_text() == "herra\n"


@pytest.mark.parametrize("has_checksums", [True, False])
@pytest.mark.parametrize("extension", ["tsv", "json", "xlsx", "xml", "tex", "html"])
def test_command_replaces_its_earlier_output(extension, has_checksums, monkeypatch):
    if not has_checksums:  # As on another machine, or with a read-only home directory.
        monkeypatch.setenv("XDG_STATE_HOME", os.devnull)
    path = Path("texts" if has_checksums else "", f"out.{extension}")
    for _ in range(2):
        run_command(f"collate texts --poem A --poem B -o {path}")
    if has_checksums:
        content = path.read_bytes()
        run_command(f"collate texts --poem A --poem C -o {path}")
        assert path.read_bytes() != content


def test_output_that_the_user_has_edited_is_not_replaced():
    run_command("collate texts -o a.tex")
    Path("a.tex").write_text(Path("a.tex").read_text() + "% My note\n")
    assert_refused("a.tex", "changed since", lambda: run_command("collate texts -o a.tex"))
    Path("a.tex").unlink()
    run_command("collate texts -o a.tex")


def test_trailing_slash_means_a_directory():
    run_command(f"lemmatize texts/A.txt --model {MODEL} -o annotated/")
    assert Path("annotated/A.tsv").is_file()
    with pytest.raises(MouvanceError, match="out/ is a directory"):
        run_command("collate texts -o out/")


def test_paths_are_shortened_to_their_distinguishing_suffixes():
    paths = ["/x/1835/song.txt", "/x/1902/song.txt", "/x/A.txt", "../../x/B.txt", "texts/C.txt"]
    assert shorten_paths(paths) == [
        "1835/song.txt",
        "1902/song.txt",
        "A.txt",
        "B.txt",
        "texts/C.txt",
    ]


@pytest.mark.parametrize(
    "command", ["collate -o a.tsv", "collate -o a.xlsx", "stemma -o a.pdf", "stemma -o a.png"]
)
def test_failed_write_gives_one_line_and_leaves_nothing(command, generate_verses):
    run_command("stemma texts -o warm.svg")  # The limit must not cut short the libraries' caches.
    for name in "ABC":
        Path(f"texts/{name}.txt").write_text("\n".join(generate_verses(100)))
    script = (
        "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))\n"
        "from mouvance.cli import main; main()"
    )
    arguments = [sys.executable, "-B", "-c", script, *command.split(), "texts"]
    result = subprocess.run(arguments, capture_output=True, text=True)
    assert result.stderr == f"Error: cannot write {command.split()[-1]}: File too large\n"
    assert sorted(path.name for path in Path().iterdir()) == ["texts", "warm.svg"]


def test_sigterm_gives_one_line_and_leaves_nothing():
    Path("long.txt").write_text("herra sanoi caiken\n" * 1_000_000)
    command = [sys.executable, "-m", "mouvance", "lemmatize", "long.txt", "--model", MODEL]
    with subprocess.Popen([*command, "-o", "a.tsv"], stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not list(Path().glob(".partial-*/*")):
            time.sleep(0.01)
        process.terminate()
        assert process.communicate()[1] == "Error: terminated by SIGTERM\n"
    assert process.returncode == 128 + signal.SIGTERM
    assert sorted(path.name for path in Path().iterdir()) == ["long.txt", "texts"]


def test_python_writer_does_not_replace_a_witness():
    collation = mouvance.collate(["texts/A.txt", "texts/B.txt"])
    assert_refused(
        "texts/A.txt", "a text", lambda: mouvance.write_collation("texts/A.txt", collation)
    )


def test_cluster_table_has_the_citations_of_the_input():
    Path("a.xml").write_text('<TEI><text><body><l n="1.10">savu palaa</l></body></text></TEI>')
    run_command("cluster a.xml --method paper -o a.tsv")
    assert Path("a.tsv").read_text().split() == (
        ["poem_id", "pos", "text", "cluster", "label", "a", "1", "savu", "palaa", "1", "1.10"]
    )
