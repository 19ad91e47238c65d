"""The manual's examples and links work, and it and the docstrings cover the public interface.

Every `sh` and `python` block is run as written, in the order of its page. An example that needs a
download or minutes of computation is fenced without a language, and is not run.
"""

import dataclasses
import inspect
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer.main

import mouvance
from mouvance.cli import build_app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
VERSES = ["the smoke rises on the island", "fire burns at the end of the cape", "small for a war"]
SERVER_COMMANDS = ("mouvance serve", "mouvance demo", "mouvance dashboard")
SEARCH_PATH = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
COMMANDS = typer.main.get_command(build_app()).commands
# The page in docs/ that documents each command and all of its options.
COMMAND_PAGES = {
    "lemmatize": "lemmatizing.md",
    "review": "lemmatizing.md",
    "models": "lemmatizing.md",
    "package": "lemmatizing.md",
    "import-opennmt": "lemmatizing.md",
    "train": "training.md",
    "evaluate": "evaluating.md",
    "suite": "experiments.md",
    "dashboard": "experiments.md",
    "check-gpu": "clusters.md",
    "neighbours": "verses.md",
    "cluster": "verses.md",
    "explain": "verses.md",
    "align": "alignment.md",
    "collate": "collation.md",
    "stemma": "stemma.md",
    "index": "corpus.md",
    "search": "corpus.md",
    "variants": "corpus.md",
    "similar": "corpus.md",
    "passages": "corpus.md",
    "concordance": "corpus.md",
    "frequencies": "corpus.md",
    "formulas": "corpus.md",
    "export": "corpus.md",
    "network": "corpus.md",
    "serve": "browser.md",
    "demo": "browser.md",
}


def read_code_blocks(page, language):
    pattern = rf"^```{language}\n(.*?)^```"
    return re.findall(pattern, page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def read_anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def contains_whole_word(text, word):
    """Treat hyphens as part of a word, so that `--dim` does not match `--dims` or `--dim-x`."""
    return re.search(rf"(?<![\w-]){re.escape(word)}(?![\w-])", text) is not None


def get_docstring_section(documented_object, heading):
    """Return the indented text under a Google-style heading, or "" if there is none."""
    docstring = inspect.getdoc(documented_object) or ""
    match = re.search(rf"^{heading}:\n((?:(?: .*)?(?:\n|$))*)", docstring, re.MULTILINE)
    return match[1].rstrip() if match else ""


def find_undocumented_names(documented_object, heading, names):
    """Return the `names` that have no `name: description` entry under `heading`."""
    section = get_docstring_section(documented_object, heading)
    documented_names = re.findall(r"^ {4}\*{0,2}(\w+):\s+\S", section, re.MULTILINE)
    return [name for name in names if name not in documented_names]


def get_public_functions(name):
    """Return the exported function `name`, or the public methods of the exported class `name`."""
    exported = getattr(mouvance, name)
    if not inspect.isclass(exported):
        return [exported]
    return [
        member
        for member_name, member in inspect.getmembers(exported, callable)
        if not member_name.startswith("_")
        and inspect.isroutine(member)
        and (getattr(member, "__module__", None) or "").startswith("mouvance")
    ]


def get_field_names(exported):
    if dataclasses.is_dataclass(exported):
        return [field.name for field in dataclasses.fields(exported)]
    return getattr(exported, "_fields", ())


@pytest.fixture
def example_directory(tmp_path):
    """A directory with the input files that the manual's examples refer to."""
    (tmp_path / "src").symlink_to(ROOT / "src")
    (tmp_path / "more").mkdir()
    (tmp_path / "texts").mkdir()
    (tmp_path / "word-corrections.tsv").write_text("witness_a\tword_a\tdecision\nH\t2\tapart\n")
    for name, spelling_of_i in {"A": "i", "H": "y", "C": "ie", "more/D": "ee"}.items():
        lines = [verse.replace("i", spelling_of_i) for verse in VERSES]
        (tmp_path / f"{name}.txt").write_text("\n".join(lines))
        (tmp_path / f"texts/{name[-1]}.txt").write_text("\n".join(lines))
        body = "".join(f"<l>{line}</l>" for line in lines)
        (tmp_path / f"{name}.xml").write_text(f"<TEI><text><body>{body}</body></text></TEI>")
    return tmp_path


@pytest.mark.parametrize(
    "page", [page for page in PAGES if read_code_blocks(page, "sh")], ids=lambda page: page.name
)
def test_examples_run_without_error(page, example_directory, request):
    if page.name == "alignment.md":
        request.getfixturevalue("require_pot")
    options = {"cwd": example_directory, "env": os.environ | {"PATH": SEARCH_PATH}, "text": True}
    for line in "".join(read_code_blocks(page, "sh")).splitlines():
        if line.startswith(SERVER_COMMANDS):
            command = [*shlex.split(line, comments=True), "--port", "0"]
            with subprocess.Popen(command, stderr=subprocess.PIPE, **options) as server:
                has_started = any(message.startswith("Serving") for message in server.stderr)
                server.terminate()
            assert has_started, line
        else:
            result = subprocess.run(line, shell=True, capture_output=True, **options)
            assert result.returncode == 0, f"{line}\n{result.stderr}"
    for code in read_code_blocks(page, "python"):
        result = subprocess.run([sys.executable, "-c", code], capture_output=True, **options)
        assert result.returncode == 0, result.stderr


def test_every_command_is_assigned_a_page():
    assert COMMAND_PAGES.keys() == COMMANDS.keys()


@pytest.mark.parametrize(("command_name", "page_name"), COMMAND_PAGES.items())
def test_command_and_its_options_are_on_its_own_page(command_name, page_name):
    page_text = (ROOT / "docs" / page_name).read_text("utf-8")
    assert contains_whole_word(page_text, f"mouvance {command_name}")
    option_spellings = [
        parameter.opts + parameter.secondary_opts
        for parameter in COMMANDS[command_name].params
        if parameter.param_type_name == "option"
    ]
    missing_options = [
        spellings
        for spellings in option_spellings
        if not any(contains_whole_word(page_text, spelling) for spelling in spellings)
    ]
    assert not missing_options


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_and_anchors_exist(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target_path = page.parent / target if target else page
        assert target_path.exists(), target
        if anchor:
            assert anchor in read_anchors(target_path)


@pytest.mark.parametrize("name", mouvance.__all__)
def test_exported_functions_and_methods_document_parameters_and_result(name):
    omissions = []
    for function in get_public_functions(name):
        signature = inspect.signature(function)
        parameter_names = [parameter for parameter in signature.parameters if parameter != "self"]
        omissions += [
            f"{function.__qualname__}: Args lacks {parameter}"
            for parameter in find_undocumented_names(function, "Args", parameter_names)
        ]
        documents_result = get_docstring_section(function, "(?:Returns|Yields)")
        if signature.return_annotation is not None and not documents_result:
            omissions.append(f"{function.__qualname__}: no Returns or Yields section")
    assert not omissions


@pytest.mark.parametrize("name", mouvance.__all__)
def test_exported_dataclasses_and_named_tuples_document_their_fields(name):
    exported = getattr(mouvance, name)
    public_fields = [field for field in get_field_names(exported) if not field.startswith("_")]
    assert not find_undocumented_names(exported, "Attributes", public_fields)


@pytest.mark.parametrize(
    ("arguments", "forbidden_modules"),
    [
        (["--help"], {"torch", "numpy", "numba", "hydra"}),
        (["align", "A.txt", "H.txt"], {"torch", "hydra"}),
    ],
)
def test_command_does_not_import_unused_libraries(example_directory, arguments, forbidden_modules):
    command = [sys.executable, "-X", "importtime", "-m", "mouvance", *arguments]
    result = subprocess.run(
        command, cwd=example_directory, capture_output=True, text=True, check=True
    )
    imported_modules = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "typer" in imported_modules
    assert not imported_modules & forbidden_modules


def test_every_public_name_can_be_imported():
    assert all(callable(getattr(mouvance, name)) for name in mouvance.__all__)


def test_public_annotations_can_be_evaluated():
    """`inspect.signature` raises NameError for a type that is imported only for type checking."""
    annotations = [inspect.get_annotations(getattr(mouvance, name)) for name in mouvance.__all__]
    assert any(annotations)
