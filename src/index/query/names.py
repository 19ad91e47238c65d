"""Resolves the names that users type to terms and poems, and gives terms unambiguous labels."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from unicodedata import normalize

import numpy as np
import regex
from rapidfuzz import process

from ..store import Index, NotFoundError
from ..terms import Term
from .lookup import cache_per_index

WORD_PATTERN = regex.compile(r"[\p{L}\p{M}\p{N}]+")

_MIN_SUGGESTION_SCORE = 80  # On RapidFuzz's scale of 0 to 100.
_MAX_SUGGESTIONS = 3
_MAX_POEM_CANDIDATES = 8
_KEYS_PER_POEM = 3
_COMBINING_ACCENT = re.compile("[\u0300-\u036f]")
# The suffix with which a gazetteer distinguishes places of one name, as in "Pyhäjärvi Vpl." or
# "Etelä-Karjala (Karjalan kannas)". The name without it is the base name.
_QUALIFIER = re.compile(r" (\(.*\)|\w{1,3}\.?)$")
_LETTERS_OR_DIGITS = re.compile(r"\d+|[^\W\d_]+")


class TermLookup:
    """Finds the terms of one facet by id, name or label.

    `labels` maps each term's number to a text that resolves to that term only.
    """

    def __init__(self, index: Index, facet: str) -> None:
        self._all_terms, self._facet = index.terms, facet
        self._terms = [term for term in index.terms if term.facet == facet]
        self._term_by_id = {term.id: term for term in self._terms}
        self._terms_by_name: dict[str, list[Term]] = defaultdict(list)
        self._places_by_base_name: dict[str, list[Term]] = defaultdict(list)
        self._parent_numbers = {term.parent for term in self._terms}
        for term in self._terms:
            self._terms_by_name[_fold_case(term.name)].append(term)
            if facet == "place":
                self._places_by_base_name[fold_accents(_get_base_name(term))].append(term)
        # The names are joined into one text, a line each, so that one scan searches them all.
        joined_names = "\n".join(" ".join(term.name.split()) for term in self._terms)
        self._text_by_fold = {fold: fold(joined_names) for fold in (_fold_case, fold_accents)}
        self._terms_by_unaccented_name: dict[str, list[Term]] = defaultdict(list)
        unaccented_names = self._text_by_fold[fold_accents].split("\n")
        for name, term in zip(unaccented_names, self._terms, strict=False):
            self._terms_by_unaccented_name[name].append(term)
        self.labels = self._build_labels()
        self._term_by_label = {_fold_case(self.labels[term.number]): term for term in self._terms}

    def resolve_name(self, name: str) -> list[Term]:
        """Return the terms that `name` denotes: by id, or else by name, label or word prefixes."""
        name = normalize("NFC", name.strip())
        # Runoregi prefixes the ids of types with the name of the collection.
        term = self._term_by_id.get(name) or self._term_by_id.get(name.removeprefix("skvr_"))
        if term and term.id != term.name:  # Otherwise it has no id of its own.
            return [term]
        terms = self._find_by_name(name)
        if not terms and (term := self._term_by_label.get(_fold_case(name))):
            return [term]
        return self._drop_descendants(terms or self.find_by_prefixes(name))

    def get_reference(self, term: Term) -> str:
        """Return the term's id or, if that is a name that other terms have too, its label."""
        return self.labels[term.number] if term.id == term.name else term.id

    def find_by_prefixes(self, text: str) -> list[Term]:
        """Return the terms in whose name each word of `text` is the prefix of a word.

        Accents are ignored only if no term matches with them.
        """
        for fold, joined_names in self._text_by_fold.items():
            prefixes = sorted(WORD_PATTERN.findall(fold(text)), key=len)
            if not prefixes:
                continue
            longest_prefix = prefixes.pop()
            candidates = (self._terms[i] for i in _find_prefix_lines(joined_names, longest_prefix))
            terms = [
                term
                for term in candidates
                if all(_find_prefix_lines(fold(term.name), prefix) for prefix in prefixes)
            ]
            if terms:
                return terms
        return []

    def find_namesakes(self, name: str) -> list[Term]:
        """Return all terms that `name` may refer to, or an empty list if it is unambiguous."""
        terms = self.resolve_name(name)
        term = self._term_by_id.get(name.strip())
        if not term or term.id == term.name:
            places = self._places_by_base_name.get(fold_accents(name.strip()), ())
            terms = self._drop_descendants([*terms, *places])
        return terms if len(terms) > 1 else []

    def suggest_names(self, name: str) -> list[str]:
        """Return the names of which `name` may be a misspelling, the most similar first."""
        matches = process.extract(
            fold_accents(name),
            list(self._terms_by_unaccented_name),
            limit=_MAX_SUGGESTIONS,
            score_cutoff=_MIN_SUGGESTION_SCORE,
        )
        return [self._terms_by_unaccented_name[key][0].name for key, *_ in matches]

    def _find_by_name(self, name: str) -> list[Term]:
        """Return the terms with this name, and the places of other regions with this base name.

        Accents are ignored only if no term has the name with them.
        """
        terms, fold = self._terms_by_name.get(_fold_case(name)), _fold_case
        if not terms:
            terms, fold = self._terms_by_unaccented_name.get(fold_accents(name)), fold_accents
        if not terms:
            return []
        # A namesake in the same region, such as a town's rural parish, is known by its full name.
        regions = {
            term.parent
            for term in terms
            if term.parent is not None or term.number in self._parent_numbers
        }
        places_elsewhere = [
            place
            for place in self._places_by_base_name.get(fold_accents(name), ())
            if place.parent not in regions and fold(_get_base_name(place)) == fold(name)
        ]
        return self._drop_descendants([*terms, *places_elsewhere])

    def _drop_descendants(self, terms: Iterable[Term]) -> list[Term]:
        """Return the distinct terms that have no ancestor among `terms`."""
        distinct_terms = dict.fromkeys(terms)
        return [
            term
            for term in distinct_terms
            if not any(other in distinct_terms for other in _get_ancestors(self._all_terms, term))
        ]

    def _build_labels(self) -> dict[int, str]:
        labels = {term.number: self._qualify_name(term) for term in self._terms}
        label_counts = Counter(map(_fold_case, labels.values()))
        return {
            term.number: label if label_counts[_fold_case(label)] == 1 else f"{label} {term.id}"
            for term, label in zip(self._terms, labels.values(), strict=True)
        }

    def _qualify_name(self, term: Term) -> str:
        """Return the term's name, followed by its parent's name or its id if it is ambiguous."""
        is_unique = len(self._terms_by_name[_fold_case(term.name)]) == 1 and self._facet != "place"
        if is_unique or self._find_by_name(term.name) == [term]:
            return term.name
        if term.parent is not None:
            qualifier = self._all_terms[term.parent].name
        elif term.id == term.name and self._facet == "place":
            qualifier = "region" if term.number in self._parent_numbers else "region unknown"
        elif term.id.startswith(f"{term.name} ("):  # The build has qualified it.
            return term.id
        else:
            qualifier = term.id
        return f"{term.name} ({qualifier})"


@cache_per_index
def get_term_lookup(index: Index, facet: str) -> TermLookup:
    return TermLookup(index, facet)


def resolve_terms(index: Index, facet: str, name: str) -> list[Term]:
    """Return the terms that `name` denotes, or raise `NotFoundError` with suggestions."""
    lookup = get_term_lookup(index, facet)
    if terms := lookup.resolve_name(name):
        return terms
    suggestions = " or ".join(f"“{suggestion}”" for suggestion in lookup.suggest_names(name))
    hint = f"; the nearest is {suggestions}" if suggestions else ""
    raise NotFoundError(f"{index.path.name} has no {facet} named “{name}”{hint}")


def get_term_label(index: Index, term: Term) -> str:
    """Return the term's name, qualified if the name alone also denotes another term."""
    return get_term_lookup(index, term.facet).labels[term.number]


def get_term_reference(index: Index, term: Term) -> str:
    """Return the filter value that selects only `term`."""
    return get_term_lookup(index, term.facet).get_reference(term)


def get_lineage(index: Index, term: Term) -> list[Term]:
    """Return the path from the term's root ancestor down to the term itself."""
    return [*_get_ancestors(index.terms, term), term]


def find_poems_by_name(index: Index, name: str) -> list[int]:
    """Return the number of the poem with the id `name`, or else of each poem with that title.

    Titles are compared without regard to case, spacing and punctuation.
    """
    if rows := index.fetch_rows("SELECT number FROM poems WHERE id = ?", normalize("NFC", name)):
        return [rows[0][0]]
    hashes, poem_numbers = _get_title_hashes(index)
    key = _normalize_title(name)
    start, stop = np.searchsorted(hashes, [hash(key), hash(key) + 1])
    return sorted(set(poem_numbers[start:stop].tolist())) if key else []


def resolve_poem_id(index: Index, name: str) -> str:
    """Return the id of the only poem with the id or title `name`, or raise `NotFoundError`."""
    poem_numbers = find_poems_by_name(index, name)[:_MAX_POEM_CANDIDATES]
    candidates = index.fetch_by_number("t.id, t.title", "poems", poem_numbers)
    if not candidates:
        raise NotFoundError(f"{index.path.name} has no poem with the id or title “{name}”")
    exact_match_ids = [poem_id for poem_id, title in candidates if title == name]
    poem_ids = exact_match_ids or [poem_id for poem_id, _ in candidates]
    if len(poem_ids) > 1:
        raise NotFoundError(
            f"several poems have the title “{name}”: use an id, such as {', '.join(poem_ids)}"
        )
    return poem_ids[0]


@cache_per_index
def _get_title_hashes(index: Index) -> tuple[np.ndarray, np.ndarray]:
    """Return the sorted hashes of all normalized ids and titles, and the poem number of each."""
    hashes = [
        hash(_normalize_title(name))
        for poem_id, title in index.stream_rows("SELECT id, title FROM poems ORDER BY number")
        for name in (poem_id, title, title.removeprefix(f"{poem_id}: "))
    ]
    order = np.argsort(hashes)
    return np.array(hashes, np.int64)[order], (order // _KEYS_PER_POEM).astype(np.int32)


def _get_ancestors(all_terms: list[Term], term: Term) -> list[Term]:
    if term.parent is None:
        return []
    parent = all_terms[term.parent]
    return [*_get_ancestors(all_terms, parent), parent]


def _get_base_name(place: Term) -> str:
    return _QUALIFIER.sub("", place.name)


def _normalize_title(title: str) -> str:
    return " ".join(_LETTERS_OR_DIGITS.findall(normalize("NFKC", title).casefold()))


def _find_prefix_lines(text: str, prefix: str) -> list[int]:
    """Return the indices of the lines of `text` that contain a word that starts with `prefix`."""
    line_indices = []
    line_index, previous_offset, offset = 0, 0, -1
    while (offset := text.find(prefix, offset + 1)) >= 0:
        if not text[offset - 1 : offset].isalnum():
            line_index += text.count("\n", previous_offset, offset)
            previous_offset = offset
            line_indices.append(line_index)
    return list(dict.fromkeys(line_indices))


def _fold_case(text: str) -> str:
    return normalize("NFC", text).casefold()


def fold_accents(text: str) -> str:
    """Return `text` case-folded and without accents."""
    return _COMBINING_ACCENT.sub("", normalize("NFD", text.casefold()))
