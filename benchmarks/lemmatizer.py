"""Compare mouvance with UDPipe 1, Stanza, spaCy and OpenNMT-py in accuracy and speed.

    make peers
    python benchmarks/lemmatizer.py birchbark
    python benchmarks/lemmatizer.py geste --peers udpipe --model old-french

Every system gets the same training and development data with all annotation layers, and only the
forms of the test data. Each runs on one thread and is timed in CPU seconds. Training times include
start-up, and annotation times exclude it. Trained models are cached in --output-directory.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from hydra import compose, initialize_config_module

import mouvance
from mouvance.data.datasets.lemma_corpus import Splits
from mouvance.data.sentences import LEMMA, MSD, POS, Sentence
from mouvance.training.settings import build_settings

PEER_LABELS = {
    "udpipe": "UDPipe 1",
    "stanza": "Stanza",
    "spacy": "spaCy",
    "opennmt": "OpenNMT-py with a lookup table",
}
THREAD_COUNT_VARIABLES = (
    "OMP_NUM_THREADS",
    "MKL_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "NUMBA_NUM_THREADS",
)
WARM_UP_SENTENCE_COUNT = 20


def read_splits(corpus_name: str) -> Splits:
    with initialize_config_module("mouvance.conf"):
        return build_settings(
            compose("evaluate", [f"data={corpus_name}"]).data
        ).load_labelled_splits()


def write_conllu(path: Path, sentences: Sequence[Sentence]) -> None:
    """Write `sentences` with dummy dependency trees, which Stanza's scorer requires.

    Each word's head is the word before it.
    """
    with path.open("w", encoding="utf-8") as file:
        for sentence in sentences:
            layers = (sentence.get_layer(name) for name in (LEMMA, POS, MSD))
            words = zip(sentence.forms, *layers, strict=True)
            for head, (form, lemma, pos, features) in enumerate(words):
                fields = [str(head + 1), form, lemma, pos, "", features, str(head), "dep", "", ""]
                print(*(field or "_" for field in fields), sep="\t", file=file)
            print(file=file)


def get_child_cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def time_training(command: Sequence[object], cache_path: Path) -> float:
    """Return the CPU seconds of a training `command`, which is run unless `cache_path` has them."""
    if not cache_path.exists():
        start_seconds = get_child_cpu_seconds()
        with cache_path.with_suffix(".log").open("w") as log_file:
            subprocess.run(list(map(str, command)), stdout=log_file, stderr=log_file, check=True)
        cache_path.write_text(json.dumps(get_child_cpu_seconds() - start_seconds))
    return json.loads(cache_path.read_text())


def time_peer_annotation(command: Sequence[object]) -> float:
    return float(subprocess.check_output(list(map(str, command)), text=True).split()[-1])


def time_mouvance_annotation(model: str | Path, splits: Splits) -> float:
    """Return the CPU seconds for the test data, with a newly loaded model and empty caches."""
    lemmatizer = mouvance.Lemmatizer.load(model)
    list(lemmatizer.annotate(sentence.forms for sentence in splits.dev[:WARM_UP_SENTENCE_COUNT]))
    start_time = time.process_time()
    list(lemmatizer.annotate((sentence.forms for sentence in splits.test), split_tokens=False))
    return time.process_time() - start_time


def report_accuracy(
    corpus_name: str, model: str | Path, peers: Sequence[str], directory: Path
) -> None:
    predictions = ",".join(f"{peer}:'{directory / peer}.conllu'" for peer in peers)
    mouvance.evaluate(
        f"data={corpus_name}",
        f"task.models='{model}'",
        f"task.predictions={{{predictions}}}",
        f"output_dir='{directory / 'report'}'",
        "logger=disabled",
    )


def print_timings(
    training_seconds: Mapping[str, float], annotation_seconds: Mapping[str, float], token_count: int
) -> None:
    print("| System | Training | Tokens per second | Speed-up of mouvance |\n|---|---|---|---|")
    for system, seconds in annotation_seconds.items():
        label = PEER_LABELS.get(system, system)
        training = f"{training_seconds[system]:,.0f} s" if system in training_seconds else "–"
        speed_up = seconds / annotation_seconds["mouvance"]
        print(f"| {label} | {training} | {token_count / seconds:,.0f} | {speed_up:.2f} |")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", help="the name of a corpus in conf/data")
    parser.add_argument("--peers", nargs="+", choices=PEER_LABELS, default=list(PEER_LABELS))
    parser.add_argument("--model", help="a mouvance model that is already trained on this corpus")
    parser.add_argument("--repeats", type=int, default=3, help="report the best of this many runs")
    parser.add_argument("--output-directory", type=Path, default=Path("outputs/benchmarks"))
    parser.add_argument("--python", type=Path, default=Path(".peers/bin/python"))
    parser.add_argument("--opennmt-python", type=Path, default=Path(".peers/opennmt/bin/python"))
    return parser.parse_args()


def main() -> None:
    options = parse_arguments()
    os.environ.update(dict.fromkeys(THREAD_COUNT_VARIABLES, "1"), CUDA_VISIBLE_DEVICES="")
    splits = read_splits(options.corpus)
    directory = options.output_directory.absolute() / options.corpus
    directory.mkdir(parents=True, exist_ok=True)
    write_conllu(directory / "train.conllu", splits.train)
    write_conllu(directory / "dev.conllu", splits.dev)
    unlabelled_sentences = [Sentence(sentence.forms, {}) for sentence in splits.test]
    write_conllu(directory / "test.conllu", unlabelled_sentences)

    training_seconds, annotation_seconds = {}, {}
    for peer in options.peers:
        python = options.opennmt_python if peer == "opennmt" else options.python
        command = [python, Path(__file__).with_name("lemmatizer_peers.py"), peer]
        cache_path = directory / f"{peer}.seconds"
        training_seconds[peer] = time_training([*command, "train", directory], cache_path)
        annotation_seconds[peer] = min(
            time_peer_annotation([*command, "annotate", directory]) for _ in range(options.repeats)
        )
    model = options.model or directory / "mouvance"
    if not options.model:
        overrides = [f"data={options.corpus}", f"output_dir='{model}'"]
        command = [sys.executable, "-m", "mouvance", "train", *overrides]
        training_seconds["mouvance"] = time_training(command, directory / "mouvance.seconds")
    annotation_seconds["mouvance"] = min(
        time_mouvance_annotation(model, splits) for _ in range(options.repeats)
    )

    report_accuracy(options.corpus, model, options.peers, directory)
    token_count = sum(len(sentence.forms) for sentence in splits.test)
    print_timings(training_seconds, annotation_seconds, token_count)


if __name__ == "__main__":
    main()
