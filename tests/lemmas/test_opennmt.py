"""Importing OpenNMT-py checkpoints.

OpenNMT-py 2.3.0 and 3.5.1 wrote the files in opennmt/: tiny networks trained on the embedded common
words, and tables of input chunks with each network's output at beam width 5.
"""

import argparse
import os
from pathlib import Path

import pytest
import torch

import mouvance
from mouvance import Lemmatizer, MouvanceError
from mouvance.models.lemmatizer.opennmt import converter

FIXTURE_DIRECTORY = Path(__file__).with_name("opennmt")


def measure_agreement(model_directory, version):
    lines = (FIXTURE_DIRECTORY / f"version{version}.tsv").read_text("utf-8").splitlines()
    rows = [[chunk.split("_") for chunk in line.split("\t")] for line in lines]
    chunks, expected_lemmas = zip(*rows, strict=True)
    outputs = Lemmatizer.load(model_directory).transducer.translate_chunks(chunks)
    pairs = zip(outputs, expected_lemmas, strict=True)
    return sum(output.lemmas == expected for output, expected in pairs) / len(lines)


@pytest.mark.parametrize("version", [2, 3])
def test_imported_model_reproduces_opennmt_output(tmp_path, version):
    mouvance.import_opennmt(FIXTURE_DIRECTORY / f"version{version}.pt", tmp_path / "model", chunk=2)
    assert measure_agreement(tmp_path / "model", version) >= 0.995


@pytest.mark.parametrize("version", [2, 3])
def test_checkpoint_from_before_pytorch_1_6_is_imported(tmp_path, monkeypatch, version):
    def reduce_stub(stub):
        return argparse.Namespace, (), getattr(stub, "state", None)

    checkpoint = converter.read_checkpoint(FIXTURE_DIRECTORY / f"version{version}.pt")
    monkeypatch.setattr(type(checkpoint["opt"]), "__reduce__", reduce_stub)
    path = tmp_path / "legacy.pt"
    torch.save(checkpoint, path, _use_new_zipfile_serialization=False)
    mouvance.import_opennmt(path, tmp_path / "model", chunk=2)
    assert measure_agreement(tmp_path / "model", version) >= 0.995
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(MouvanceError, match=r"legacy\.pt is damaged"):
        mouvance.import_opennmt(path, tmp_path / "truncated")


def test_checkpoint_cannot_execute_code(tmp_path):
    class MaliciousObject:
        def __reduce__(self):
            return os.makedirs, (str(tmp_path / "ran"),)

    for is_zipped in (True, False):
        torch.save(
            {"opt": MaliciousObject()}, tmp_path / "a.pt", _use_new_zipfile_serialization=is_zipped
        )
        with pytest.raises(MouvanceError, match=r"a\.pt"):
            mouvance.import_opennmt(tmp_path / "a.pt", tmp_path / "model")
    assert [path.name for path in tmp_path.iterdir()] == ["a.pt"]


def test_unsupported_option_is_named(tmp_path, monkeypatch):
    checkpoint = converter.read_checkpoint(FIXTURE_DIRECTORY / "version3.pt")
    checkpoint["opt"].state["rnn_type"] = "GRU"
    monkeypatch.setattr(converter, "read_checkpoint", lambda path: checkpoint)
    with pytest.raises(MouvanceError, match="rnn_type must be LSTM, got GRU"):
        mouvance.import_opennmt("gru.pt", tmp_path / "model")
