"""Export of a collation as a reledmac edition: the base's text with a negative apparatus."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from ...data.files import StrPath, open_output
from ...data.formats.latex import build_font_preamble, escape_latex
from ...errors import MouvanceError
from ..model import Collation, get_base_index
from ..sigla import SiglumFormatter
from ..words import build_cell_texts
from .locations import Location, UnitLocator, find_paragraph_starts
from .tables import abbreviate_reading
from .variation_units import VariationUnit, find_edited_text, find_places, sort_rows_by_base

MAX_LEMMA_WORDS = 5  # A longer lemma is abbreviated to its first and last word.
# TeX holds a whole paragraph in memory. A longer paragraph is split at the end of a sentence, or
# anywhere at twice this length.
MAX_PARAGRAPH_WORDS = 1500
# A lemma that recurs within this many words may recur in its printed line, so it is numbered.
REPEATED_LEMMA_WINDOW = 20
# If no citation covers more words than this, the citations replace the printed line numbers.
MAX_CITED_WORDS = 60

_PREAMBLE = r"""% Collated by mouvance. Run xelatex or lualatex three times, for the line numbers.
\documentclass{article}
\usepackage[a4paper,margin=3cm]{geometry}
FONTS\usepackage[series={A},noend,nofamiliar,noeledsec,noledgroup]{reledmac}
\Xarrangement[A]{paragraph}
\Xnumberonlyfirstinline[A]
\Xnumberonlyfirstintwolines[A]
\Xnotenumfont[A]{\bfseries}
\newcommand{\wit}[1]{\textit{#1}}
NUMBERING\setlength{\parindent}{0pt}
\sloppy
\begin{document}
"""
_CITATIONS_ALONE = r"""\newcommand{\cit}[1]{\textbf{#1}}
\Xnonumber[A]
\firstlinenum{1000000}
"""
_CITATIONS_WITH_LINE_NUMBERS = r"""\newcommand{\cit}[1]{\textsf{[#1]}}
"""
_PASSAGE_LABELS = {"omission": "om.", "lacuna": "deest", "moved": "alibi"}


def write_latex(
    path: StrPath | None, collation: Collation, base: str | None = None, spelling: bool = True
) -> None:
    """Write a complete document with the text of `base`, which defaults to the first witness."""
    base = collation.witnesses[0].id if base is None else base
    edition = _Edition(sort_rows_by_base(collation, base), base, spelling)
    body = "".join(edition.render_body())
    preamble = _PREAMBLE.replace("NUMBERING", edition.select_numbering())
    with open_output(path) as file:
        file.write(preamble.replace("FONTS", build_font_preamble(body)))
        file.write(body + "\\end{document}\n")


def _format_citation(label: str) -> str:
    return label and rf"\cit{{{escape_latex(label)}}}~"


class _Edition:
    """The base's words and the editor's lemmas, with the apparatus entries attached to them."""

    def __init__(self, collation: Collation, base: str, include_spelling: bool) -> None:
        self.collation = collation
        self.base_index = get_base_index(collation, base) or 0
        self.siglum_formatter = SiglumFormatter(collation.witnesses)
        self.locator = UnitLocator(collation)
        base_words = collation.words[self.base_index]
        edited_text = find_edited_text(collation, self.base_index)
        if not (base_words and edited_text):
            raise MouvanceError(f"the base witness {base} has no words; choose another base")
        cell_texts = build_cell_texts(collation.words)
        self.words = [cell_texts[witness][index] for _, witness, index in edited_text]
        # A lemma from another witness is in the line and the paragraph of the base's word there.
        base_indices = [
            index if witness == self.base_index else self._locate(range(row, row + 1)).word_index
            for row, witness, index in edited_text
        ]
        self.labels = [base_words[index].line.label for index in base_indices]
        # The LaTeX source of each word, and the markup before and after it, by word index.
        self.word_sources = list(map(escape_latex, self.words))
        self.prefixes: dict[int, str] = defaultdict(str)
        self.suffixes: dict[int, str] = defaultdict(str)
        for index, (previous_label, label) in enumerate(pairwise(["", *self.labels])):
            if label != previous_label:
                self.prefixes[index] = _format_citation(label)
        self.paragraph_starts = self._find_paragraph_starts(base_indices)
        word_rows = [word.row for word in edited_text]
        for unit_index, unit in enumerate(find_places(collation, base, include_spelling)):
            lemma = range(
                *(bisect_left(word_rows, row) for row in (unit.rows.start, unit.rows.stop))
            )
            self._add_entry(unit_index, unit, lemma)

    def select_numbering(self) -> str:
        """Return the preamble lines that format citations, and hide line numbers if possible."""
        is_cited = all(self.labels) and max(Counter(self.labels).values()) <= MAX_CITED_WORDS
        return _CITATIONS_ALONE if is_cited else _CITATIONS_WITH_LINE_NUMBERS

    def render_body(self) -> Iterator[str]:
        others = [index for index in range(len(self.collation.words)) if index != self.base_index]
        yield f"The text of {self._format_sigla([self.base_index])}, "
        yield f"collated with {self._format_sigla(others, ', ')}.\n"
        yield "\\par\\bigskip\n\\beginnumbering\n"
        for _, word_indices in groupby(range(len(self.words)), self.paragraph_starts.__getitem__):
            sources = (
                self.prefixes[index] + self.word_sources[index] + self.suffixes[index]
                for index in word_indices
            )
            yield "\\pstart\n" + "\n".join(sources) + "\n\\pend\n"
        yield "\\endnumbering\n"

    def _locate(self, rows: range) -> Location:
        """Return the location of `rows` in the base, which has words."""
        return self.locator.locate(rows, self.base_index) or Location(0, -1)

    def _find_paragraph_starts(self, base_indices: list[int]) -> list[int]:
        """Return, for each word, the index of the first word of its paragraph."""
        base_starts = sorted(find_paragraph_starts(self.collation.words[self.base_index]))
        base_paragraphs = [bisect_left(base_starts, index + 1) for index in base_indices]
        starts = [0]
        for index, previous_word in enumerate(self.words[:-1], 1):
            max_length = MAX_PARAGRAPH_WORDS * (1 if previous_word.endswith((".", "!", "?")) else 2)
            is_start = base_paragraphs[index] != base_paragraphs[index - 1]
            starts.append(index if is_start or index - starts[-1] >= max_length else starts[-1])
        return starts

    def _add_entry(self, unit_index: int, unit: VariationUnit, lemma: range) -> None:
        """Attach the note for `unit` to `lemma`, the indices of the printed words in the unit."""
        # An addition is cited at the preceding word, unless it starts the following word's line.
        is_prefixed = not lemma and lemma.start < len(self.words)
        is_prefixed = is_prefixed and (not lemma.start or self._locate(unit.rows).side < 0)
        if not (note := self._format_note(unit, lemma, is_prefixed)):
            return
        footnote = rf"\Afootnote{{{note}}}"
        if not lemma:
            index = lemma.start if is_prefixed else lemma.start - 1
            entry = self._format_lemma([index]) + footnote
            (self.prefixes if is_prefixed else self.suffixes)[index] += rf"\edtext{{}}{{{entry}}}"
            return
        first, last = lemma[0], lemma[-1]
        spans_paragraphs = self.paragraph_starts[first] != self.paragraph_starts[last]
        if (
            unit.kind in _PASSAGE_LABELS
            or spans_paragraphs
            or self.labels[first] != self.labels[last]
        ):
            # Labels let a lemma span paragraphs and contain other lemmas.
            start_label, end_label = f"from{unit_index}", f"to{unit_index}"
            entry = rf"\xxref{{{start_label}}}{{{end_label}}}{self._format_lemma(lemma)}{footnote}"
            self.prefixes[first] += rf"\edlabel{{{start_label}}}\edtext{{}}{{{entry}}}"
            self.suffixes[last] += rf"\edlabel{{{end_label}}}"
            return
        if first == last:
            self._mark_repeated_word(first)
        source, lemma_markup = self.word_sources[first], ""
        if first == last and self.labels[first] and source.startswith(r"\sameword"):
            # With `lemma`, reledmac needs to be told which entry the word belongs to.
            lemma_markup = rf"\lemma{{{_format_citation(self.labels[first])}{source}}}"
            source = source.replace(r"\sameword", r"\sameword[1]")
        elif self.labels[first] or len(lemma) > MAX_LEMMA_WORDS:
            lemma_markup = self._format_lemma(lemma)
        self.word_sources[first] = rf"\edtext{{{source}"
        self.word_sources[last] += rf"}}{{{lemma_markup}{footnote}}}"

    def _mark_repeated_word(self, word_index: int) -> None:
        """Wrap a word and its nearby repetitions in `sameword`, so that reledmac numbers them."""
        word, paragraph = self.words[word_index], self.paragraph_starts[word_index]
        window = range(
            max(word_index - REPEATED_LEMMA_WINDOW, 0),
            min(word_index + REPEATED_LEMMA_WINDOW, len(self.words)),
        )
        occurrences = [
            index
            for index in window
            if self.words[index] == word and self.paragraph_starts[index] == paragraph
        ]
        source = escape_latex(word)
        if len(occurrences) > 1 and source.isalpha():
            for index in occurrences:
                if self.word_sources[index] == source:
                    self.word_sources[index] = rf"\sameword{{{source}}}"

    def _format_lemma(self, word_indices: Sequence[int]) -> str:
        words = [escape_latex(self.words[index]) for index in word_indices]
        if len(words) > MAX_LEMMA_WORDS:
            words = [words[0], r"\dots{}", words[-1]]
        labels = dict.fromkeys(self.labels[word_indices[end]] for end in (0, -1))
        citation = _format_citation("–".join(filter(None, labels)))
        return rf"\lemma{{{citation}{' '.join(words)}}}"

    def _format_sigla(self, witnesses: Sequence[int], separator: str = " ") -> str:
        sigla = map(escape_latex, self.siglum_formatter.list_sigla(witnesses))
        return rf"\wit{{{separator.join(sigla)}}}"

    def _format_note(self, unit: VariationUnit, lemma: range, is_prefixed: bool) -> str:
        """Return the readings that differ from the lemma, or "" if there is nothing to cite."""
        readings = unit.readings
        if unit.kind in _PASSAGE_LABELS:
            is_base_affected = self.base_index in readings[1].witnesses
            if lemma and not is_base_affected:
                return self._format_passage_note(unit)
            # Where the base has a lacuna, the note gives the other witnesses' text.
            is_base_lacuna = unit.kind == "lacuna" and is_base_affected
            readings = readings[:1] if is_base_lacuna and readings[0].text else []
        addition_label = "" if lemma else r" \emph{praem.}" if is_prefixed else r" \emph{add.}"
        lemma_witness = self.base_index if unit.lemma_witness is None else unit.lemma_witness
        is_lemma_extant = not self.collation.lacuna_mask[unit.rows[0], lemma_witness]
        citations = []
        for _, text, witnesses in readings:
            if lemma_witness in witnesses:
                continue
            if text:
                quotation = escape_latex(abbreviate_reading(text)) + addition_label
                citations.append(f"{quotation} {self._format_sigla(witnesses)}")
            elif lemma and is_lemma_extant:
                citations.append(rf"\emph{{om.}} {self._format_sigla(witnesses)}")
        return "; ".join(citations)

    def _format_passage_note(self, unit: VariationUnit) -> str:
        """Return the note for a passage that others omit, have lost or have elsewhere."""
        witnesses = unit.readings[1].witnesses
        note = rf"\emph{{{_PASSAGE_LABELS[unit.kind]}}} {self._format_sigla(witnesses)}"
        if unit.kind != "moved":
            return note
        location = self.locator.locate(unit.rows, witnesses[0]) or Location(0, 0)
        line = self.collation.words[witnesses[0]][location.word_index].line
        return f"{note} ({escape_latex(line.citation)})"
