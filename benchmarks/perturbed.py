"""Link F1 of the default alignment on synthetically perturbed witnesses, in four languages.

python benchmarks/perturbed.py
"""

import random
from collections.abc import Callable

from mouvance.align.pairwise import align_pair
from mouvance.data.datasets.downloads import fetch_dataset_files
from mouvance.data.documents import Line, Poem
from mouvance.data.witnesses import read_witness

SOURCE_BY_LANGUAGE = {
    "Dutch": "witnesses/martijn/tei/xml_O.xml",
    "French": "geste/tei/transcr_Otin_B.xml",
    "German": "witnesses/parzival/tei/d.xml",
    "Finnish": "kalevala/kalevala.xml",
}
LINE_COUNT = 800
COMMON_LETTERS = "aeinorstulhmdk"
OMISSION_COUNT = 30  # There are as many insertions.
OMISSION_LENGTHS = [1, 1, 2, 4, 20]
MOVE_COUNT = 40
MOVE_LENGTHS = [1, 1, 2, 4, 30]
STANZA_LENGTH = 4
SPLIT_PROBABILITY = MERGE_PROBABILITY = 0.08
WORD_REPLACEMENT_PROBABILITIES = [0, 0.3, 0.5, 0.8]
ROTATION_PROBABILITY = 0.2
DAMAGE_INTERVAL, DAMAGE_LENGTH = 60, 25  # In lines.

# Each line's text, with the numbers of the original lines that it corresponds to.
type Lines = list[tuple[str, list[int]]]
# The second argument is a supply of unrelated lines in the same language.
type Perturbation = Callable[[Lines, list[str], random.Random], Lines]


def respell_lines(
    lines: Lines, substitution_count: int, noise_probability: float, rng: random.Random
) -> Lines:
    """Substitute some letters throughout, and corrupt each character with `noise_probability`."""
    substitutions = {
        letter: rng.choice(COMMON_LETTERS)
        for letter in rng.sample(COMMON_LETTERS, substitution_count)
    }

    def respell_character(character: str) -> str:
        if rng.random() < noise_probability:
            replacement, insertion = rng.choice(COMMON_LETTERS), rng.choice(COMMON_LETTERS)
            return rng.choice(["", replacement, character + insertion])
        return substitutions.get(character, character)

    return [("".join(map(respell_character, text.lower())), origins) for text, origins in lines]


def simulate_dialect(lines: Lines, unrelated_texts: list[str], rng: random.Random) -> Lines:
    return respell_lines(lines, substitution_count=10, noise_probability=0.12, rng=rng)


def omit_and_insert_lines(lines: Lines, unrelated_texts: list[str], rng: random.Random) -> Lines:
    for _ in range(OMISSION_COUNT):
        start = rng.randrange(len(lines))
        del lines[start : start + rng.choice(OMISSION_LENGTHS)]
        start, length = rng.randrange(len(lines)), rng.choice(OMISSION_LENGTHS)
        lines[start:start] = [(unrelated_texts.pop(), []) for _ in range(length)]
    return lines


def move_passages(lines: Lines, unrelated_texts: list[str], rng: random.Random) -> Lines:
    for _ in range(MOVE_COUNT):
        start, length = rng.randrange(len(lines)), rng.choice(MOVE_LENGTHS)
        passage = lines[start : start + length]
        del lines[start : start + length]
        destination = rng.choice([start + 1, start + 3, rng.randrange(len(lines))])
        lines[destination:destination] = passage
    return lines


def shuffle_stanzas(lines: Lines, unrelated_texts: list[str], rng: random.Random) -> Lines:
    stanzas = [
        lines[start : start + STANZA_LENGTH] for start in range(0, len(lines), STANZA_LENGTH)
    ]
    return [line for stanza in rng.sample(stanzas, len(stanzas)) for line in stanza]


def split_lines(
    lines: Lines, unrelated_texts: list[str], rng: random.Random, probability: float = 1.0
) -> Lines:
    """Split each line into two halves with the given `probability`."""
    new_lines = []
    for text, origins in lines:
        words = text.split()
        split_index = len(words) // 2 if rng.random() < probability else 0
        halves = words[:split_index], words[split_index:]
        new_lines += [(" ".join(half), origins) for half in halves if half]
    return new_lines


def split_and_merge_lines(lines: Lines, unrelated_texts: list[str], rng: random.Random) -> Lines:
    merged_lines: Lines = []
    for text, origins in lines:
        if merged_lines and rng.random() < MERGE_PROBABILITY:
            previous_text, previous_origins = merged_lines[-1]
            merged_lines[-1] = (f"{previous_text} {text}", previous_origins + origins)
        else:
            merged_lines.append((text, origins))
    new_lines = []
    for text, origins in merged_lines:
        probability = SPLIT_PROBABILITY if len(origins) < 2 else 0
        new_lines += split_lines([(text, origins)], unrelated_texts, rng, probability)
    return new_lines


def reword_lines(lines: Lines, unrelated_texts: list[str], rng: random.Random) -> Lines:
    """Replace a random fraction of each line's words, and rotate the words of some lines."""
    unrelated_words = " ".join(unrelated_texts).split()
    new_lines = []
    for text, origins in lines:
        probability = rng.choice(WORD_REPLACEMENT_PROBABILITIES)
        words = [
            rng.choice(unrelated_words) if rng.random() < probability else word
            for word in text.split()
        ]
        rotation = rng.randrange(len(words)) if rng.random() < ROTATION_PROBABILITY else 0
        new_lines.append((" ".join(words[rotation:] + words[:rotation]), origins))
    return new_lines


def truncate_lines(lines: Lines, unrelated_texts: list[str], rng: random.Random) -> Lines:
    """Simulate trimmed leaves, of whose lines only the first or last few letters remain."""
    for start in range(10, len(lines), DAMAGE_INTERVAL):
        keeps_start = rng.random() < 0.5
        for index, (text, origins) in enumerate(lines[start : start + DAMAGE_LENGTH], start):
            if keeps_start:
                lines[index] = f"{text[: rng.randint(1, 6)]}…", origins
            else:
                lines[index] = f"…{text[-rng.randint(2, 6) :]}", origins
    return lines


def combine_perturbations(lines: Lines, unrelated_texts: list[str], rng: random.Random) -> Lines:
    for perturb in (reword_lines, omit_and_insert_lines, move_passages, split_and_merge_lines):
        lines = perturb(lines, unrelated_texts, rng)
    return lines


PERTURBATIONS: dict[str, Perturbation] = {
    "dialect": simulate_dialect,
    "omit and add": omit_and_insert_lines,
    "move": move_passages,
    "shuffle stanzas": shuffle_stanzas,
    "split and merge": split_and_merge_lines,
    "halves": split_lines,
    "reword": reword_lines,
    "damage": truncate_lines,
    "everything": combine_perturbations,
}


def compute_link_f1(verses: list[str], perturb: Perturbation, seed: int) -> float:
    """Align the first `LINE_COUNT` verses with a lightly respelled and then perturbed copy."""
    rng = random.Random(seed)
    original_texts, unrelated_texts = verses[:LINE_COUNT], verses[LINE_COUNT : 2 * LINE_COUNT]
    lines = [(text, [pos]) for pos, text in enumerate(original_texts, 1)]
    lines = respell_lines(lines, substitution_count=2, noise_probability=0.06, rng=rng)
    lines = perturb(lines, unrelated_texts, rng)
    gold = {(origin, pos) for pos, (_, origins) in enumerate(lines, 1) for origin in origins}
    a = Poem("a", [Line(pos, text) for pos, text in enumerate(original_texts, 1)])
    b = Poem("b", [Line(pos, text) for pos, (text, _) in enumerate(lines, 1)])
    predicted = {(link.a, link.b) for link in align_pair(a, b).links}
    return 2 * len(predicted & gold) / (len(predicted) + len(gold))


def main(seed: int = 1) -> None:
    poems = [
        read_witness(fetch_dataset_files(pattern)[0]) for pattern in SOURCE_BY_LANGUAGE.values()
    ]
    verse_lists = [[line.text for line in poem.verses if line.text] for poem in poems]
    print(f"| Link F1 | {' | '.join(SOURCE_BY_LANGUAGE)} |\n|---|{'---|' * len(poems)}")
    for name, perturb in PERTURBATIONS.items():
        scores = (f"{compute_link_f1(verses, perturb, seed):.3f}" for verses in verse_lists)
        print(f"| {name} | {' | '.join(scores)} |")


if __name__ == "__main__":
    main()
