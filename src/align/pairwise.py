"""Align two witnesses, or every pair of several, by any of the methods."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations

import numpy as np

from ..data.corpus import Inputs
from ..data.documents import Poem
from ..data.files import StrPath
from ..data.witnesses import to_witness, to_witnesses
from ..errors import MouvanceError
from ..models.fasttext import WordVectors
from .alignment import Alignment
from .lines.default import find_default_links
from .lines.echoes import find_echoes
from .lines.paragraphs import link_paragraphs
from .link import Corrections, Link, Spans
from .methods import METHODS, ItealSettings, PaperSettings
from .witness import Witness, compute_link_scores

MAX_LINES = 1_000_000
MAX_LINE_LENGTH = 250_000
MAX_WITNESSES = 200

type Method = str | PaperSettings | ItealSettings


def align_pair(
    a: Poem | StrPath | Iterable[str],
    b: Poem | StrPath | Iterable[str],
    method: Method = "default",
    *,
    echoes: bool = False,
    corrections: Corrections | None = None,
    vectors: WordVectors | None = None,
) -> Alignment:
    """Link the verses and prose lines of two witnesses.

    Exchanging `a` and `b` gives the same links with their sides exchanged.

    Args:
        a: The first witness, as a poem, the path of a file, or its lines.
        b: The second witness, in any of the same forms.
        method: "default", "paper" or "iteal", or a `PaperSettings` or `ItealSettings`.
        echoes: Whether to also find similar lines that are not linked, such as repeated formulas.
        corrections: The links to force and to forbid.
        vectors: Word vectors for the "paper" method. By default it trains them on `a` and `b`.

    Returns:
        The alignment of `a` with `b`.

    Raises:
        MouvanceError: If a witness cannot be read or exceeds a size limit, the method is unknown
            or its dependencies are missing, or a correction is invalid.

    Example:
        >>> align_pair(["The river ran heavy"], ["the river ran heavy."]).links
        [Link(a=1, b=1, score=1.0, kind='identical')]
    """
    a, b = to_witness(a, "a"), to_witness(b, "b")
    corrections_by_pair = {(a.id, b.id): corrections} if corrections else {}
    return align_witnesses(
        [a, b], method, echoes=echoes, corrections=corrections_by_pair, vectors=vectors
    )[0]


def align_witnesses(
    poems: Inputs,
    method: Method = "default",
    *,
    echoes: bool = False,
    corrections: Mapping[tuple[str, str], Corrections] | None = None,
    vectors: WordVectors | None = None,
) -> list[Alignment]:
    """Align every pair of witnesses.

    Args:
        poems: The witnesses, as poems or as any input that `read_witnesses` accepts.
        method: "default", "paper" or "iteal", or a `PaperSettings` or `ItealSettings`.
        echoes: Whether to also find similar lines that are not linked, such as repeated formulas.
        corrections: The corrections for each pair of witness ids, with the two ids in the order
            of `poems`, as `read_corrections` returns them.
        vectors: Word vectors for the "paper" method. By default it trains them on `poems`.

    Returns:
        One alignment per pair, in the order of `itertools.combinations(poems, 2)`.

    Raises:
        MouvanceError: If the witnesses cannot be read or exceed a size limit, the method is
            unknown or its dependencies are missing, or a correction is invalid.

    Example:
        >>> alignments = align_witnesses(["A.txt", "H.txt", "C.txt"])
        >>> [(alignment.a.id, alignment.b.id) for alignment in alignments]
        [('A', 'H'), ('A', 'C'), ('H', 'C')]
    """
    settings, poems = _resolve_settings(method), to_witnesses(poems)
    witnesses = prepare_witnesses(poems)
    if isinstance(settings, PaperSettings) and vectors is None:
        from .lines.published.paper import train_paper_vectors

        vectors = train_paper_vectors(poems)
    alignments = []
    for a, b in combinations(witnesses, 2):
        pair_corrections = (corrections or {}).get((a.poem.id, b.poem.id), Corrections())
        _validate_corrections(a, b, pair_corrections)
        if get_canonical_key(a.poem) <= get_canonical_key(b.poem):
            alignments.append(_run_method(a, b, settings, echoes, pair_corrections, vectors))
        else:
            swapped = _run_method(b, a, settings, echoes, pair_corrections.swap_sides(), vectors)
            alignments.append(swapped.swap_sides())
    return alignments


def prepare_witnesses(poems: Sequence[Poem]) -> list[Witness]:
    """Check `poems` against the size limits, and normalize their lines."""
    if len(poems) > MAX_WITNESSES:
        raise MouvanceError(f"at most {MAX_WITNESSES} witnesses can be aligned, got {len(poems):,}")
    for poem in poems:
        _check_size(poem)
    return [Witness.from_poem(poem) for poem in poems]


def align_prepared_pair(a: Witness, b: Witness) -> Alignment:
    """Align two witnesses by the default method. They must be ordered by `get_canonical_key`."""
    return _run_method(a, b, None, False, Corrections(), None)


def get_canonical_key(poem: Poem) -> tuple[int, list[str], str]:
    """Return a sort key from the poem's content, so that ties do not depend on the input order."""
    return -len(poem.lines), [line.text for line in poem.lines], poem.id


def _resolve_settings(method: Method) -> PaperSettings | ItealSettings | None:
    """Return the settings of `method`, or None for the default method, which has none."""
    match method:
        case "default":
            return None
        case "paper":
            return PaperSettings()
        case "iteal":
            return ItealSettings()
        case str():
            raise MouvanceError(f"method must be one of {', '.join(METHODS)}, got {method!r}")
    return method


def _check_size(poem: Poem) -> None:
    source = poem.source or poem.id
    if len(poem.lines) > MAX_LINES:
        raise MouvanceError(
            f"{source}: {len(poem.lines):,} lines exceed the limit of {MAX_LINES:,} per witness"
        )
    for line in poem.lines:
        if len(line.text) > MAX_LINE_LENGTH:
            raise MouvanceError(
                f"{source}, line {line.pos}: {len(line.text):,} characters exceed the limit of "
                f"{MAX_LINE_LENGTH:,} per line; put each chapter on its own line, or use "
                "`mouvance collate`"
            )


def _validate_corrections(a: Witness, b: Witness, corrections: Corrections) -> None:
    for pair in sorted(corrections.forced | corrections.forbidden):
        for witness, pos in zip((a, b), pair, strict=True):
            if pos not in witness.index_by_pos:
                raise MouvanceError(
                    f"a correction refers to line {pos} of {witness.poem.id}, which is not a "
                    "verse or a prose line"
                )
    if conflicts := corrections.forced & corrections.forbidden:
        pos_a, pos_b = min(conflicts)
        raise MouvanceError(f"the link {pos_a}–{pos_b} is both forced and forbidden")


def _run_method(
    a: Witness,
    b: Witness,
    settings: PaperSettings | ItealSettings | None,
    include_echoes: bool,
    corrections: Corrections,
    vectors: WordVectors | None,
) -> Alignment:
    method_name = settings.name if settings else "default"
    is_comparable = a.has_letters.any() and b.has_letters.any()
    if not is_comparable:
        links = []
    elif isinstance(settings, PaperSettings) and vectors is not None:
        from .lines.published.paper import find_paper_links

        links = find_paper_links(a, b, vectors, settings)
    elif isinstance(settings, ItealSettings):
        from .lines.published.iteal import find_iteal_links

        links = find_iteal_links(a, b, settings)
    else:
        links = find_default_links(a, b, corrections)
    links = _apply_corrections(a, b, links, corrections)
    spans: Spans = {}
    if is_comparable and settings is None:
        links, spans = link_paragraphs(a, b, links, corrections.forbidden)
    echoes = find_echoes(a, b, links) if include_echoes and is_comparable else []
    return Alignment(
        a.poem,
        b.poem,
        method_name,
        sorted(links),
        sorted(echoes),
        corrections,
        vectors if method_name == "paper" else None,
        spans,
    )


def _apply_corrections(
    a: Witness, b: Witness, links: list[Link], corrections: Corrections
) -> list[Link]:
    """Return `links` without the forbidden pairs, and with a "forced" link for each forced pair."""
    corrected_pairs = corrections.forced | corrections.forbidden
    if not corrected_pairs:
        return links
    forced_pairs = list(corrections.forced)
    rows = np.array([a.index_by_pos[pos] for pos, _ in forced_pairs], np.int64)
    columns = np.array([b.index_by_pos[pos] for _, pos in forced_pairs], np.int64)
    scores = compute_link_scores(a, b, rows, columns) * a.has_letters[rows]
    forced_links = [
        Link(*pair, score, "forced")
        for pair, score in zip(forced_pairs, scores.tolist(), strict=True)
    ]
    return [link for link in links if (link.a, link.b) not in corrected_pairs] + forced_links
