"""Train and run the lemmatizers that lemmatizer.py compares against.

    python lemmatizer_peers.py PEER train|annotate DIRECTORY

lemmatizer.py runs this script in the environments that `make peers` creates. DIRECTORY contains
train.conllu, dev.conllu and test.conllu, the last with forms only. `train` keeps the model with the
best development score. `annotate` writes PEER.conllu, and prints the CPU seconds for annotating the
test data, excluding model loading and warm-up.
"""

import json
import os
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

FORM, LEMMA, POS, FEATURES = 1, 2, 3, 5  # CoNLL-U column indices.
WARM_UP_SENTENCE_COUNT = 20

Word = list[str]  # The fields of one CoNLL-U line.
Sentences = list[list[Word]]
Annotator = Callable[[Sentences], float]  # Annotates in place, and returns its CPU seconds.


def read_split(split_name: str) -> Sentences:
    blocks = Path(f"{split_name}.conllu").read_text("utf-8").strip("\n").split("\n\n")
    return [[line.split("\t") for line in block.split("\n")] for block in blocks]


def format_conllu(sentences: Sentences) -> str:
    return "".join("".join("\t".join(word) + "\n" for word in words) + "\n" for words in sentences)


def flatten_sentences(sentences: Sentences) -> list[Word]:
    return [word for words in sentences for word in words]


def set_annotation(word: Word, lemma: str, pos: str = "", features: str = "") -> None:
    word[LEMMA], word[POS], word[FEATURES] = lemma or "_", pos or "_", features or "_"


def measure_cpu_seconds(function: Callable[[], object]) -> float:
    start_time = time.process_time()
    function()
    return time.process_time() - start_time


class UDPipe:
    """UDPipe 1's tagger and lemmatizer. The variable UDPIPE_TAGGER overrides its options."""

    # Separate models for tags and for lemmas are more accurate than the default, and slower.
    TAGGER_OPTIONS = (
        "models=2;templates_1=tagger;use_lemma_1=1;provide_lemma_1=0;templates_2=lemmatizer;"
        "use_lemma_2=1;provide_lemma_2=1;use_xpostag_2=0;use_feats_2=0;provide_xpostag_2=0;"
        "provide_feats_2=0"
    )

    def train_model(self) -> None:
        from ufal.udpipe import ProcessingError, Trainer

        options = os.environ.get("UDPIPE_TAGGER", self.TAGGER_OPTIONS)
        train_data = self._convert_sentences(read_split("train"))
        dev_data = self._convert_sentences(read_split("dev"))
        error = ProcessingError()
        model = Trainer.train(
            "morphodita_parsito", train_data, dev_data, "none", options, "none", error
        )
        assert not error.occurred(), error.message
        Path("udpipe.model").write_bytes(model)

    def load_annotator(self) -> Annotator:
        from ufal.udpipe import Model

        model = Model.load("udpipe.model")

        def annotate_sentences(sentences: Sentences) -> float:
            udpipe_sentences = self._convert_sentences(sentences)
            seconds = measure_cpu_seconds(
                lambda: [model.tag(sentence, Model.DEFAULT) for sentence in udpipe_sentences]
            )
            for words, udpipe_sentence in zip(sentences, udpipe_sentences, strict=True):
                tokens = list(udpipe_sentence.words)[1:]  # The first is the artificial root.
                for word, token in zip(words, tokens, strict=True):
                    set_annotation(word, token.lemma, token.upostag, token.feats)
            return seconds

        return annotate_sentences

    def _convert_sentences(self, sentences: Sentences) -> list[Any]:
        from ufal.udpipe import InputFormat, Sentence

        reader = InputFormat.newConlluInputFormat()
        reader.setText(format_conllu(sentences))
        udpipe_sentences = []
        while reader.nextSentence(sentence := Sentence()):
            udpipe_sentences.append(sentence)
        return udpipe_sentences


class Stanza:
    """Stanza's lemmatizer with its defaults. UDPipe predicts the parts of speech that it needs."""

    # Stanza decodes the development data after every epoch, so it gets every fourth sentence.
    DEV_SENTENCE_STEP = 4

    def train_model(self) -> None:
        from stanza.models import lemmatizer

        dev_sentences = read_split("dev")[:: self.DEV_SENTENCE_STEP]
        tagged_sentences = read_split("dev")[:: self.DEV_SENTENCE_STEP]
        UDPipe().load_annotator()(tagged_sentences)
        for word, tagged_word in zip(
            flatten_sentences(dev_sentences), flatten_sentences(tagged_sentences), strict=True
        ):
            word[POS] = tagged_word[POS]
        Path("stanza-dev.conllu").write_text(format_conllu(dev_sentences), "utf-8")
        lemmatizer.main(
            [
                *("--train_file", "train.conllu", "--eval_file", "stanza-dev.conllu"),
                *("--save_dir", ".", "--save_name", "stanza.pt", "--shorthand", "xx_peer"),
                *("--skip_blank_lemmas", "--log_step", "1000", "--cpu"),
            ]
        )

    def load_annotator(self) -> Annotator:
        import torch
        from stanza import Pipeline
        from stanza.utils.conll import CoNLL

        tag_sentences = UDPipe().load_annotator()
        # Stanza saves in PyTorch's legacy format, which its own weights-only load then rejects.
        torch.save(torch.load("stanza.pt", weights_only=False), "stanza.pt")
        Path("stanza-resources.json").write_text("{}")
        pipeline = Pipeline(
            "xx",
            processors="lemma",
            lemma_model_path="stanza.pt",
            lemma_pretagged=True,
            allow_unknown_language=True,
            download_method=None,
            resources_filepath="stanza-resources.json",
            use_gpu=False,
        )

        def annotate_sentences(sentences: Sentences) -> float:
            tag_sentences(sentences)
            document = CoNLL.conll2doc(input_str=format_conllu(sentences))
            seconds = measure_cpu_seconds(partial(pipeline, document))  # Excludes the tagging.
            words = flatten_sentences(sentences)
            for word, token in zip(words, document.iter_words(), strict=True):
                set_annotation(word, token.lemma)
            return seconds

        return annotate_sentences


class Spacy:
    """spaCy's edit-tree lemmatizer, which shares its network with a tagger and a morphologizer."""

    def train_model(self) -> None:
        from spacy.cli.init_config import init_config
        from spacy.cli.train import train

        pipeline = ["tagger", "morphologizer", "trainable_lemmatizer"]
        config = init_config(lang="xx", pipeline=pipeline, optimize="efficiency", silent=True)
        # The defaults drop edit trees that occur fewer than three times, and try only the best one.
        config["components"]["trainable_lemmatizer"] |= {"min_tree_freq": 1, "top_k": 10}
        config["training"]["score_weights"] = dict.fromkeys(config["training"]["score_weights"])
        config["training"]["score_weights"]["lemma_acc"] = 1.0
        config["training"]["patience"] = 800
        for split_name in ("train", "dev"):
            self._convert_split(split_name)
            config["paths"][split_name] = f"{split_name}.spacy"
            config["corpora"][split_name]["gold_preproc"] = True
        config.to_disk("spacy.cfg")
        train("spacy.cfg", "spacy")

    def load_annotator(self) -> Annotator:
        import spacy

        pipeline = spacy.load("spacy/model-best")

        def annotate_sentences(sentences: Sentences) -> float:
            forms = ([word[FORM] for word in words] for words in sentences)
            documents = [spacy.tokens.Doc(pipeline.vocab, words) for words in forms]
            seconds = measure_cpu_seconds(lambda: list(pipeline.pipe(documents)))
            tokens = (token for document in documents for token in document)
            for word, token in zip(flatten_sentences(sentences), tokens, strict=True):
                set_annotation(word, token.lemma_, token.tag_, str(token.morph))
            return seconds

        return annotate_sentences

    def _convert_split(self, split_name: str) -> None:
        from spacy.tokens import Doc, DocBin
        from spacy.vocab import Vocab

        documents = DocBin()
        for words in read_split(split_name):
            layers = {
                name: ["" if word[column] == "_" else word[column] for word in words]
                for name, column in {"lemmas": LEMMA, "tags": POS, "morphs": FEATURES}.items()
            }
            documents.add(Doc(Vocab(), [word[FORM] for word in words], **layers))
        documents.to_disk(f"{split_name}.spacy")


class OpenNMT:
    """A lookup table of each form's most frequent lemma, and the paper's network for other forms.

    The network lemmatizes only unseen forms, so it is trained on each form once and is validated on
    unseen forms. It is half as wide as the paper's and uses Adam, so that it converges on a CPU.
    """

    def train_model(self) -> None:
        train_lemmas = self._build_lookup_table("train")
        dev_lemmas = self._build_lookup_table("dev")
        unseen_lemmas = {form: dev_lemmas[form] for form in dev_lemmas if form not in train_lemmas}
        corpora = {
            "corpus": self._write_corpus("corpus", train_lemmas),
            "valid": self._write_corpus("valid", unseen_lemmas),
        }
        config = {"data": corpora, "save_data": "opennmt", "save_model": "opennmt"}
        config |= {"overwrite": True, "src_vocab": "opennmt.vocab", "share_vocab": True}
        config |= {"encoder_type": "brnn", "layers": 2, "hidden_size": 256, "word_vec_size": 64}
        config |= {"optim": "adam", "learning_rate": 0.002, "dropout": [0.3], "seed": 3435}
        config |= {"batch_size": 64, "valid_batch_size": 256, "bucket_size": len(train_lemmas)}
        config |= {"num_workers": 0, "valid_steps": 200, "save_checkpoint_steps": 200}
        config |= {"early_stopping": 4, "early_stopping_criteria": ["accuracy"]}
        Path("opennmt.yaml").write_text(json.dumps(config))
        self._run_tool("build_vocab", "-n_sample", "-1")
        self._run_tool("train")
        training_log = Path("opennmt.steps").read_text()
        best_step = training_log.rpartition("Best model found at step ")[2].split()[0]
        Path(f"opennmt_step_{best_step}.pt").rename("opennmt.pt")

    def load_annotator(self) -> Annotator:
        from onmt.bin.translate import _get_parser
        from onmt.inference_engine import InferenceEnginePY
        from onmt.utils.parse import ArgumentParser

        beam_arguments = ["-beam_size", "5", "-batch_size", "64", "-max_length_ratio", "2"]
        options = _get_parser().parse_args(["-model", "opennmt.pt", "-src", "", *beam_arguments])
        ArgumentParser.validate_translate_opts(options)
        ArgumentParser._get_all_transform_translate(options)
        ArgumentParser._validate_transforms_opts(options)
        engine = InferenceEnginePY(options)
        train_lemmas = self._build_lookup_table("train")

        def lemmatize_words(words: list[Word]) -> None:
            unseen_forms = sorted({word[FORM] for word in words} - train_lemmas.keys(), key=len)
            sources = [self._split_characters(form) for form in unseen_forms]
            hypotheses = engine.infer_list(sources)[1] if sources else ()
            lemmas = (self._join_characters(best) for best, *_ in hypotheses)
            lemmas_by_form = train_lemmas | dict(zip(unseen_forms, lemmas, strict=True))
            for word in words:
                set_annotation(word, lemmas_by_form[word[FORM]])

        def annotate_sentences(sentences: Sentences) -> float:
            return measure_cpu_seconds(partial(lemmatize_words, flatten_sentences(sentences)))

        return annotate_sentences

    def _build_lookup_table(self, split_name: str) -> dict[str, str]:
        words = flatten_sentences(read_split(split_name))
        counts = Counter((word[FORM], word[LEMMA]) for word in words if word[LEMMA] != "_")
        # In ascending order of frequency, so that a form's most frequent lemma is assigned last.
        return dict(pair for pair, _ in reversed(counts.most_common()))

    def _write_corpus(self, name: str, lemmas_by_form: dict[str, str]) -> dict[str, str]:
        """Write the source and target files, and return the corpus's entry for the config."""
        source_path, target_path = f"opennmt.{name}.src", f"opennmt.{name}.tgt"
        for path, words in ((source_path, lemmas_by_form), (target_path, lemmas_by_form.values())):
            lines = (f"{self._split_characters(word)}\n" for word in words)
            Path(path).write_text("".join(lines), "utf-8")
        return {"path_src": source_path, "path_tgt": target_path}

    def _split_characters(self, word: str) -> str:
        return " ".join(word.replace(" ", "␣"))

    def _join_characters(self, characters: str) -> str:
        return characters.replace(" ", "").replace("␣", " ")

    def _run_tool(self, tool_name: str, *arguments: str) -> None:
        command = [sys.executable, "-m", f"onmt.bin.{tool_name}", "-config", "opennmt.yaml"]
        with Path("opennmt.steps").open("w") as log_file:
            subprocess.run([*command, *arguments], stderr=log_file, check=True)


PEERS = {"udpipe": UDPipe, "stanza": Stanza, "spacy": Spacy, "opennmt": OpenNMT}


def main() -> None:
    peer_name, action, directory = sys.argv[1:]
    os.chdir(directory)
    os.environ["TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD"] = "1"  # OpenNMT-py pickles its options.
    peer = PEERS[peer_name]()
    if action == "train":
        peer.train_model()
        return
    annotate_sentences = peer.load_annotator()
    test_sentences = read_split("test")
    annotate_sentences(read_split("dev")[:WARM_UP_SENTENCE_COUNT])
    print(annotate_sentences(test_sentences))
    Path(f"{peer_name}.conllu").write_text(format_conllu(test_sentences), "utf-8")


if __name__ == "__main__":
    main()
