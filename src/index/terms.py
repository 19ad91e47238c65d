"""Derives each poem's terms (places, collectors and types) from its metadata and the catalogue."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from ..data.catalogue import Catalogue
from ..data.documents import Poem
from ..kernels.ragged import compute_offsets, expand_rows
from .metadata import ColumnRoles

logger = logging.getLogger(__name__)

FACETS = ("place", "collector", "type")


class Term(NamedTuple):
    """A place, a collector or a type."""

    number: int
    facet: str
    id: str
    name: str
    parent: int | None = None  # The number of its region or group, which is always lower.
    description: str = ""
    area: int | None = None  # The number of a place's polygon on the map.


class _FacetValues(NamedTuple):
    """The values that a poem's metadata has for one facet."""

    ids: tuple[str, ...]
    names: tuple[str, ...]
    regions: tuple[str, ...]


class TermTable:
    """The terms of a corpus, and the links from poems to terms."""

    def __init__(
        self, poems: Sequence[Poem], catalogue: Catalogue, roles: ColumnRoles | None = None
    ) -> None:
        self.term_by_key: dict[tuple[str, str], Term] = {}  # By (facet, id), in number order.
        self.is_minor_by_link: dict[tuple[int, int], bool] = {}  # By (poem number, term number).
        area_numbers = {area_id: number for number, area_id in enumerate(catalogue.areas)}
        self.area_by_place_id = {
            place_id: area_numbers.get(area_id)
            for place_id, area_id in catalogue.area_id_by_place_id.items()
        }
        self._add_catalogue_terms(catalogue)
        for facet in FACETS:
            self._link_from_metadata(poems, facet, roles or ColumnRoles(poems))
        if not catalogue.area_id_by_place_id:
            self._assign_areas_by_name(catalogue)
        self._link_from_type_index(poems, catalogue)

    def get_terms(self, facet: str) -> list[Term]:
        return [term for term in self.term_by_key.values() if term.facet == facet]

    def get_links(self, facet: str) -> list[tuple[int, int]]:
        """Return the (poem number, term number) links whose term belongs to `facet`."""
        term_numbers = {term.number for term in self.get_terms(facet)}
        return [link for link in self.is_minor_by_link if link[1] in term_numbers]

    def build_transitive_links(self) -> np.ndarray:
        """Link each poem to its terms and to all their ancestors.

        The result has shape [2, link_count]: poem numbers and term numbers, sorted in that order.
        """
        lineages: list[tuple[int, ...]] = []
        for term in self.term_by_key.values():
            ancestors = () if term.parent is None else lineages[term.parent]
            lineages.append((term.number, *ancestors))
        flat_links = np.fromiter(chain.from_iterable(self.is_minor_by_link), np.int64)
        poem_numbers, term_numbers = flat_links.reshape(-1, 2).T
        lineage_starts = compute_offsets(np.array(list(map(len, lineages)), np.int64))
        positions, link_indices = expand_rows(lineage_starts, term_numbers)
        lineage_terms = np.fromiter(chain.from_iterable(lineages), np.int64)[positions]
        packed_links = np.sort(poem_numbers[link_indices] << 32 | lineage_terms)
        distinct_links = packed_links[np.diff(packed_links, prepend=-1) > 0]
        return np.array(np.divmod(distinct_links, 1 << 32), np.int32)

    def add_term(
        self,
        facet: str,
        term_id: str,
        name: str = "",
        parent: int | None = None,
        description: str = "",
        area: int | None = None,
    ) -> int:
        """Add a term unless the facet already has one with `term_id`, and return its number."""
        number = len(self.term_by_key)
        term = Term(number, facet, term_id, name or term_id, parent, description, area)
        return self.term_by_key.setdefault((facet, term_id), term).number

    def _add_catalogue_terms(self, catalogue: Catalogue) -> None:
        region_spellings = _select_spellings(place.region for place in catalogue.places.values())
        for place_id, place in catalogue.places.items():
            region = region_spellings[place.region.casefold()]
            parent = self.add_term("place", region) if region not in ("", place_id) else None
            area = self.area_by_place_id.get(place_id)
            self.add_term("place", place_id, place.name, parent, area=area)
        for collector_id, name in catalogue.collectors.items():
            self.add_term("collector", collector_id, name)

        def add_type(type_id: str) -> int:
            name, parent_id, description = catalogue.types[type_id]
            parent = None if parent_id is None else add_type(parent_id)
            return self.add_term("type", type_id, name, parent, description)

        for type_id in catalogue.types:
            add_type(type_id)

    def _link_from_metadata(self, poems: Sequence[Poem], facet: str, roles: ColumnRoles) -> None:
        values_by_poem = _extract_facet_values(poems, facet, roles)
        resolver = _TermResolver(self, facet, values_by_poem)
        # Values with a region come first, so that a place that one poem locates in a region is
        # also in that region for the poems that name none.
        distinct_values = sorted(
            dict.fromkeys(values_by_poem), key=lambda values: not values.regions
        )
        terms_by_values = {values: resolver.resolve_values(values) for values in distinct_values}
        for poem_number, values in enumerate(values_by_poem):
            for term_number in terms_by_values[values]:
                self.is_minor_by_link[poem_number, term_number] = False

    def _link_from_type_index(self, poems: Sequence[Poem], catalogue: Catalogue) -> None:
        number_by_id = {poem.id: number for number, poem in enumerate(poems)}
        type_links = [link for link in catalogue.type_links if link.poem_id in number_by_id]
        if catalogue.type_links and not type_links:
            logger.warning("The type index lists none of these poems, so it assigns no types.")
        for link in type_links:
            key = number_by_id[link.poem_id], self.add_term("type", link.type_id)
            self.is_minor_by_link[key] = link.is_minor and self.is_minor_by_link.get(key, True)

    def _assign_areas_by_name(self, catalogue: Catalogue) -> None:
        """Assign a polygon to a place if no other place or polygon has their name."""
        areas_by_name: dict[str, set[int]] = {}
        for number, area in enumerate(catalogue.areas.values()):
            areas_by_name.setdefault(area.name.casefold(), set()).add(number)
        terms = self.get_terms("place")
        region_numbers = {term.parent for term in terms}
        places = [term for term in terms if term.number not in region_numbers]
        name_counts = Counter(place.name.casefold() for place in places)
        for place in places:
            name = place.name.casefold()
            if name_counts[name] == len(areas_by_name.get(name, ())) == 1:
                self.term_by_key["place", place.id] = place._replace(area=min(areas_by_name[name]))


class _TermResolver:
    """Finds or adds the terms of one facet. Names are compared case-insensitively."""

    def __init__(self, table: TermTable, facet: str, all_values: Sequence[_FacetValues]) -> None:
        self._table, self._facet = table, facet
        self._catalogue_size = len(table.term_by_key)  # Terms added here have higher numbers.
        self._spellings = _select_spellings(
            chain.from_iterable(values.names + values.regions for values in all_values)
        )
        self._name_by_id = {
            values.ids[0]: values.names[0]
            for values in reversed(dict.fromkeys(all_values))  # The first name of an id wins.
            if len(values.ids) == len(values.names) == 1
        }
        catalogue_terms = table.get_terms(facet)
        self._catalogue_ids = {term.id for term in catalogue_terms}
        if facet == "place":
            self._catalogue_ids |= table.area_by_place_id.keys()
        self._terms_by_name: dict[str, list[Term]] = {}
        self._region_by_name: dict[str, int] = {}
        parents = {term.parent for term in catalogue_terms}
        for term in catalogue_terms:
            if facet == "place" and term.number in parents:
                self._region_by_name[term.name.casefold()] = term.number
            else:
                self._terms_by_name.setdefault(term.name.casefold(), []).append(term)

    def resolve_values(self, values: _FacetValues) -> list[int]:
        """Return a poem's term numbers: by id if the catalogue has the id, otherwise by name."""
        known_ids = [term_id for term_id in values.ids if term_id in self._catalogue_ids]
        references = (
            known_ids
            or values.names
            or [self._name_by_id.get(term_id, term_id) for term_id in values.ids]
        )
        # Several places pair with as many regions, or with one. Any other pairing is ambiguous.
        regions = values.regions * len(references) if len(values.regions) == 1 else values.regions
        if len(regions) != len(references):
            regions = ("",) * len(references)
        resolve = self._resolve_id if known_ids else self._resolve_name
        term_numbers = list(map(resolve, references, regions, strict=True))
        if not known_ids and not any(regions):
            term_numbers += map(self._resolve_region, values.regions)
        return term_numbers

    def _resolve_region(self, name: str) -> int:
        if name.casefold() not in self._region_by_name:
            self._region_by_name[name.casefold()] = self._create_term(name, "region").number
        return self._region_by_name[name.casefold()]

    def _resolve_name(self, name: str, region: str) -> int:
        """Return the term called `name`. Places of one name in two regions are two terms."""
        folded_name = name.casefold()
        namesakes = self._terms_by_name.setdefault(folded_name, [])
        if not region and not namesakes:  # The value may be an id, or the name of a region.
            if term := self._table.term_by_key.get((self._facet, name)):
                return term.number
            if folded_name in self._region_by_name:
                return self._region_by_name[folded_name]
        if len(namesakes) == 1 and not (region and self._is_outside(namesakes[0], region)):
            return namesakes[0].number
        parent = self._resolve_region(region) if region else None
        for term in namesakes:
            if term.parent == parent:
                return term.number
        namesakes.append(self._create_term(name, region or "region unknown", parent))
        return namesakes[-1].number

    def _resolve_id(self, term_id: str, region: str) -> int:
        if term := self._table.term_by_key.get((self._facet, term_id)):
            return term.number
        parent = self._resolve_region(region) if region else None
        name, area = self._name_by_id.get(term_id, ""), self._table.area_by_place_id.get(term_id)
        return self._table.add_term(self._facet, term_id, name, parent, area=area)

    def _is_outside(self, place: Term, region: str) -> bool:
        """Return whether `place` is known to be outside `region`.

        That is unknown for a catalogue place if the catalogue has no region for it, or no region
        of this name.
        """
        region_number = self._region_by_name.get(region.casefold())
        is_catalogue_region = region_number is not None and region_number < self._catalogue_size
        is_catalogue_place = place.number < self._catalogue_size
        if is_catalogue_place and (place.parent is None or not is_catalogue_region):
            return False
        return region_number is None or place.parent != region_number

    def _create_term(self, name: str, qualifier: str, parent: int | None = None) -> Term:
        """Add a term whose id is its name, with `qualifier` appended until the id is unique."""
        term_id = name = self._spellings.get(name.casefold(), name)
        while (self._facet, term_id) in self._table.term_by_key:
            term_id = f"{term_id} ({self._spellings.get(qualifier.casefold(), qualifier)})"
        area = self._table.area_by_place_id.get(term_id) if self._facet == "place" else None
        self._table.add_term(self._facet, term_id, name, parent, area=area)
        return self._table.term_by_key[self._facet, term_id]


def _extract_facet_values(
    poems: Sequence[Poem], facet: str, roles: ColumnRoles
) -> list[_FacetValues]:
    """Return each poem's values for `facet`, parsing each distinct combination of cells once."""
    columns = roles.columns_by_role[facet]
    if facet == "place":
        columns = columns + roles.columns_by_role["region"]
    cells_by_poem = [tuple(map(poem.metadata.get, columns)) for poem in poems]
    values_by_cells = {
        cells: _FacetValues(
            tuple(roles.get_ids(poem, facet)),
            tuple(roles.get_names(poem, facet)),
            tuple(roles.get_names(poem, "region")) if facet == "place" else (),
        )
        for cells, poem in dict(zip(cells_by_poem, poems, strict=True)).items()
    }
    return [values_by_cells[cells] for cells in cells_by_poem]


def _select_spellings(names: Iterable[str]) -> dict[str, str]:
    """Map each case-folded name to its most frequent spelling, preferring mixed case."""
    counts = Counter(names)
    ranked_names = sorted(counts, key=lambda name: (name.isupper(), name.islower(), -counts[name]))
    return {name.casefold(): name for name in reversed(ranked_names)}
