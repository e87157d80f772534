import json
import zipfile

import pytest

from app.corpus.feeds import file_feed
from app.corpus.importing import Importer, Tally

ASPIRIN, NALOXONE = "Aspirin inhibits cyclooxygenase in platelets.", "Naloxone reverses an opioid overdose."
PROTOCOL = "Patients take 50 mg of metformin with breakfast for twelve weeks."


@pytest.fixture
def ingest(library, tmp_path):
    """Writes the files and imports them together."""

    def ingest(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            if content is not None:
                (tmp_path / name).write_text(content)
        return Importer(library, "c", lambda *_: None).run(file_feed([tmp_path / name for name in files]))

    return ingest


def table(*texts):
    return "id,text\n" + "".join(f"{number},{text}\n" for number, text in enumerate(texts, 1))


def texts(library):
    return sorted(document.text for document in library.documents("c"))


@pytest.mark.parametrize(
    "files", [{"a.csv": table(ASPIRIN)}, *({"a.jsonl": json.dumps({"id": one, "text": ASPIRIN})} for one in (1, 1.0))]
)
def test_a_row_is_found_by_the_number_it_was_given(library, ingest, files):
    ingest(files)
    assert library.get("c", "1").text == ASPIRIN


@pytest.mark.parametrize("together", [True, False])
def test_unrelated_tables_that_count_from_one_lose_nothing(library, ingest, together):
    a, b = {"a/data.csv": table(ASPIRIN)}, {"b/data.csv": table(NALOXONE)}
    tallies = [ingest(files) for files in ([a | b] if together else [a, b])]
    assert tallies[-1].renamed == 1
    assert ingest(b | a) == Tally(records=2, unchanged=2)
    assert [(each.text, each.metadata) for each in library.documents("c")] == [(ASPIRIN, {}), (NALOXONE, {"id": "1"})]


def test_rewriting_a_row_replaces_that_files_document(library, ingest):
    ingest({"a.csv": table(ASPIRIN), "b.csv": table(NALOXONE)})
    assert ingest({"b.csv": table("Bees."), "a.csv": table("Ants.")}) == Tally(records=2, updated=2)
    assert (library.get("c", "1").text, texts(library)) == ("Ants.", ["Ants.", "Bees."])


def test_a_corrected_copy_of_a_table_updates_its_rows(library, ingest):
    ingest({"a.csv": table(PROTOCOL)})
    assert ingest({"a-v2.csv": table(PROTOCOL.replace("50", "5"))}) == Tally(records=1, updated=1)


def test_like_rows_of_one_import_are_all_kept(library, ingest, tmp_path):
    with zipfile.ZipFile(tmp_path / "sites.zip", "w") as archive:
        for dose in ("5", "500"):
            archive.writestr(f"{dose}.csv", table(PROTOCOL.replace("50", dose)) + f"1,{PROTOCOL} {dose}")
    assert (ingest({"sites.zip": None}).added, ingest({"sites.zip": None}).unchanged) == (4, 4)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(("abstract", "expected"), [(NALOXONE, [ASPIRIN, NALOXONE]), (ASPIRIN, [ASPIRIN])])
def test_a_number_is_a_pmid_only_if_it_is_that_paper(library, ingest, order, abstract, expected):
    for files in 2 * [{"a.csv": table(ASPIRIN)}, {"b.nbib": f"PMID- 1\nAB  - {abstract}\n"}][::order]:
        ingest(files)
    assert (library.get("c", "1").text, texts(library)) == (abstract, expected)


def test_passages_that_share_a_pmid_are_all_kept_but_a_duplicate_is_merged(library, ingest):
    rows = f"pmid,text\n11,{ASPIRIN}\n11,{NALOXONE}\n11,{ASPIRIN[:-1]}\n"
    assert (ingest({"a.csv": rows}).added, ingest({"a.csv": rows}).unchanged) == (2, 3)
    assert {document.metadata["pmid"] for document in library.documents("c")} == {"11"}


def test_an_edited_file_replaces_its_earlier_version(library, ingest):
    for text in (PROTOCOL, PROTOCOL.replace("50", "5"), PROTOCOL):
        ingest({"protocol.md": text})
        assert [hit.document.text for hit in library.search("c", "metformin")] == [text]


def test_an_earlier_version_stays_while_a_copy_holds_it(library, ingest):
    ingest({"a/protocol.txt": PROTOCOL, "b/protocol.txt": PROTOCOL})
    assert ingest({"a/protocol.txt": PROTOCOL + " Amended."}).added == 1
    assert ingest({"b/protocol.txt": PROTOCOL + " Amended."}).updated == 1
    assert texts(library) == [PROTOCOL + " Amended."]


def test_another_text_saved_at_the_same_path_replaces_nothing(library, ingest):
    for text in (ASPIRIN, NALOXONE):
        ingest({"download.txt": text})
    assert texts(library) == [ASPIRIN, NALOXONE]
