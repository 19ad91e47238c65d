"""What an input already has, its lemmas, columns and citations, reaches every output."""

import json
from pathlib import Path

import pandas as pd
import pytest

import mouvance
from mouvance import Line, Mark, Poem

INPUTS = Path(__file__).parents[2] / "inputs"
LEMMATIZED_INPUTS = {
    "a.conllu": (INPUTS / "lemmas/existing-lemma.conllu").read_text("utf-8"),
    "a.xml": '<TEI><text><body><l><w lemma="MYLEMMA">rois</w></l></body></text></TEI>',
    "a.vrt": "<!-- #vrt positional-attributes: word lemma -->\n<s>\nrois\tMYLEMMA\n</s>\n",
    "a.tsv": "form\tlemma\nrois\tMYLEMMA\n",
}
PYRRHA_TABLE = (
    "form\tlemma\tPOS\tmorph\tref\n"
    "Li\tle\tDETdef\tCAS=n\t1\n"
    "rois\t_\t\t\t1\n"
    ".\t\t\t\t1\n"
    '""""\t\t\t\t2\n'
    "-ci\tci\tADV\t_\t2\n"
)


@pytest.mark.parametrize("output_name", ["b.tsv", "b.txt", "b.csv", "b.json", "b.conllu"])
@pytest.mark.parametrize(("input_name", "text"), LEMMATIZED_INPUTS.items())
def test_input_lemma_is_kept_unless_overwritten(lemmatize_with_stub, input_name, text, output_name):
    output = lemmatize_with_stub(input_name, text, output_name)
    assert "MYLEMMA" in output and "ROIS" not in output
    output = lemmatize_with_stub(input_name, text, output_name, overwrite=True)
    assert "ROIS" in output and "MYLEMMA" not in output


def test_input_lemma_that_the_model_did_not_propose_has_no_confidence(lemmatize_with_stub):
    text = LEMMATIZED_INPUTS["a.conllu"]
    output = lemmatize_with_stub("a.conllu", text, "b.tsv", n_best=2)
    assert output == "rois\tMYLEMMA\t\tROIS\t0.250\n\n"
    assert json.loads(lemmatize_with_stub("a.conllu", text, "b.json"))[0]["confidence"] is None


def test_lemma_table_reports_what_it_skipped(stub_model, capsys):
    Path("a.xml").write_text(
        LEMMATIZED_INPUTS["a.xml"].replace("</l>", ' <foreign xml:lang="la">rex</foreign></l>')
    )
    assert mouvance.lemma_table("a.xml", "any")["lemma"] == ["MYLEMMA"]
    messages = capsys.readouterr().err
    assert "foreign words: 1" in messages and "already have a lemma" in messages
    assert mouvance.lemma_table("a.xml", "any", overwrite=True)["lemma"] == ["ROIS"]


def test_conllu_lemmas_are_marks_on_surface_tokens():
    rows = [("1-2", "du", "_"), ("1", "de", "de"), ("2", "le", "le"), ("3", "roi", "_")]
    rows.append(("4", "vint", "venir"))
    words = "".join("\t".join(row) + "\t_" * 7 + "\n" for row in rows)
    Path("a.conllu").write_text(f"# text = du roi vint\n{words}")
    (line,) = mouvance.read_poems("a.conllu")[0].lines
    assert line.marks == (
        Mark(0, 2, "lemma", "de"),
        Mark(0, 2, "lemma", "le"),
        Mark(7, 11, "lemma", "venir"),
    )


def test_complete_pyrrha_table_is_returned_unchanged(lemmatize_with_stub):
    text = (INPUTS / "editions/pyrrha.tsv").read_text("utf-8")
    assert lemmatize_with_stub("a.tsv", text, "b.tsv") == text


def test_pyrrha_table_keeps_its_columns_and_quoting(lemmatize_with_stub, stub_model):
    stub_model.layers = ("pos", "msd", "norm")
    assert lemmatize_with_stub("a.tsv", PYRRHA_TABLE, "b.tsv").splitlines() == [
        "form\tlemma\tPOS\tmorph\tref",
        "Li\tle\tDETdef\tCAS=n\t1",
        "rois\tROIS\tNOUN\tCase=Nom\t1",
        ".\t.\tNOUN\tCase=Nom\t1",
        '""""\t""""\tNOUN\tCase=Nom\t2',
        "-ci\tci\tADV\tCase=Nom\t2",
    ]
    assert list(filter(None, stub_model.received_sentences)) == [["Li", "rois", "."], ['"', "-ci"]]
    record = json.loads(lemmatize_with_stub("a.tsv", PYRRHA_TABLE, "b.json", confidence=True))[1]
    assert list(record.values()) == ["rois", "ROIS", "NOUN", "Case=Nom", "1", "0.250"]


def test_table_of_forms_alone_gets_a_lemma_column(lemmatize_with_stub):
    assert lemmatize_with_stub("a.csv", "form\nli\n\nrois\n", "b.tsv") == (
        "form\tlemma\nli\tLI\n\nrois\tROIS\n"
    )


def test_token_table_may_have_a_title_and_semicolons(lemmatize_with_stub):
    text = "My corpus;\n\nForm;Lemma\n,;\nrois;\n"
    assert lemmatize_with_stub("a.csv", text, "b.tsv") == "Form\tLemma\n,\t,\nrois\tROIS\n"


def test_directory_of_pyrrha_tables_is_lemmatized(stub_model):
    Path("corpus").mkdir()
    Path("corpus/a.tsv").write_text(PYRRHA_TABLE)
    mouvance.lemmatize_file("corpus", "annotated", "any")
    assert "rois\tROIS\t\t\t1\n" in Path("annotated/a.tsv").read_text()


def test_review_shows_and_corrects_the_values_of_a_pyrrha_table(lemmatize_with_stub):
    Path("a.tsv").write_text(PYRRHA_TABLE)
    mouvance.review_lemmas("a.tsv", "review.xlsx", "any")
    sheet = pd.read_excel("review.xlsx", header=1, engine="openpyxl", dtype=str)
    assert list(sheet.loc[0, ["word", "lemma", "pos", "msd"]]) == ["Li", "le", "DETdef", "CAS=n"]
    sheet.loc[0, ["right lemma", "pos"]] = "il", "PRO"
    sheet.to_csv("review.csv", index=False)
    output = lemmatize_with_stub("a.tsv", PYRRHA_TABLE, "b.tsv", corrections="review.csv")
    assert output.splitlines()[1] == "Li\til\tPRO\tCAS=n\t1"


def test_pyrrha_table_is_training_data():
    (sentence,) = mouvance.LemmaCorpus("any").read_sentences([str(INPUTS / "editions/pyrrha.tsv")])
    assert (sentence.forms, sentence.lemmas) == (("Li", "rois"), ("le", "roi2"))


def test_conllu_text_comment_has_no_line_separator(lemmatize_with_stub):
    text = (INPUTS / "editions/line-separator.txt").read_text("utf-8") + "a\fb\x85c\u2029d\n"
    output = lemmatize_with_stub("a.txt", text, "b.conllu")
    assert output.splitlines() == output.removesuffix("\n").split("\n")
    assert "# text = a b c d\n" in output


def test_citation_is_in_tables_conllu_and_review_sheets(stub_model):
    poems = [Poem("a", [Line(1, "li rois", label="1.10")])]
    assert mouvance.lemma_table(poems, "any")["label"] == ["1.10"] * 2
    mouvance.review_lemmas(poems, "review.xlsx", "any")
    sheet = pd.read_excel("review.xlsx", header=1, engine="openpyxl", dtype=object)
    assert list(sheet.label) == ["1.10"] * 2
    mouvance.lemmatize_file(poems, "a.conllu", "any")
    assert "# citation = 1.10\n" in Path("a.conllu").read_text()
