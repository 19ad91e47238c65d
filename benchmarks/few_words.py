"""Measure what raw text and a dictionary add to a few annotated words.

    python benchmarks/few_words.py OUTPUT_DIRECTORY [TOKEN_COUNT [RESOURCES…]]

Random passages of Geste's training text, with TOKEN_COUNT tokens in all, keep their annotation. The
rest of that text is the raw text, and its lemmas are the dictionary. Each of RESOURCES is `none`,
`unlabeled`, `words` or `words+unlabeled`, and its model is scored on Geste's test text.
"""

import sys
from collections.abc import Sequence
from itertools import accumulate, chain
from pathlib import Path
from random import Random

from lemmatizer import read_splits

import mouvance
from mouvance.data.sentences import LEMMA, MSD, POS, Sentence, iterate_tokens, split_into_chunks
from mouvance.data.tokens import has_letter

LAYERS = (LEMMA, POS, MSD)
PASSAGE_SENTENCE_COUNT = 10
ALL_RESOURCES = ("none", "unlabeled", "words", "words+unlabeled")


def write_resources(directory: Path, sentences: Sequence[Sentence], token_count: int) -> None:
    spans = split_into_chunks(len(sentences), PASSAGE_SENTENCE_COUNT)
    shuffled = list(chain(*(sentences[span] for span in Random(0).sample(spans, len(spans)))))
    annotated_count = sum(n <= token_count for n in accumulate(len(s.forms) for s in shuffled))
    lines = ["\t".join(["form", *LAYERS])]
    for sentence in shuffled[:annotated_count]:
        rows = zip(sentence.forms, *map(sentence.get_layer, LAYERS), strict=True)
        lines += [*map("\t".join, rows), ""]
    raw_sentences = shuffled[annotated_count:]
    lines_by_name = {
        "train.tsv": lines,
        "unlabeled.txt": [" ".join(sentence.forms) for sentence in raw_sentences],
        "words.txt": sorted({lemma for _, lemma in iterate_tokens(raw_sentences)}),
    }
    directory.mkdir(parents=True, exist_ok=True)
    for name, file_lines in lines_by_name.items():
        (directory / name).write_text("\n".join(file_lines) + "\n", "utf-8")


def score_model(model_directory: Path, sentences: Sequence[Sentence]) -> dict[str, float]:
    """Return the accuracy in each layer, on the annotated tokens that contain a letter."""
    model = mouvance.Lemmatizer.load(model_directory)
    annotations = chain(*model.annotate([s.forms for s in sentences], split_tokens=False))
    predictions = [{LEMMA: item.guesses[0].lemma, **item.layers} for item in annotations]
    scores = {}
    for layer in LAYERS:
        pairs = zip(iterate_tokens(sentences, layer), predictions, strict=True)
        matches = [row[layer] == gold for (form, gold), row in pairs if gold and has_letter(form)]
        scores[layer] = round(100 * sum(matches) / len(matches), 1)
    return scores


def main(output_directory: str, token_count: str = "2000", *resources: str) -> None:
    directory, splits = Path(output_directory, token_count), read_splits("geste")
    write_resources(directory, splits.train, int(token_count))
    for names in resources or ALL_RESOURCES:
        overrides = [f"data.{n}='{directory / n}.txt'" for n in names.split("+") if n != "none"]
        model_directory = mouvance.train(
            *("data=tsv", f"data.train='{directory}/train.tsv'", *overrides),
            *("logger=disabled", f"output_dir='{directory / names}'"),
        )
        print(token_count, names, score_model(model_directory, splits.test), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
