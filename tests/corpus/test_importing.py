import json
from dataclasses import replace
from itertools import count, permutations

import pytest
from hypothesis import HealthCheck, given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from app.corpus import importing
from app.corpus.documents import Document, Part
from app.corpus.export import export_blocks
from app.corpus.feeds import Feed, file_feed
from app.corpus.formats import Deletion, Skipped
from app.corpus.importing import Importer, Tally
from app.errors import NotFound, Unavailable

DOI = "10.1000/abc"
ABSTRACT = "Metformin activates AMPK in the liver. Glucose output fell by 30%. Weight was stable. Nausea was rare."
XML = Document("7", ABSTRACT, "Metformin", {"pmid": "7", "doi": DOI, "authors": ["Ng, Ann"], "mesh": ["Liver"]})
CSV = Document("7", "", "Metformin.", {"pmid": "7", "doi": DOI, "authors": ["Ng A"], "pmcid": "PMC1"})
RIS = Document(DOI, ABSTRACT.replace("%", " percent"), "METFORMIN", {"doi": DOI, "keywords": ["diabetes"]})
BARE = Document("7", ABSTRACT, "Metformin", {"pmid": "7"})
PDF = Document(DOI, ABSTRACT * 9, "scan_01", {"doi": DOI, "file": "scan_01.pdf"}, (Part(0, 1), Part(200, 2)))
names = (f"c{number}" for number in count())


def run(library, records, collection="c", tally=None):
    skips = []
    importer = Importer(library, collection, lambda _sql, _tally, new: skips.extend(new), tally or Tally())
    files = (f"file {number}" for number in count(1))
    return importer.run(Feed(iter(records), lambda: 0.0, files.__next__)), skips


def after(library, *records):
    """The collection once each record has been imported by itself, which must equal importing them together."""
    apart, together = next(names), next(names)
    for record in records:
        run(library, [record], apart)
    run(library, records, together)
    documents = list(library.documents(apart))
    assert documents == list(library.documents(together))
    assert len(documents) == library.collection(apart).documents == len(library.search(apart, "metformin"))
    return documents


@pytest.mark.parametrize("records", list(permutations([XML, CSV, RIS])))
def test_one_paper_from_three_files_is_the_richest_of_each_in_any_order(library, records):
    metadata = {**XML.metadata, "pmcid": "PMC1", "keywords": ["diabetes"]}
    assert after(library, *records) == [replace(XML, metadata=metadata)]


def test_a_later_record_links_two_earlier_ones_and_either_id_finds_the_paper(library):
    run(library, [BARE, RIS])
    assert library.collection("c").documents == 2
    assert run(library, [CSV])[0] == Tally(records=1, updated=1)
    (paper,) = library.documents("c")
    assert library.get("c", "7") == library.get("c", DOI.upper()) == paper
    assert (paper.id, paper.text, paper.metadata["keywords"]) == ("7", ABSTRACT, ["diabetes"])
    assert [hit.document for hit in library.search("c", "metformin")] == [paper]


@pytest.mark.parametrize("records", [(XML, PDF), (PDF, XML)])
def test_full_text_keeps_its_pages_and_takes_pubmeds_citation(library, records):
    (paper,) = after(library, *records)
    assert (paper.id, paper.title, paper.text, paper.parts) == ("7", "Metformin", PDF.text, PDF.parts)


@pytest.mark.parametrize(
    "poorer",
    ["", "A study of a drug.", ABSTRACT[:-5] + "...", ABSTRACT.replace(" Weight was stable. ", "\n\n")],
    ids=["none", "summary", "truncated", "snippets"],
)
def test_a_poorer_text_never_overwrites(library, poorer):
    assert after(library, XML, replace(BARE, text=poorer)) == [XML]


@pytest.mark.parametrize(
    "change",
    [
        {"text": ABSTRACT.replace("30%", "3%")},
        {"text": ABSTRACT.replace("was rare", "rare")},
        {"title": "Metformin and AMPK"},
        {"metadata": {**XML.metadata, "authors": ["Ng, Anne"]}},
    ],
)
def test_a_correction_updates_and_the_old_file_does_not_undo_it(library, change):
    assert after(library, XML, replace(XML, **change), XML) == [replace(XML, **change)]


@pytest.mark.parametrize("records", list(permutations([XML, replace(CSV, metadata={"pmid": "7", "retracted": True})])))
def test_a_retraction_sticks(library, records):
    later = replace(XML, metadata={**XML.metadata, "retracted": False})
    assert after(library, *records, later)[0].metadata["retracted"] is True


@pytest.mark.parametrize("order", [1, -1])
def test_joined_snippets_lose_to_the_abstract_however_long(library, order):
    snippets = Document("7", ABSTRACT * 3, "Metf", {"pmid": "7", "excerpts": True})
    assert after(library, *[BARE, snippets][::order]) == [BARE]
    (paper,) = after(library, *[CSV, snippets][::order])
    assert (paper.title, paper.text, paper.metadata["excerpts"]) == (CSV.title, snippets.text, True)


def test_snippets_from_two_files_are_pooled(library):
    files = [
        Document("7", text, "Metformin", {"pmid": "7", "excerpts": True}) for text in ("One.\n\nTwo.", "Two.\n\nSix.")
    ]
    assert after(library, *files)[0].text == "One.\n\nTwo.\n\nSix."


def test_two_pmids_with_one_doi_stay_two_papers(library):
    assert len(after(library, XML, replace(XML, id="8", metadata={"pmid": "8", "doi": DOI}))) == 2


def test_passages_with_their_own_ids_are_not_merged_into_their_paper(library):
    assert len(after(library, XML, replace(XML, id="7-a"), replace(XML, id="7-b"))) == 3


def test_a_users_own_document_follows_its_file_there_and_back(library):
    for text in (ABSTRACT, "Short.", ABSTRACT):
        run(library, [Document("note", text)])
        assert library.get("c", "note").text == text


def test_a_second_text_under_one_id_is_reported_not_lost_silently(library):
    records = [Document("a", "first"), Document("a", "second")]
    for expected in (Tally(records=2, added=1, skipped_count=1), Tally(records=2, unchanged=1, skipped_count=1)):
        tally, skips = run(library, records)
        assert (tally, library.get("c", "a").text) == (expected, "first")
        assert "has the id 'a'" in skips[0].cause


@pytest.mark.parametrize("records", [(XML, Deletion("7")), (Deletion("7"), XML), (XML, Deletion("7"), XML)])
def test_a_deleted_citation_stays_deleted(library, records):
    assert after(library, *records) == []


def test_a_deleted_citation_spares_a_users_row_of_that_number(library):
    assert len(after(library, Document("7", "metformin"), Deletion("7"))) == 1


def test_a_bad_record_costs_only_itself(library):
    tally, skips = run(library, [Skipped("a.pdf", "no text"), Document("x" * 2000, "text"), XML])
    assert tally == Tally(records=3, added=1, skipped_count=2)
    assert [skip.place for skip in skips] == ["a.pdf", "file 2"]


def test_an_import_of_nothing_creates_no_collection(library):
    run(library, [Skipped("a.pdf", "no text")])
    assert library.collections() == []


def test_what_came_before_a_sources_failure_is_kept(library):
    def failing():
        yield XML
        raise Unavailable("down", "PubMed is down.")

    with pytest.raises(Unavailable):
        run(library, failing())
    assert library.get("c", "7") == XML


def test_a_collection_deleted_during_its_import_stays_deleted(library, monkeypatch):
    def records():
        yield XML
        library.delete_collection("c")
        yield PDF

    monkeypatch.setattr(importing, "BATCH_RECORDS", 1)
    with pytest.raises(NotFound):
        run(library, records())
    assert library.collections() == []


@st.composite
def paper_records(draw):
    number = draw(st.integers(1, 3))
    ids = draw(st.sampled_from([("pmid",), ("doi",), ("pmid", "doi")]))
    metadata = {key: {"pmid": str(number), "doi": f"10.1/{number}"}[key] for key in ids}
    metadata |= draw(st.dictionaries(st.sampled_from(["year", "retracted"]), st.integers(0, 2)))
    text = draw(st.sampled_from(["", XML.text, RIS.text, PDF.text]))
    return Document(metadata[ids[0]], text, draw(st.sampled_from(["Metformin", "On metformin"])), metadata)


@hypothesis_settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(paper_records(), min_size=1, max_size=8), st.randoms())
def test_importing_again_in_any_order_changes_nothing(library, records, random):
    name = next(names)
    run(library, records, name)
    before = library.collection(name), list(library.documents(name))
    assert run(library, random.sample(records, len(records)), name)[0].unchanged == len(records)
    assert (library.collection(name), list(library.documents(name))) == before
    for record in records:
        paper = library.get(name, record.id)
        assert len(paper.text) >= 0.9 * len(record.text)
        assert paper.is_retracted or not record.is_retracted


def test_an_export_imports_back_as_the_same_documents(library, tmp_path):
    odd = Document(" Odd/id ", " a\r\nb\u2028c\x85\0 ", "", {"year": "n.d.", "empty": [], "deep": {"x": None}})
    library.upsert("c", [odd, replace(XML, id="7-a"), *(Document(str(n + 10), "filler") for n in range(450))])
    run(library, [XML, PDF])
    export = tmp_path / "c.jsonl"
    export.write_bytes(b"".join(export_blocks(library, "c")))
    assert len([json.loads(line) for line in export.read_text("utf-8").splitlines()]) == 453
    for name, expected in (("copy", Tally(453, added=453)), ("c", Tally(453, unchanged=453))):
        assert Importer(library, name, lambda *_: None).run(file_feed([export])) == expected
    assert list(library.documents("copy")) == list(library.documents("c"))
