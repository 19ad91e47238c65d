"""`/verse`: the wordings, occurrences and neighbours of one verse's cluster."""

from typing import Any

from fastapi.responses import Response

from ...data.cleaning import clean_verse
from ...data.tables import Table
from ...data.tokens import tokenize
from ...index.query.clusters import (
    Neighbour,
    count_cluster_verses,
    find_linking_chain,
    find_neighbouring_clusters,
    find_wording_verses,
)
from ...index.query.poems import fetch_verse_numbers
from ...index.query.results import Wording, fetch_poem_infos
from ...index.serialization import CLUSTERINGS
from ...index.store import Index
from ...verses.explanation import explain
from ..overview import Overview
from ..parameters import NonNegativeInteger
from ..poem_sets import VerseParameters, validate_wording_number
from ..registry import register_view
from ..request import ViewRequest


class ClusterParameters(VerseParameters):
    why: NonNegativeInteger | None = None  # The number of a wording to compare with the verse.


@register_view("/verse")
def show_verse(request: ViewRequest, params: ClusterParameters) -> Response:
    index, clustering = request.index, params.clustering
    wording = params.resolve_wording(index)
    cluster = int(index.get_wording_clusters(clustering)[wording])
    occurrences = params.find_occurrences(index)
    overview = Overview(request, occurrences.poems)
    neighbours = find_neighbouring_clusters(index, cluster, clustering, params.filters)
    # Clusters that have no verse under the filters go last.
    neighbours.sort(key=lambda neighbour: not neighbour.verses)
    (text,) = index.fetch_wording_examples([wording])
    explanation = None
    if params.why is not None:
        explanation = _explain_pair(index, wording, params.why, clustering)
    if request.is_data_request:
        tables = {
            "verses": occurrences.to_table,
            "wordings": lambda: Table(Wording._fields, occurrences.count_wordings()),
            "neighbours": lambda: Table(Neighbour._fields, neighbours),
            **overview.table_factories,
        }
        return request.send_table(
            tables,
            text=text,
            cluster=int(index.get_cluster_numbers(clustering)[wording]),
            total=len(occurrences),
            poems=overview.poem_count,
            why=explanation,
        )
    source_poem = source_line = None
    if params.nro and params.pos is not None:
        poem_number = index.get_poem_number(params.resolve_poem_id(index))
        (source_poem,) = fetch_poem_infos(index, [poem_number])
        (source_line,) = index.fetch_lines([fetch_verse_numbers(index, poem_number)[params.pos]])
    return request.render_template(
        "verse",
        text=text,
        wording_number=wording,
        cluster_sizes={
            name: count_cluster_verses(
                index, [index.get_wording_clusters(name)[wording]], name, params.filters
            )[0]
            for name in CLUSTERINGS
        },
        exact_spelling_count=len(find_wording_verses(index, wording, params.filters)),
        source_poem=source_poem,
        source_line=source_line,
        occurrences=occurrences,
        page=request.paginate_items(occurrences),
        neighbours=neighbours,
        explanation=explanation,
        overview=overview,
    )


def _explain_pair(
    index: Index, first_wording: int, second_wording: int, clustering: str
) -> dict[str, Any]:
    """Return the word matches of two wordings, and the chain of links that clustered them."""
    validate_wording_number(index, second_wording)
    wordings = [first_wording, second_wording]
    first_key, second_key = index.fetch_wordings(wordings)
    explanation = explain(first_key, second_key, index.info["verse_method"])
    first_text, second_text = index.fetch_wording_examples(wordings)
    word_pairs: list[tuple[str | None, str | None, float]] = [
        (match.word, match.partner, match.match) for match in explanation.first
    ]
    matched_words = {match.partner for match in explanation.first}
    word_pairs += [
        (match.partner, match.word, match.match)
        for match in explanation.second
        if match.word not in matched_words
    ]
    clusters = index.get_wording_clusters(clustering)
    chain = find_linking_chain(index, first_wording, second_wording, clustering)
    return {
        "first": first_text,
        "second": second_text,
        "joined": bool(clusters[first_wording] == clusters[second_wording]),
        "score": round(explanation.score, 3),
        "words": [
            {
                "first": _restore_spelling(first_word, first_text),
                "second": _restore_spelling(second_word, second_text),
                "similarity": round(similarity, 3),
            }
            for first_word, second_word, similarity in word_pairs
        ],
        "chain": [link._asdict() for link in chain],
    }


def _restore_spelling(cleaned_words: str | None, verse: str) -> str | None:
    """Return some cleaned words of `verse` as they are written there."""
    token_by_key = {clean_verse(token): token for token in reversed(tokenize(verse))}
    return cleaned_words and " ".join(
        token_by_key.get(word, word) for word in cleaned_words.split()
    )
