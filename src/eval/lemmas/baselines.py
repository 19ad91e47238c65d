"""Baseline lemmatizers. Each returns a list of candidates per form, of which any may be correct."""

import re
import shutil
import subprocess
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from ...console import track_progress
from ...data.sentences import LEMMA, NORM, Sentence, iterate_annotated_tokens
from ...errors import MouvanceError, import_extra

type CandidatesByForm = dict[str, list[str]]


def predict_most_frequent(
    forms: Iterable[str], train: Sequence[Sentence], layer: str = LEMMA
) -> CandidatesByForm:
    """Return each form's most frequent value of `layer` in `train`.

    An unseen form is its own lemma or spelling. In other layers, it gets the tag that occurs with
    the largest number of distinct forms.
    """
    pair_counts = Counter(iterate_annotated_tokens(train, layer))
    candidates: CandidatesByForm = {}
    for (form, value), _ in pair_counts.most_common():
        candidates.setdefault(form, [value])
    if layer in (LEMMA, NORM):
        return {form: candidates.get(form, [form]) for form in forms}
    ((default_tag, _),) = Counter(value for _, value in pair_counts).most_common(1)
    return {form: candidates.get(form, [default_tag]) for form in forms}


def analyse_with_omorfi(forms: Sequence[str]) -> CandidatesByForm:
    pyomorfi = import_extra("pyomorfi", "omorfi")
    # Current kfst delegates to kfst-rs in the same way, but the extra pins an older kfst.
    hfst_module: Any = import_extra("pyomorfi.omorfi.hfst", "omorfi")
    hfst_module.FST = import_extra("kfst_rs", "omorfi").FST
    token_class = import_extra("pyomorfi.omorfi.token", "omorfi").Token
    analyser = pyomorfi.load_omorfi(load_segmenter=False, load_generator=False)
    return {
        form: [
            "".join(analysis.get_lemmas())
            for analysis in analyser.analyse(token_class(form))
            if "[GUESS=UNKNOWN]" not in analysis.raw  # Omorfi's placeholder for an unknown word.
        ]
        for form in track_progress(forms, "Omorfi")
    }


def analyse_with_hfst(forms: Sequence[str], analyser_path: Path) -> CandidatesByForm:
    """Look up each form with HFST's `hfst-lookup`, both as written and in lowercase."""
    if not analyser_path.is_file():
        raise MouvanceError(f"task.hfst must be an existing file, got {analyser_path}")
    if not shutil.which("hfst-lookup"):
        raise MouvanceError("task.hfst requires the program hfst-lookup (Debian package: hfst)")
    process = subprocess.run(
        ["hfst-lookup", "--quiet", "--input", analyser_path],
        input="".join(f"{word}\n" for word in {*forms, *map(str.lower, forms)}),
        capture_output=True,
        encoding="utf-8",
    )
    if process.returncode:
        details = " ".join(process.stderr.split())
        raise MouvanceError(f"hfst-lookup failed with the analyser {analyser_path}: {details}")
    lemmas_by_word: CandidatesByForm = {}
    for word, analysis, weight in re.findall(r"^(.*)\t(.*)\t(.*)$", process.stdout, re.MULTILINE):
        if weight != "inf":  # An infinite weight marks an unknown word.
            lemmas_by_word.setdefault(word, []).append(_extract_lemma(analysis))
    candidates = {}
    for form in forms:
        lemmas = lemmas_by_word.get(form, []) + lemmas_by_word.get(form.lower(), [])
        candidates[form] = list(dict.fromkeys(lemmas))
    return candidates


def _extract_lemma(analysis: str) -> str:
    """Return the lemma of Omorfi's `[WORD_ID=talo][UPOS=NOUN]…` or of Giella's `talo+N+Sg`."""
    analysis = re.sub(r"@[^@]+@", "", analysis)  # Flag diacritics.
    if word_ids := re.findall(r"\[WORD_ID=([^\]]*?)(?:_\d+)?\]", analysis):
        return "".join(word_ids)
    return "".join(re.split(r"[+<\[ ]", component)[0] for component in analysis.split("#"))
