import csv
import io
import random
from concurrent.futures import ThreadPoolExecutor

import openpyxl
import pandas as pd
import pytest

from mouvance import MouvanceError
from mouvance.index.build.indexing import build_index
from mouvance.index.query.clusters import find_linking_chain, get_verse_wording, verse_cluster
from mouvance.index.query.filters import Filters, list_poems
from mouvance.index.query.passages import Span, find_passages
from mouvance.index.query.poems import similar_poems
from mouvance.index.query.search import search_verses
from mouvance.index.store import Index


def search_texts(index, query, **options):
    return [verse.text for verse in search_verses(index, query, **options)]


def find_passages_naively(poems, query_verses, dist, hitfact):
    """Return the set of (poem id, start, end, matched count) for each passage."""
    passages = set()
    for poem_id, verses in poems.items():
        runs = []
        for pos, verse in enumerate(verses, 1):
            if verse in query_verses:
                if not runs or pos - runs[-1][-1] - 1 > dist:
                    runs.append([])
                runs[-1].append(pos)
        for run in runs:
            matched_count = len({verses[pos - 1] for pos in run})
            if matched_count >= hitfact * len(query_verses):
                passages.add((poem_id, run[0], run[-1], matched_count))
    return passages


def test_search_tolerates_spelling_and_ranks_the_closest_first(make_index):
    verses = ["Šavu šoaressa palaubi", "Tuli saarella palaa", "5 Savu saar[ella]#1 palaa,"]
    index = make_index({"a": verses})
    assert search_texts(index, "savu saarella palaa") == [verses[2], verses[0]]
    assert search_texts(index, "PALAA, savu saarella") == [verses[2], verses[0]]
    assert search_texts(index, "savu saarella palaa", exact=True) == [verses[2]]


def test_search_matches_prefixes_and_phrases(make_index):
    verses = ["the old grey wolf", "grey the old", "wolves howl", "old wolf"]
    index = make_index({"a": verses})
    assert set(search_texts(index, "wol*")) == {verses[0], verses[2], verses[3]}
    assert search_texts(index, '"old grey"') == search_texts(index, "“old grey” wo*") == [verses[0]]
    assert search_texts(index, '"wolf the"') == search_texts(index, '"howl old"') == []


def test_one_token_cannot_match_two_query_words(make_index):
    index = make_index({"a": ["vaka vanha", "ukko vanha"]})
    assert search_texts(index, "vaka vanha") == ["vaka vanha"]


def test_search_handles_other_scripts_and_decomposed_accents(make_index):
    verses = ["Ой ты, поле чистое", "Μῆνιν ἄειδε θεὰ", "va\u0308ino\u0308 &amp; aino"]
    index = make_index({"a": verses})
    assert search_texts(index, "поле чисто") == [verses[0]]
    assert search_texts(index, "μηνιν αειδε") == [verses[1]]
    assert len(search_texts(index, '"väinö"')) == 1
    assert len(search_texts(index, '"va\u0308ino\u0308"')) == 1
    assert search_texts(index, "amp") == []


def test_no_query_raises_a_syntax_error(index):
    rng = random.Random(0)
    fragments = [*"\"'*()^:-+%_\\;,\0\u0301\udc80ʰ𝔞 ", "AND", "NEAR(", "smoke", " OR ", "is"]
    result_count = 0
    for _ in range(400):
        query = "".join(rng.choices(fragments, k=rng.randint(0, 7)))
        result_count += len(search_verses(index, query)[:3])
        result_count += len(list_poems(index, Filters(notes=query)))
    assert result_count
    assert search_texts(index, '"smoke rising') == search_texts(index, "smoke (rising)") != []
    with pytest.raises(MouvanceError, match="100 words"):
        search_verses(index, "smoke " * 101)


@pytest.mark.parametrize(
    ("filters", "expected_numbers"),
    [
        (Filters(place="orrwick"), [1, 4, 12]),
        (Filters(place="South Shore", collector="brandt"), [7, 10]),
        (Filters(type="household", year_to=1861), [12, 15]),
        (Filters(year_from=1908), [8, 14]),
        (Filters(notes="marg orr"), [1, 3, 12]),
        (Filters(notes="raven"), [7]),
        (Filters(type="smoke", duplicates=False), [1, 2, 3]),
    ],
)
def test_filters_select_the_expected_poems(index, filters, expected_numbers):
    expected_ids = [f"demo{number:02}" for number in expected_numbers]
    assert [poem.id for poem in list_poems(index, filters)] == expected_ids


def test_unknown_filter_value_raises_an_error(index):
    with pytest.raises(MouvanceError, match="no place named “Atlantis”"):
        search_verses(index, "smoke", filters=Filters(place="Atlantis"))


def test_cluster_members_are_connected_by_a_chain(index: Index):
    verses = verse_cluster(index, "demo01", 1)
    assert {verse.poem.id for verse in verses} >= {"demo01", "demo02", "demo05", "demo06"}
    assert verses.count_wordings()[0][1:] == ("Smoke is rising on the island", 3)
    first_wording = get_verse_wording(index, "demo02", 1)
    second_wording = get_verse_wording(index, "demo05", 1)
    chain = find_linking_chain(index, first_wording, second_wording)
    assert [chain[0].first, chain[-1].second] == index.fetch_wording_examples(
        [first_wording, second_wording]
    )
    assert find_linking_chain(index, first_wording, get_verse_wording(index, "demo12", 1)) == []
    with pytest.raises(MouvanceError, match="no verse with letters at position 5"):
        verse_cluster(index, "demo05", 5)


def test_passages_match_a_naive_implementation(make_index, generate_unrelated_verses):
    rng = random.Random(0)
    verse_pool = generate_unrelated_verses(rng, 12)
    poems = {f"p{number}": rng.choices(verse_pool, k=25) for number in range(15)}
    index = make_index(poems)
    for _ in range(60):
        start, dist, hitfact = rng.randint(1, 20), rng.randint(0, 3), rng.random()
        query_verses = set(poems["p0"][start - 1 : start + 4])
        passages = find_passages(index, Span("p0", start, start + 4), dist, hitfact)
        actual = {(row.poem.id, row.start, row.end, row.matched) for row in passages}
        assert actual == find_passages_naively(poems, query_verses, dist, hitfact)


def test_passage_skips_prose_and_its_context_stays_in_the_poem(index):
    (passage,) = find_passages(index, Span("demo03", 9, 11), dist=0, hitfact=1, context=1)
    match_flags = [(line.pos, line.matches) for line in passage.lines]
    assert match_flags == [(8, False), (9, True), (11, True), (12, False)]
    assert find_passages(index, Span("demo02", 1, 2), context=9)[1].lines[0].pos == 1


def test_external_lines_match_in_any_spelling(index):
    text = "Oh, mothir bring my shirte of linnen\r\n\r\nBring the cote my father left me\nZzz qqq"
    passages = find_passages(index, text)
    assert {passage.poem.id for passage in passages} >= {"demo03", "demo06"}
    assert [line.verses for line in passages.sought] == [3, 3, 0]
    assert passages.unknown == ["Zzz qqq"]
    mostly_unknown_text = text + "\nXxx\nWww\nQqq"
    assert len(find_passages(index, mostly_unknown_text)) == len(passages)
    full_matches = find_passages(index, text, hitfact=1)
    assert (len(full_matches), full_matches.best_missed) == (0, 2)
    assert len(find_passages(index, text, hitfact=full_matches.next_hitfact)) == len(passages)
    for query, options in (("?", {}), (text, {"hitfact": 2}), (text, {"dist": -1})):
        with pytest.raises(MouvanceError):
            find_passages(index, query, **options)


def test_index_is_thread_safe(index):
    with ThreadPoolExecutor(8) as executor:
        results = list(executor.map(lambda _: search_texts(index, "smoke"), range(64)))
    assert results == [search_texts(index, "smoke")] * 64


def test_commands_build_query_and_export_an_index(cli, songs_path, tmp_path):
    def run_query(*arguments, **options):
        return list(csv.DictReader(io.StringIO(cli(*arguments, **options).stdout), delimiter="\t"))

    assert "17 poems" in cli("index", songs_path, "-o", "c.db").stderr
    columns = ["poem_id_1", "poem_id_2", "sim_raw", "sim_l", "sim_r", "sim"]
    assert list(run_query("export", "c.db", "similar-poems")[0])[:6] == columns
    assert run_query("similar", "c.db", "demo01")[0]["relation"] == "duplicate"
    assert run_query("variants", "c.db", "demo02", 1)[0]["place"] == "Orrwick"
    assert len(run_query("passages", "c.db", "demo01", 1, 4, "--no-duplicates")) == 4
    passages = run_query("passages", "c.db", "-", stdin="Make your nest among the rushes")
    assert passages[0]["start"] == "3"
    cli("search", "c.db", "smoke", "island", "--place", "Skerry", "-o", "found.xlsx")
    assert openpyxl.load_workbook(tmp_path / "found.xlsx").active["A2"].value == "demo02"
    (tmp_path / "lines.txt").write_text("Smoke is rising")
    result = cli("passages", "c.db", "lines.txt", "-o", "lines.txt", fails=True)
    assert "refusing to overwrite" in result.stderr
    assert (tmp_path / "lines.txt").read_text() == "Smoke is rising"
    assert "choose from poems" in cli("export", "c.db", "nothing", fails=True).stderr


def test_kalevala_editions_match_each_other(real_data, tmp_path):
    build_index(real_data / "kalevala", tmp_path / "books.db")
    with Index(tmp_path / "books.db") as index:
        titles = [verse.poem.title for verse in search_verses(index, "savu saarella palaa")[:2]]
        assert titles == ["Kalevala 20", "Wanha Kalevala 13"]
        assert similar_poems(index, "kalevala20")[0].poem.id == "vkalevala13"


def test_results_convert_to_flat_data_frames(index):
    results_by_column = {
        "cleaned": search_verses(index, "smoke"),
        "cluster": verse_cluster(index, "demo01", 1),
        "matched": find_passages(index, Span("demo01", 1, 4)),
        "sim": similar_poems(index, "demo01"),
        "first_verse": list_poems(index),
    }
    for column, results in results_by_column.items():
        frame = pd.DataFrame(results)
        assert len(frame) == len(results) > 1
        assert {"poem_id", "title", "year", "place", "types", column} <= set(frame)
        assert "Orrwick" in set(frame["place"])
        assert len(pd.DataFrame(random.Random(0).sample(results, 2))) == 2


def test_similar_poems_rejects_an_unknown_relation(index):
    with pytest.raises(MouvanceError, match=r"relation must be one of duplicate, .* got “copy”"):
        similar_poems(index, "demo01", "copy")
