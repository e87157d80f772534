import pytest

from app.corpus.formats.records import parse_doi, parse_pmid
from tests.corpus.formats.samples import ABSTRACT_TEXT, MEDLINE, RIS, SUMMARY_TEXT


def test_medline(read):
    first, second = read("a.nbib", MEDLINE)
    assert (first.id, first.title) == ("11", "Nutlin in tumours.")
    assert first.text == "BACKGROUND: Cells that were TP53-null resisted. RESULTS: Others died."
    assert first.metadata == {
        "pmid": "11",
        "doi": "10.1000/abc",
        "pmcid": "PMC77",
        "authors": ["Müller AB", "The Trial Group"],
        "year": 2020,
        "journal": "J Ex",
        "journal_title": "Journal of Examples",
        "publication_types": ["Journal Article"],
        "mesh": ["Neoplasms"],
    }
    assert (second.id, second.text, second.metadata["retracted"]) == ("12", "", True)


@pytest.mark.parametrize("sample", [MEDLINE, RIS, ABSTRACT_TEXT, SUMMARY_TEXT])
@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", " \n").encode("utf-16"),
        lambda text: "\n\n" + text.replace("\n", "\r").rstrip(),
        lambda text: text.replace("      TP53", "TP53").replace("TI  -", "TI\xa0\xa0–"),
    ],
)
def test_the_way_a_text_export_was_saved_changes_nothing(read, sample, saved):
    clean = read("clean.txt", sample)
    assert len(clean) == 2
    assert read("saved.txt", saved(sample)) == clean


def test_bytes_that_are_not_utf8_cost_one_record_and_are_never_guessed_at(read):
    skipped, second = read("a.nbib", MEDLINE.encode("cp1252"))
    assert skipped.place == "a.nbib, line 1" and "UTF-8" in skipped.cause
    assert second.id == "12"


def test_a_record_that_lost_its_pmid_is_not_merged_into_the_one_before(read):
    first, second = read("a.nbib", MEDLINE.replace("PMID- 12\n", ""))
    assert "retracted" not in first.metadata and second.title == "Second."


def test_ris_keeps_a_last_record_that_is_not_closed(read):
    first, second = read("a.ris", RIS.removesuffix("ER  -\n"))
    assert (first.id, first.title, first.text) == ("10.1000/nal", "Naloxone", "It reverses overdose.")
    assert first.metadata == {
        "doi": "10.1000/nal",
        "authors": ["Müller, Ann", "Li, Bo"],
        "year": 2024,
        "journal": "Journal of Examples",
        "publication_types": ["Journal Article"],
        "keywords": ["opioids", "antidotes"],
    }
    assert (second.title, second.text) == ("Second", "More.")


@pytest.mark.parametrize(
    ("lines", "pmid"),
    [
        ("AN  - 123\nDP  - NLM", "123"),
        ("AN  - 123\nDB  - Ovid MEDLINE(R)", "123"),
        ("UR  - https://pubmed.ncbi.nlm.nih.gov/123/", "123"),
        ("N1  - <p>PMID: 123</p>", "123"),
        ("C2  - 123\nDB  - Scopus", "123"),
        ("AN  - 123\nDB  - Embase\nMedline", None),
        ("AN  - 123\nID  - 123", None),
        ("N1  - Comment in PMID: 123", None),
    ],
)
def test_a_number_in_ris_is_a_pmid_only_where_the_record_says_so(read, lines, pmid):
    [document] = read("a.ris", f"TY  - JOUR\nTI  - A title\n{lines}\nER  - \n")
    assert document.metadata.get("pmid") == pmid


def test_tags_left_by_a_reference_manager_are_read_as_markup(read):
    text = "10<sup>6</sup> <i>E. coli</i> in CO<inf>2</inf> (p<0.05, n>3)"
    [reference] = read("a.ris", f"TY  - JOUR\nTI  - {text}\nAB  - <jats:p>{text}</jats:p>\nER  - \n")
    [row] = read("a.tsv", f"title\tabstract\n{text}\t{text}\n")
    assert {reference.title, reference.text, row.title, row.text} == {"10^6 E. coli in CO2 (p<0.05, n>3)"}


def test_pubmed_abstract_text(read):
    first, second = read("abstract-set.txt", ABSTRACT_TEXT)
    assert (first.id, first.title) == ("11", "Nutlin in tumours.")
    assert first.text == "BACKGROUND: Cells resisted.\n\n2. Others died."
    authors = ["Müller AB", "Li B", "Trial Group"]
    ids = {"pmid": "11", "doi": "10.1000/abc", "pmcid": "PMC77"}
    assert first.metadata == ids | {"authors": authors, "year": 2020, "journal": "J Ex"}
    assert (second.id, second.title, second.text, second.metadata["retracted"]) == ("12", "Second.", "", True)


def test_pubmed_summary_text(read):
    first, second = read("summary-set.txt", SUMMARY_TEXT)
    assert (first.title, second.title) == ("Does nutlin kill E. coli?", "Second.")
    ids = {"pmid": "11", "doi": "10.1000/abc", "pmcid": "PMC77"}
    assert first.metadata == ids | {"authors": ["Müller AB", "Li B"], "year": 2020, "journal": "J Ex"}


@pytest.mark.parametrize(
    "notes",
    [
        "Notes from Jan. 2020 meeting\n\nRead this.\n\nPMID: 11\n\nIt matters.",
        "1: Read the trial, PMID: 11.\n\nThen write it up.",
    ],
)
def test_notes_that_mention_a_pmid_stay_notes(read, notes):
    [document] = read("notes.txt", notes)
    assert document.text == notes and "pmid" not in document.metadata


def test_a_list_of_pmids_says_what_to_do(read):
    assert "only PMIDs" in read("pmid-set.txt", "11\n12\n")[0].cause


@pytest.mark.parametrize("written", ["30922926.0", "PMID: 30922926", "30,922,926", "3.0922926E+07", "３0922926"])
def test_pmids_as_spreadsheets_show_them(written):
    assert parse_pmid(written) == "30922926"


@pytest.mark.parametrize("written", ["0", "3.09E+07", "n/a", "PMC123", "1.5"])
def test_placeholders_and_rounded_numbers_are_not_pmids(written):
    assert parse_pmid(written) is None


@pytest.mark.parametrize("written", ["10.1000/A(1)b", "doi: 10.1000/a(1)B.", "https://doi.org/10.1000%2Fa%281%29b"])
def test_dois_as_people_write_them(written):
    assert parse_doi(written) == "10.1000/a(1)b"
