import random
from contextlib import closing

import pytest
from hypothesis import HealthCheck, given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st
from rank_bm25 import BM25Okapi

from app.corpus.documents import Document
from app.corpus.filters import Filters
from app.corpus.library import Library


def ranked(library, texts, query, top_k=10):
    library.upsert("c", [Document(text, text) for text in texts])
    return [hit.document.text for hit in library.search("c", query, top_k)]


def test_a_tiny_corpus_gives_the_match_alone_with_a_positive_score(library):
    assert ranked(library, ["warfarin bleeding", "statin myopathy"], "warfarin") == ["warfarin bleeding"]
    assert library.search("c", "warfarin")[0].score > 0


@pytest.mark.mixes("sqlite+tantivy")
@pytest.mark.parametrize(
    ("query", "right", "wrong"),
    [
        ("hepatitis C", "hepatitis C virus", "hepatitis B virus"),
        ("hepatitis a", "hepatitis A virus", "A hepatitis virus"),
        ("IFN-gamma", "IFN-γ rose", "IFN-α rose"),
        ("IL6", "IL-6 rose", "IL-2 rose 6"),
        ("IL 6", "IL6 rose", "IL2 rose"),
        ("CD4+", "CD4+ cells in blood", "CD4- cells"),
        ("AIDS", "patients living with AIDS", "hearing aids"),
        ("T cells", "T cells", "B cells"),
        ("Crohn's", "Crohn disease", "other disease"),
        ("[18F]FDG", "18F-FDG uptake", "glucose uptake"),
        ("糖尿病", "二型糖尿病的治疗", "高血压"),
    ],
)
def test_meaningful_characters_decide_the_order(library, query, right, wrong):
    assert ranked(library, [wrong, right], query)[0] == right


@pytest.mark.parametrize(("texts", "query"), [([], "insulin"), (["???"], "???"), (["the insulin of it"], "of the")])
def test_nothing_to_find_gives_no_hits(library, texts, query):
    assert ranked(library, texts, query) == []


def test_query_syntax_is_only_text(library):
    assert ranked(library, ["insulin", "glucagon"], 'terms:(* OR "x) -insulin^2') == ["insulin"]


def test_a_title_alone_is_found(library):
    library.upsert("c", [Document("1", "", "Insulin pumps")])
    assert [hit.document.id for hit in library.search("c", "pump")] == ["1"]


def test_a_smaller_top_k_is_a_prefix_of_a_larger_even_among_ties(library):
    texts = [f"insulin {number}" for number in range(300)]
    assert ranked(library, texts, "insulin", 3) == ranked(library, texts, "insulin", 50_000)[:3]


def test_scores_agree_with_rank_bm25(library):
    choice = random.Random(0)
    words = "warfarin statin insulin heparin aspirin morphin codein digoxin lithium quinin".split()  # noqa: SIM905
    texts = [choice.choices(words, k=choice.randint(1, 5)) for _ in range(100)]
    library.upsert("c", [Document(str(number), " ".join(text)) for number, text in enumerate(texts)])
    expected = BM25Okapi(texts, k1=1.2, b=0.75).get_scores(["warfarin"])
    # The two define a term's weight differently, which scales every score of a one-term query alike.
    ratios = [hit.score / expected[int(hit.document.id)] for hit in library.search("c", "warfarin", 100)]
    assert len(ratios) == sum(expected > 0)
    assert ratios == pytest.approx([ratios[0]] * len(ratios), rel=1e-4)


PAPERS = [
    Document("1", "insulin", None, {"pmid": "1", "doi": "10.1/a", "year": 2019, "journal": "Lancet", "n": 40.0}),
    Document("2", "insulin", None, {"year": 2022, "journal": "BMJ", "journal_title": "British Medical Journal"}),
    Document("é/3", "insulin", None, {"year": "2024-05", "publication_types": ["Review", "Letter"], "retracted": True}),
    Document("4", "insulin", None, {"trial": {"phase": 3}, "note": "é" * 70_000, "nothing": None}),
]


FILTERED = [
    ({}, "1 2 é/3 4"),
    ({"ids": ["é/3", 2, "missing"]}, "2 é/3"),
    ({"ids": ["10.1/A"]}, "1"),
    ({"ids": []}, ""),
    ({"year_from": 2022}, "2 é/3"),
    ({"year_to": 2022}, "1 2"),
    ({"year_from": 2020, "year_to": 2023}, "2"),
    ({"metadata": {"journal": ["lancet", "British Medical Journal"]}}, "1 2"),
    ({"metadata": {"journal": ["Lancet"]}, "year_from": 2020}, ""),
    ({"metadata": {"publication_types": "review"}}, "é/3"),
    ({"metadata": {"retracted": [False]}}, "1 2 4"),
    ({"metadata": {"trial.phase": ["3"]}}, "4"),
    ({"metadata": {"n": 40}}, "1"),
    ({"metadata": {"note": "É" * 70_000}}, "4"),
    ({"metadata": {"unknown": "x"}}, ""),
]


def test_filters_select_the_same_documents_in_the_index_and_in_memory(library):
    library.upsert("c", PAPERS)
    for given_filters, expected in [*FILTERED, ({"ids": list(range(2, 30_000))}, "2 4")]:
        filters = Filters(**given_filters)
        for query in ("insulin", None):
            assert {hit.document.id for hit in library.search("c", query, 10, filters)} == set(expected.split())
        assert {paper.id for paper in PAPERS if filters.matches(paper)} == set(expected.split())


@pytest.mark.mixes("postgres+opensearch")
def test_a_sharded_index_scores_as_the_embedded_one_does(new_settings, mix):
    choice = random.Random(0)
    words = "IL-6 CD4+ CD4- AIDS aids IFN-γ 糖尿病 2.5 Crohn's [18F]FDG insulin statin".split()  # noqa: SIM905
    papers = [Document(str(number), " ".join(choice.choices(words, k=choice.randint(1, 60)))) for number in range(60)]
    queries = [*words, "IL6 insulin insulin AIDS", " ".join(["statin", *map(str, range(100, 2000))])]
    scores = []
    for settings in (new_settings("sqlite+tantivy"), new_settings(mix, search_shards=3)):
        with closing(Library(settings)) as library:
            library.upsert("c", papers)
            scores.append({(q, hit.document.id): hit.score for q in queries for hit in library.search("c", q, 60)})
    assert scores[1] == pytest.approx(scores[0], rel=1e-4)


def test_filters_apply_before_top_k_and_leave_scores_alone(library):
    better = [Document(str(number), "insulin insulin", None, {"year": 2000}) for number in range(500)]
    library.upsert("c", [*better, Document("late", "insulin among many other words", None, {"year": 2020})])
    assert library.search("c", "insulin", 1, Filters(year_from=2010)) == library.search("c", "insulin", 501)[-1:]


def test_years_out_of_order_are_refused():
    with pytest.raises(ValueError, match="swap"):
        Filters(year_from=2024, year_to=2020)


@hypothesis_settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.text(max_size=5), st.text() | st.integers() | st.booleans() | st.floats(allow_nan=False, allow_infinity=False)
)
def test_any_field_is_found_by_its_own_value(library, field, value):
    library.upsert("c", [Document("1", "insulin", None, {field: value})])
    assert library.search("c", "insulin", 1, Filters(metadata={field: [value]}))
